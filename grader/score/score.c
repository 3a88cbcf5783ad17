#include "grader/score/score.h"

#include "grader/base/fault.h"

#include <math.h>

typedef enum { PASSED, PARTIAL, FAILED, SKIPPED, PENDING, ERROR } Status;

enum { SECONDS_IN_A_DAY = 86400 };

static const char *const status_names[] = {"passed",  "partial", "failed",
                                           "skipped", "pending", "error"};

static Status judge(const Rubric *rubric, const Check *check, const json_t *measured,
                    Verdict *verdict);

static double round_points(double points)
{
    return round(points * 100) / 100;
}

static Status status_of(double share)
{
    if (share >= 1)
        return PASSED;
    return share > 0 ? PARTIAL : FAILED;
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
    if (!verdict->message) {
        fault(&error, FAULT_HOST, "The stored evidence for this check is damaged");
        fault_hint(&error, "Grade the submission again, into a new folder.");
        return judge_fault(error, verdict);
    }
    return verdict->pending ? PENDING : status_of(verdict->share);
}

gboolean score_is_blocked(const Rubric *rubric, const Check *check, const json_t *measured)
{
    g_auto(Verdict) verdict = {0};
    return judge_needs(rubric, check, measured, &verdict) != PASSED;
}

gboolean score_awaits_evidence(const Rubric *rubric, const json_t *measured)
{
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        if (!json_object_get(measured, check->id) && !score_is_blocked(rubric, check, measured))
            return TRUE;
    }
    return FALSE;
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

static void apply_lateness(const LatePolicy *policy, json_t *result, double *score)
{
    const json_t *dates = json_object_get(result, "dates");
    double late = json_get_number(dates, "submitted") - json_get_number(dates, "due");
    if (policy->per_day == 0 || json_get_number(dates, "due") == 0 || late <= policy->grace)
        return;
    double days = ceil(late / SECONDS_IN_A_DAY);
    double penalty = round_points(*score * fmin(days * policy->per_day, policy->most));
    json_object_set_new(result, "late",
                        json_pack("{sI sf}", "days", (json_int_t)days, "penalty", penalty));
    *score -= penalty;
}

void score_add_up(const Rubric *rubric, json_t *result)
{
    double score = 0;
    double max_score = 0;
    gboolean erred = FALSE;
    gboolean pending = FALSE;
    JSON_EACH (check, json_object_get(result, "checks")) {
        score += json_get_number(check, "score");
        max_score += json_get_flag(check, "extra_credit") ? 0 : json_get_number(check, "max_score");
        erred |= json_is(check, "status", status_names[ERROR]);
        pending |= json_is(check, "status", status_names[PENDING]);
    }
    apply_lateness(&rubric->late, result, &score);
    if (erred || !json_is(result, "status", "rejected"))
        json_object_set_new(result, "status", json_string(erred ? "error" : "graded"));
    json_object_set_new(result, "score", json_real(round_points(score)));
    json_object_set_new(result, "max_score", json_real(round_points(max_score)));
    if (erred || pending)
        json_object_set_new(result, "provisional", json_true());
    else
        json_object_del(result, "provisional");
}

const char *score_status_for(double points, double max_points)
{
    return status_names[status_of(points >= max_points ? 1 : points / max_points)];
}

json_t *score_evidence(const Rubric *rubric, const json_t *evidence)
{
    g_autoptr(GError) unopened = NULL;
    fault_from_json(json_object_get(evidence, "fault"), &unopened);
    g_auto(GStrv) only = json_to_strings(json_object_get(evidence, "only"));
    json_t *checks = json_array();
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        if (!*only || g_strv_contains((Words)only, check->id))
            json_array_append_new(checks, score_check(rubric, check, evidence, unopened));
    }
    json_t *result = json_pack(
        "{si so ss sf sb sf so so sO* sO* sO*}", "format", 1, "name", json_text(rubric->name),
        "status", unopened ? "rejected" : "graded", "score", 0.0, "provisional", FALSE, "max_score",
        0.0, "checks", checks, "notes", collect_notes(evidence, unopened), "host",
        json_object_get(evidence, "host"), "sandbox", json_object_get(evidence, "sandbox"), "dates",
        json_object_get(evidence, "dates"));
    score_add_up(rubric, result);
    return result;
}
