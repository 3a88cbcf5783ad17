#include "grader/base/failure.h"

#define RUN_ENDED "The program {detail}, on {where}"

static const struct {
    const char *name; /* as it is stored */
    const char *message;
    const char *advice;
    const char *if_hidden; /* in place of a detail that the program chooses */
} causes[CAUSES] = {
    [CAUSE_MISSING_FILE] = {.name = "missing-file",
                            "The submission has no {subject}",
                            "Add it to the lab's folder, and hand in again."},
    [CAUSE_BUILD_FAILED] =
        {.name = "build-failed",
         "The {subject} build failed",
         "Fix this first error, and check that a fresh copy of your work builds."},
    [CAUSE_COMPILE_ERROR] = {.name = "compile-error", "The {subject} build does not compile"},
    [CAUSE_BUILD_OVER_LIMIT] =
        {.name = "build-over-limit",
         "The {subject} build {detail}",
         "Look for a build script, macro or template that does far more than it should."},
    [CAUSE_NO_ARTIFACT] = {.name = "no-artifact",
                           "The {subject} build ended without an error, but made no {detail}",
                           "Keep the program's name and place as they are in the starter."},
    [CAUSE_HARNESS_REPLACED] =
        {.name = "harness-replaced",
         "The {subject} build must keep the lab's harness as it is, but {detail}",
         "Build the starter's own files unchanged, as the starter does, and put your work in the "
         "functions that they call."},
    [CAUSE_CRASH] =
        {"crash", RUN_ENDED,
         "Run it on the same kind of input to find the cause. It can write only in its "
         "current folder and /tmp, and may start other programs only if the lab says so.",
         "crashed, or exited with the wrong status"},
    [CAUSE_OVER_TIME] = {.name = "over-time",
                         RUN_ENDED,
                         "Look for a loop that never ends, or a wait for input that never comes."},
    [CAUSE_OVER_MEMORY] =
        {.name = "over-memory",
         RUN_ENDED,
         "Look for memory that is never freed, or a table far larger than the input."},
    [CAUSE_OVER_PROCESSES] =
        {.name = "over-processes",
         RUN_ENDED,
         "Start a fixed number of threads, or stop splitting the work below some size."},
    [CAUSE_OVER_DISK] = {.name = "over-disk",
                         RUN_ENDED,
                         "Write only the files that the lab asks for."},
    [CAUSE_OVER_OUTPUT] = {.name = "over-output",
                           RUN_ENDED,
                           "Remove debugging output, and look for a loop that never ends."},
    [CAUSE_NO_OUTPUT_FILE] =
        {.name = "no-output-file",
         "The program wrote no file {subject}, on {where}",
         "Write it as a regular file in the current folder, as the starter does."},
    [CAUSE_WRONG_OUTPUT] = {.name = "wrong-output",
                            "The {subject} {detail}, on {where}",
                            "Compare your output with the starter's on the same kind of input: the "
                            "results must stay the same."},
    [CAUSE_BROKE_REGION] = {"broke-region", RUN_ENDED,
                            "Leave the calls of perfgrade.h to the starter's harness. Return from "
                            "your function once all of its work is done.",
                            "did not use perfgrade.h as the harness does"},
    [CAUSE_TOOL_FINDING] =
        {.name = "tool-finding",
         "{subject} found a problem, on {where}",
         "Fix this first finding: the topmost line that names your code is where to look."},
    [CAUSE_OUT_OF_TIME] =
        {.name = "out-of-time",
         "The time for grading ran out, after your builds and runs had used {detail}",
         "Look for a run that sleeps, waits or loops, and for a very slow build."},
    [CAUSE_TOOL_UNFINISHED] = {.name = "tool-unfinished",
                               "{subject} did not run to its end, on {where}",
                               "End by returning from main or calling exit, not with _exit or "
                               "exec. valgrind before 3.20 needs -gdwarf-4 from clang."},
    [CAUSE_TOOL_SWITCHED_OFF] = {.name = "tool-switched-off",
                                 "{subject} could not check your code: {detail}",
                                 "Let the tool see the whole program, and fix what it then finds."},
    [CAUSE_NOT_COUNTED] = {"not-counted",
                           "The program could not be counted: it {detail}, on {where}",
                           "Do all the work in one process, within its own memory, and with no "
                           "instructions newer than AVX2.",
                           "left the simulation"},
    [CAUSE_FUNCTION_NOT_CALLED] =
        {.name = "function-not-called",
         RUN_ENDED,
         "Let the harness call it and run to its end. Keep its name, do not strip the program, and "
         "do not let it be inlined, as -flto does."},
    [CAUSE_RANK_FAILED] = {"rank-failed", RUN_ENDED,
                           "Run it with the same number of ranks to find the cause. When one rank "
                           "fails, MPI ends them all, and each must call MPI_Finalize.",
                           "crashed, aborted, or exited with the wrong status"},
    [CAUSE_RANKS_OVER_TIME] = {.name = "ranks-over-time",
                               RUN_ENDED,
                               "Look for a deadlock: a receive that no send matches, two ranks "
                               "that both send first, or a collective call that some rank skips."},
    [CAUSE_TEST_FAILED] = {.name = "test-failed", "The test {subject} {detail}"},
    [CAUSE_TESTS_CHANGED] =
        {.name = "tests-changed",
         "The starter's tests cannot run, since your build or code replaces {subject}",
         "Leave the tests and their settings as the starter has them."},
};

const char *failure_cause_name(Cause cause)
{
    return causes[cause].name;
}

const char *failure_advice(const Failure *failure)
{
    return causes[failure->cause].advice;
}

static void append_place(GString *text, const Failure *failure)
{
    if (failure->hidden || !failure->workload)
        g_string_append(text, "a hidden workload");
    else if (failure->arguments && *failure->arguments)
        g_string_append_printf(text, "workload %s (arguments: %s)", failure->workload,
                               failure->arguments);
    else
        g_string_append_printf(text, "workload %s", failure->workload);
}

char *failure_describe(const Failure *failure)
{
    const char *if_hidden = failure->hidden ? causes[failure->cause].if_hidden : NULL;
    const char *detail = if_hidden ? if_hidden : failure->detail;
    GString *text = g_string_new("");
    for (const char *at = causes[failure->cause].message; *at; at++) {
        if (g_str_has_prefix(at, "{subject}"))
            g_string_append(text, failure->subject ? failure->subject : "");
        else if (g_str_has_prefix(at, "{detail}"))
            g_string_append(text, detail ? detail : "");
        else if (g_str_has_prefix(at, "{where}"))
            append_place(text, failure);
        else
            g_string_append_c(text, *at);
        at = *at == '{' ? strchr(at, '}') : at;
    }
    if (failure->quote && *failure->quote && !failure->hidden)
        g_string_append_printf(text, "\n%s", failure->quote);
    return g_string_free(text, FALSE);
}
