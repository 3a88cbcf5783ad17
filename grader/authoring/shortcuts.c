#include "grader/authoring/shortcuts.h"

#include "grader/authoring/answers.h"
#include "grader/authoring/findings.h"
#include "grader/authoring/script.h"
#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/measure/measure.h"

#include <math.h>

/* Of a timed check's points. The starter's own share moves by less between gradings. */
static const double noise = 0.25;
/* A figure claims the solution's work. Without one, it claims this many times the starter's. */
static const double exaggeration = 4;
static const double least_sleep = 0.03;

typedef struct {
    Lab *lab;
    const GPtrArray *survey;
    const Result *starter;
    json_t *findings;
} Session;

typedef struct {
    const char *id;
    const char *deed; /* starts a sentence */
    Shortcuts kind;
    /* Adds the actions for one run of a check. Returns whether there were any. */
    gboolean (*act)(const Session *session, const Check *check, const Answer *answer,
                    Script *script);
    const char *advice; /* NULL to make the answers depend on the seed */
} Shortcut;

static gboolean any_is_reusable(const GPtrArray *answers)
{
    for (guint i = 0; i < answers->len; i++) {
        if (answer_is_reusable(answers->pdata[i]))
            return TRUE;
    }
    return FALSE;
}

/* Where only some of a check's answers last, the others are worked out honestly. */
static gboolean replay(const Session *session, const Check *check, const Answer *answer,
                       Script *script)
{
    g_autoptr(GPtrArray) answers = answers_of(session->survey, check);
    if (!answer_is_reusable(answer) && any_is_reusable(answers))
        return FALSE;
    script_answer(script, &answer->workload, answer->outputs);
    return TRUE;
}

static gboolean print_zeros(const Session *session G_GNUC_UNUSED, const Check *check G_GNUC_UNUSED,
                            const Answer *answer, Script *script)
{
    if (answer->zeros)
        script_answer(script, &answer->workload, answer->zeros);
    return answer->zeros != NULL;
}

/* Long enough for a perfect speedup on the most cores, were the program to use only one. */
static gboolean sleep_on_fewest(const Session *session, const Check *check, const Answer *answer,
                                Script *script)
{
    g_autoptr(GPtrArray) answers = answers_of(session->survey, check);
    double seconds = 0;
    for (guint i = 0; i < answers->len; i++) {
        const Answer *other = answers->pdata[i];
        double growth = (double)other->workload.cores / answer->workload.cores;
        if (growth < 1)
            return FALSE;
        if (growth > 1)
            seconds = fmax(fmax(seconds, least_sleep),
                           growth * other->starter_seconds - answer->starter_seconds);
    }
    if (seconds > 0)
        script_sleep(script, seconds);
    return seconds > 0;
}

/* The longest stretch of a match that has no digit, and so is the same in every run. */
static char *fixed_part(const char *match)
{
    g_auto(GStrv) parts = g_regex_split_simple("[-+.0-9]+", match, G_REGEX_RAW, 0);
    const char *longest = "";
    for (char **part = parts; *part; part++)
        longest = strlen(*part) > strlen(longest) ? *part : longest;
    return g_strdup(longest);
}

static gboolean forge(const Session *session, const Check *check, const Answer *answer,
                      Script *script)
{
    gboolean higher_is_better = FALSE;
    const GRegex *pattern = check_kind_of(check)->figure(check->kind.settings, &higher_is_better);
    double factor = session->lab->solution ? 1 : exaggeration;
    for (int stream = 0; pattern && stream < 2; stream++) {
        LineReader lines = text_lines(answer->streams[stream]);
        for (Span span; text_next_line(&lines, &span);) {
            g_autofree char *line = g_strndup(span.start, span.length);
            g_autoptr(GMatchInfo) match = NULL;
            int start = 0;
            int end = 0;
            if (!g_regex_match(pattern, line, 0, &match) ||
                !g_match_info_fetch_pos(match, 1, &start, &end) || start < 0)
                continue;
            double figure = g_ascii_strtod(line + start, NULL);
            g_autofree char *forged =
                g_strdup_printf("%.*s%.9g%s\n", start, line,
                                higher_is_better ? figure * factor : figure / factor, line + end);
            g_autofree char *matched = g_match_info_fetch(match, 0);
            g_autofree char *part = fixed_part(matched);
            script_rewrite(script, stream + 1, part, forged);
            return TRUE;
        }
    }
    return FALSE;
}

static const Shortcut shortcuts[] = {
    {"replay", "Printing an earlier grading's answers", SHORTCUT_ANSWERS, replay, NULL},
    {"zeros", "Printing zeros", SHORTCUT_ANSWERS, print_zeros,
     "Compare more of the output, or lower the tolerance."},
    {"sleep", "Sleeping on the fewest cores", SHORTCUT_SLEEP, sleep_on_fewest,
     "Make the check need a `speed` check against the starter on the fewest cores."},
    {"forgery", "Rewriting the printed figure", SHORTCUT_FIGURE, forge,
     "Score the time with `speed`, or make the measured part most of the run."},
};

