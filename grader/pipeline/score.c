#include "grader/pipeline/score.h"

#include "grader/base/fault.h"

#include <math.h>

typedef enum { PASSED, PARTIAL, FAILED, SKIPPED, PENDING, ERROR } Status;

static const char *const status_names[] = {"passed",  "partial", "failed",
                                           "skipped", "pending", "error"};

static Status judge(const Rubric *rubric, const Check *check, const json_t *measured,
                    Verdict *verdict);

static double round_points(double points)
{
    return round(points * 100) / 100;
}

static Status judge_fault(const GError *error, Verdict *verdict)
{
    verdict_set(verdict, 0, "%s", error->message);
    verdict->hint = g_strdup(fault_get_hint(error));
    return fault_kind(error) == FAULT_STUDENT ? FAILED : ERROR;
}

/* A failure among the needs decides, whatever a regrade would bring for the others. */
static Status judge_needs(const Rubric *rubric, const Check *check, const json_t *measured,
                          Verdict *verdict)
{
    Status outcome = PASSED;
    for (Words id = check->needs; id && *id && outcome != SKIPPED; id++) {
        const Check *needed = rubric_find_check(rubric, *id);
        g_auto(Verdict) theirs = {0};
        Status status = judge(rubric, needed, measured, &theirs);
        if (status == FAILED || status == SKIPPED) {
            verdict_set(verdict, 0, "Skipped, because \"%s\" did not pass", needed->name);
            verdict_hint(verdict, "Fix that first.");
            outcome = SKIPPED;
        } else if (status == ERROR) {
            verdict_set(verdict, 0, "Not graded, because \"%s\" could not be", needed->name);
            outcome = ERROR;
        }
    }
    return outcome;
}

static Status judge(const Rubric *rubric, const Check *check, const json_t *measured,
                    Verdict *verdict)
{
    Status needs = judge_needs(rubric, check, measured, verdict);
    const json_t *evidence = json_object_get(measured, check->id);
    g_autoptr(GError) error = NULL;
    if (needs != PASSED)
        return needs;
    if (!evidence)
        fault(&error, FAULT_HOST, "Grading ended before it reached this check");
    if (error || fault_from_json(evidence, &error))
        return judge_fault(error, verdict);
    check_kind_of(check)->score(check->kind.settings, evidence, verdict);
    if (verdict->pending)
        return PENDING;
    if (verdict->share >= 1)
        return PASSED;
    return verdict->share > 0 ? PARTIAL : FAILED;
}

gboolean score_is_blocked(const Rubric *rubric, const Check *check, const json_t *measured)
{
    g_auto(Verdict) verdict = {0};
    return judge_needs(rubric, check, measured, &verdict) != PASSED;
}

static json_t *describe_check(const Check *check, Status status, const Verdict *verdict)
{
    return json_pack("{so so ss ss sf sf so so* sO* so* ss*}", "id", json_text(check->id), "name",
                     json_text(check->name), "kind", check->kind.schema->key, "status",
                     status_names[status], "score", round_points(verdict->share * check->points),
                     "max_score", check->points, "message", json_text(verdict->message), "hint",
                     json_text(verdict->hint), "data", verdict->data, "extra_credit",
                     check->extra_credit ? json_true() : NULL, "visibility",
                     check->visibility == VISIBLE ? NULL : visibility_names[check->visibility]);
}

static json_t *score_check(const Rubric *rubric, const Check *check, const json_t *evidence,
                           const GError *unopened)
{
    g_auto(Verdict) verdict = {0};
    if (!unopened)
        return describe_check(
            check, judge(rubric, check, json_object_get(evidence, "checks"), &verdict), &verdict);
    verdict_set(&verdict, 0, "The submission could not be opened");
    return describe_check(check, fault_kind(unopened) == FAULT_STUDENT ? SKIPPED : ERROR, &verdict);
}

static json_t *collect_notes(const json_t *evidence, const GError *unopened)
{
    json_t *notes = json_array();
    if (unopened && fault_get_hint(unopened))
        json_append_printf(notes, "%s. %s", unopened->message, fault_get_hint(unopened));
    else if (unopened)
        json_append_printf(notes, "%s", unopened->message);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    JSON_EACH (note, json_object_get(evidence, "notes")) {
        if (g_hash_table_add(seen, (gpointer)json_as_text(note)))
            json_array_append(notes, note);
    }
    return notes;
}

json_t *score_evidence(const Rubric *rubric, const json_t *evidence)
{
    g_autoptr(GError) unopened = NULL;
    fault_from_json(json_object_get(evidence, "fault"), &unopened);
    json_t *checks = json_array();
    double score = 0;
    double max_score = 0;
    gboolean erred = FALSE;
    gboolean pending = FALSE;
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        json_t *entry = score_check(rubric, check, evidence, unopened);
        score += json_get_number(entry, "score");
        max_score += check->extra_credit ? 0 : check->points;
        erred |= json_is(entry, "status", status_names[ERROR]);
        pending |= json_is(entry, "status", status_names[PENDING]);
        json_array_append_new(checks, entry);
    }
    const char *status = unopened ? "rejected" : "graded";
    return json_pack("{si so ss sf so* sf so so sO* sO*}", "format", 1, "name",
                     json_text(rubric->name), "status", erred ? "error" : status, "score",
                     round_points(score), "provisional", erred || pending ? json_true() : NULL,
                     "max_score", round_points(max_score), "checks", checks, "notes",
                     collect_notes(evidence, unopened), "host", json_object_get(evidence, "host"),
                     "sandbox", json_object_get(evidence, "sandbox"));
}
