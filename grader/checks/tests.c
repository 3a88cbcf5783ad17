/* The starter's own tests. The solution, or else the starter, says which there are. */
#include "grader/build/tests.h"

#include "grader/base/fault.h"
#include "grader/base/progress.h"
#include "grader/checks/shares.h"
#include "grader/intake/lookup.h"
#include "grader/lab/keys.h"
#include "grader/rubric/document.h"
#include "grader/rubric/sections.h"

typedef struct {
    const BuildSpec *build;
    Limits limits;
    const Node *node;
} TestsSettings;

static gboolean finish(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target, GError **error)
{
    TestsSettings *settings = target;
    settings->node = node;
    return build_system_of(settings->build)->tests ||
           node_fault(node, error, "needs a `cargo` or `cmake` build");
}

static json_t *run_tests(Project *project, const TestsSettings *settings, const json_t *tests,
                         GError **error)
{
    progress_show("Testing the %s", project->role ? project->role : "submission");
    return tests_run(&project->lab->builder, settings->build, project->tree, tests,
                     settings->limits, error);
}

static json_t *ask_reference(Project *reference, const TestsSettings *settings, GError **error)
{
    progress_show("Listing the tests");
    g_autoptr(json_t) tests =
        tests_list(&reference->lab->builder, settings->build, reference->tree, error);
    if (!tests)
        project_blame(reference, error);
    else if (json_array_size(tests) == 0)
        node_fault(settings->node, error, "the starter has no tests");
    return json_array_size(tests) ? g_steal_pointer(&tests) : NULL;
}

static json_t *list_tests(Lab *lab, const TestsSettings *settings, GError **error)
{
    Project *reference = lab->solution ? lab->solution : lab->starter;
    g_autofree char *build = lab->store ? key_of_build(reference, settings->build) : NULL;
    g_autofree char *key = document_digest(json_pack("[s?s]", build, key_of_starter(lab)));
    json_t *tests = store_load(lab->store, STORE_TESTS, key);
    if (tests)
        return tests;
    double *account = g_steal_pointer(&lab->jail->account);
    tests = ask_reference(reference, settings, error);
    lab->jail->account = account;
    if (tests && lab->store && project_is_intact(reference, NULL))
        store_save(lab->store, STORE_TESTS, key, tests, NULL);
    return tests;
}

/* A test that the solution fails too says nothing of the student. */
static gboolean solution_passes(Lab *lab, const TestsSettings *settings, const json_t *tests,
                                GError **error)
{
    if (!lab->solution)
        return TRUE;
    g_autofree char *build = lab->store ? key_of_build(lab->solution, settings->build) : NULL;
    g_autofree char *machine = key_of_machine(lab->jail, FALSE);
    g_autofree char *key = document_digest(json_pack("[s?sso]", build, key_of_starter(lab), machine,
                                                     document_from_node(settings->node, NULL)));
    g_autoptr(json_t) known = store_load(lab->store, STORE_TESTS, key);
    if (known)
        return TRUE;
    double *account = g_steal_pointer(&lab->jail->account);
    g_autoptr(json_t) outcome = run_tests(lab->solution, settings, tests, error);
    lab->jail->account = account;
    if (!outcome || fault_from_json(json_object_get(outcome, "first"), error))
        return project_blame(lab->solution, error);
    if (lab->store && project_is_intact(lab->solution, NULL))
        store_save(lab->store, STORE_TESTS, key, outcome, NULL);
    return TRUE;
}

/* A student may have added a source file, which the starter's build files know nothing of. */
static gboolean needs_own_settings(const Project *submission, const BuildSpec *spec,
                                   const GError *failure)
{
    const BuildSystem *system = build_system_of(spec);
    const Failure *facts = fault_get_failure(failure);
    if (!system->tests->uses_starter_settings || !facts || facts->cause != CAUSE_BUILD_FAILED)
        return FALSE;
    const char *starter = submission->lab->starter->tree;
    g_autoptr(GPtrArray) files = lookup_matches(starter, system->settings_files);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *given = g_build_filename(starter, files->pdata[i], NULL);
        g_autofree char *own = g_build_filename(submission->tree, files->pdata[i], NULL);
        if (!files_same_content(given, own))
            return project_build((Project *)submission, spec, NULL) != NULL;
    }
    return FALSE;
}

static json_t *measure(Project *submission, const void *data, GError **error)
{
    const TestsSettings *settings = data;
    Lab *lab = submission->lab;
    g_autoptr(json_t) tests = list_tests(lab, settings, error);
    if (!tests)
        return NULL;
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) outcome = run_tests(submission, settings, tests, &failure);
    if (!outcome && fault_is_transient(failure)) {
        g_clear_error(&failure);
        outcome = run_tests(submission, settings, tests, &failure);
    }
    if (outcome)
        fault_from_json(json_object_get(outcome, "first"), &failure);
    if (failure && fault_kind(failure) == FAULT_STUDENT && lab_seconds_left(lab) > 0 &&
        !solution_passes(lab, settings, tests, error))
        return NULL;
    if (failure && needs_own_settings(submission, settings->build, failure))
        return json_pack("{sb so}", "own_settings", TRUE, "first", fault_to_json(failure));
    if (!outcome) {
        fault_repeat(error, failure);
        return NULL;
    }
    json_object_set_new(outcome, "tests", json_integer((json_int_t)json_array_size(tests)));
    return g_steal_pointer(&outcome);
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const TestsSettings *settings = data;
    double count = json_get_number(evidence, "tests");
    g_autoptr(GError) first = NULL;
    if (!fault_from_json(json_object_get(evidence, "first"), &first)) {
        verdict_set(verdict, 1, count > 1 ? "All %.0f tests pass" : "The test passes", count);
        return;
    }
    verdict_set_fault(verdict, first);
    verdict_hint(verdict, "%s%s%s", verdict->hint ? verdict->hint : "", verdict->hint ? " " : "",
                 build_system_of(settings->build)->tests->advice);
    verdict->pending = json_get_flag(evidence, "own_settings");
    if (verdict->pending)
        verdict_set(verdict, 0,
                    "Your work builds with your own build files, but the tests do not build with "
                    "the starter's, so a person will look at it\n%s",
                    verdict->message);
    else
        shares_score(verdict, "tests", count, json_object_get(evidence, "failed"));
}

static gboolean prepare(Lab *lab, const void *settings, GError **error)
{
    g_autoptr(json_t) tests = list_tests(lab, settings, error);
    return tests && solution_passes(lab, settings, tests, error);
}

const CheckKind tests_check = {
    .schema =
        {
            .key = "tests",
            .fields = (const Field[]){FIELD(TestsSettings, build, read_build_name, REQUIRED),
                                      FIELD(TestsSettings, limits, read_limits, OPTIONAL),
                                      {0}},
            .size = sizeof(TestsSettings),
            .defaults = &(const TestsSettings){.limits = RUN_LIMITS},
            .finish = finish,
        },
    .measure = measure,
    .score = score,
    .make_public = check_is_all_public,
    .cost = COST_RUNNING,
    .proves_output = TRUE,
    .prepare = prepare,
};