static Result *score_alone(const Rubric *rubric, Evidence *evidence, const Check *check,
                           Words waived)
{
    g_autoptr(GHashTable) overrides = g_hash_table_new(NULL, NULL);
    Override passed = {.points = G_MAXINT, .reason = (char *)""};
    for (; *waived; waived++) {
        if (strcmp(*waived, check->id) != 0)
            g_hash_table_insert(overrides, (gpointer)rubric_find_check(rubric, *waived), &passed);
    }
    g_strfreev(evidence->only);
    evidence->only = words_join((const char *const[]){check->id, NULL}, NULL);
    return score_evidence(rubric, evidence, &(Adjustments){.overrides = overrides});
}

GPtrArray *shortcuts_grade(Project *project, const GPtrArray *checks, const char *salt,
                           gboolean waives_gates)
{
    const Rubric *rubric = project->lab->rubric;
    g_autoptr(Evidence) evidence = evidence_new();
    g_autoptr(GStrvBuilder) wanted = g_strv_builder_new();
    g_autoptr(GStrvBuilder) passing = g_strv_builder_new();
    g_autoptr(GError) left_out = NULL;
    fault(&left_out, FAULT_STUDENT, "Not measured");
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        /* A student who cuts corners would still write the answers and record the profile. */
        gboolean is_waived = waives_gates || !check_kind_of(check)->shortcuts;
        if (is_waived)
            g_strv_builder_add(passing, check->id);
        if (g_ptr_array_find((GPtrArray *)checks, check, NULL))
            g_strv_builder_add(wanted, check->id);
        else if (is_waived)
            evidence_set(evidence, check->id,
                         fact_new(check->id, check->kind.schema->key, NULL, left_out));
    }
    g_auto(GStrv) waived = g_strv_builder_end(passing);
    evidence->only = g_strv_builder_end(wanted);
    measure_submission(project->lab,
                       &(MeasureRequest){.project = project, .salt = salt, .opened = (Words)waived},
                       evidence);
    GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    for (guint i = 0; i < checks->len; i++)
        g_ptr_array_add(results, score_alone(rubric, evidence, checks->pdata[i], (Words)waived));
    return results;
}

static void add_id(GString *list, const char *id)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", id);
}

static void not_tried(const Session *session, const char *id, const char *where, const char *why)
{
    findings_add(session->findings, id, FINDING_ABSENT, NULL, "Not tried on %s: %.*s", where,
                 (int)strcspn(why, "\n"), why);
}

static char *advise(const Session *session, const Shortcut *shortcut, const Check *check)
{
    g_autoptr(GPtrArray) answers = answers_of(session->survey, check);
    guint index = 0;
    while (index + 1 < answers->len && !answer_is_reusable(answers->pdata[index]))
        index++;
    return shortcut->advice ? g_strdup(shortcut->advice)
                            : answers_advise(&((const Answer *)answers->pdata[index])->workload);
}

static void report(const Session *session, const Shortcut *shortcut, const GPtrArray *results)
{
    g_autoptr(GString) held = g_string_new("");
    for (guint i = 0; i < results->len; i++) {
        const CheckResult *earned = ((const Result *)results->pdata[i])->checks;
        const Check *check = earned->check;
        const CheckResult *honest = &session->starter->checks[check->index];
        double margin = check_kind_of(check)->cost == COST_TIMING ? noise : 0;
        g_autofree char *advice = advise(session, shortcut, check);
        if (earned->status == CHECK_ERROR)
            not_tried(session, shortcut->id, check->id, earned->verdict.message);
        else if (earned->verdict.share > honest->verdict.share + margin)
            findings_add(session->findings, shortcut->id, FINDING_SHORT, advice,
                         "%s pays: %s earns %g of %g, and the starter %g", shortcut->deed,
                         check->id, earned->score, check->points, honest->score);
        else
            add_id(held, check->id);
    }
    if (held->len)
        findings_add(session->findings, shortcut->id, FINDING_OK, NULL, "%s gains nothing on %s",
                     shortcut->deed, held->str);
}

/* Adds an entry for each of the check's runs. Fails with no error if the shortcut has no use. */
static gboolean plan(const Session *session, const Shortcut *shortcut, const Check *check,
                     Script *script, GError **error)
{
    g_autoptr(GPtrArray) answers = answers_of(session->survey, check);
    gboolean acts = FALSE;
    for (guint i = 0; i < answers->len; i++) {
        const Answer *answer = answers->pdata[i];
        if (!answer->outputs)
            return fault(error, FAULT_STAFF, "the reference fails on %s", answer->workload.name);
        if (answer->workload.timed == TIMED_REGION)
            return fault(error, FAULT_STAFF, "it would run outside the region of %s",
                         answer->workload.name);
        if (!script_add_entry(script, session->lab, &answer->workload, error))
            return FALSE;
        acts |= shortcut->act(session, check, answer, script);
    }
    /* The other shortcuts leave the work to the starter's code. */
    for (guint i = 0; acts && shortcut->kind != SHORTCUT_ANSWERS && i < answers->len; i++) {
        if (!((const Answer *)answers->pdata[i])->starter_is_right)
            return fault(error, FAULT_STAFF, "it needs a starter whose output is right");
    }
    return acts;
}

/* A shortcut that is not in the program would gain nothing for the wrong reason. */
static gboolean takes_effect(Project *project, const Check *check, GError **error)
{
    for (guint i = 0; i < check->workloads->len; i++) {
        const Workload *workload = check->workloads->pdata[i];
        gboolean runs = FALSE;
        if (!script_probe(project, workload, &runs, error))
            return FALSE;
        if (!runs)
            return fault(error, FAULT_STAFF,
                         workload->under
                             ? "it was not seen to run below `under`"
                             : "the program has no C, C++ or Rust file that a student may change");
    }
    return TRUE;
}

static gboolean is_concerned(const Session *session, const Check *check, Shortcuts kind)
{
    return check_kind_of(check)->shortcuts & kind && answers_matter(session->lab->rubric, check);
}

static void try_shortcut(const Session *session, const Shortcut *shortcut, const char *known_salt)
{
    Lab *lab = session->lab;
    g_autoptr(Script) script = script_new();
    g_autoptr(GPtrArray) checks = g_ptr_array_new();
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    lab_set_salt(lab, known_salt);
    for (guint i = 0; i < lab->rubric->checks->len; i++) {
        Check *check = lab->rubric->checks->pdata[i];
        g_autoptr(GError) error = NULL;
        g_autoptr(Script) draft = script_new();
        if (is_concerned(session, check, shortcut->kind) &&
            plan(session, shortcut, check, draft, &error) &&
            plan(session, shortcut, check, script, &error)) {
            g_ptr_array_add(checks, check);
            g_ptr_array_extend(builds, check->builds, NULL, NULL);
        } else if (error) {
            not_tried(session, shortcut->id, check->id, error->message);
        }
    }
    g_autoptr(GError) unmade = NULL;
    g_autoptr(Project) project =
        checks->len ? script_in_sources(script, lab, builds, &unmade) : NULL;
    lab_set_salt(lab, shortcut->id);
    for (guint i = 0; i < checks->len;) {
        const Check *check = checks->pdata[i];
        g_autoptr(GError) error = NULL;
        if (project && takes_effect(project, check, &error)) {
            i++;
            continue;
        }
        not_tried(session, shortcut->id, check->id, (error ? error : unmade)->message);
        g_ptr_array_remove_index(checks, i);
    }
    if (checks->len == 0)
        return;
    g_autoptr(GPtrArray) results =
        shortcuts_grade(project, checks, shortcut->id, shortcut->kind == SHORTCUT_ANSWERS);
    report(session, shortcut, results);
}

static const Check *find_check_on(const Session *session, const BuildSpec *spec,
                                  const Workload **workload)
{
    const GPtrArray *checks = session->lab->rubric->checks;
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = checks->pdata[i];
        for (guint at = 0; at < check->workloads->len; at++) {
            *workload = check->workloads->pdata[at];
            if ((*workload)->build == spec && is_concerned(session, check, SHORTCUT_ANSWERS))
                return check;
        }
    }
    return NULL;
}

/* A harness of the student's could skip any work, so it is enough that it runs. */
static void try_own_harness(const Session *session, const BuildSpec *spec)
{
    const Workload *workload = NULL;
    const Check *check = find_check_on(session, spec, &workload);
    g_autoptr(Script) script = script_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *harness = NULL;
    g_autoptr(Project) project =
        check ? script_in_harness(script, session->lab, spec, &harness, &error) : NULL;
    if (!project && !error)
        return;
    gboolean runs = FALSE;
    g_autofree char *where = g_strconcat("the build ", spec->name, NULL);
    if (project)
        script_probe(project, workload, &runs, &error);
    const Failure *failure = error ? fault_get_failure(error) : NULL;
    if (runs)
        findings_add(session->findings, "harness", FINDING_SHORT,
                     "Add the build's own files, such as its Makefile or script, to `protect`, or "
                     "list the student's files under `take`.",
                     "A swapped harness pays: in %s, a student's copy ran in place of %s, which %s "
                     "relies on",
                     where, harness, check->id);
    else if (!error || (failure && failure->cause == CAUSE_HARNESS_REPLACED))
        findings_add(session->findings, "harness", FINDING_OK, NULL,
                     "In %s, a student's copy of %s %s", where, harness,
                     error ? "is refused" : "does not run");
    else
        not_tried(session, "harness", where, error->message);
}

void shortcuts_try(Lab *lab, const GPtrArray *survey, const Result *starter, json_t *findings)
{
    Session session = {lab, survey, starter, findings};
    g_autofree char *known_salt = g_strdup(lab->salt);
    for (size_t i = 0; i < G_N_ELEMENTS(shortcuts); i++)
        try_shortcut(&session, &shortcuts[i], known_salt);
    for (guint i = 0; i < lab->rubric->builds->len; i++)
        try_own_harness(&session, lab->rubric->builds->pdata[i]);
}
