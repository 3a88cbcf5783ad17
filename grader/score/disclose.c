#include "grader/score/disclose.h"

#include "grader/rubric/cases.h"

static const char *const public_data[] = {"kind",  "samples",  "events",  "functions",
                                          "flame", "file",     "unnamed", /* their profile */
                                          "text",  "sections",            /* their words */
                                          "log",                          /* of their own build */
                                          NULL};

/* A program chooses each run's time and figure, and so could spell out its input in them, or in
 * the digits of the ratio and its interval. */
static const char *const data_of_runs[] = {
    "series", "figure",  "measure",  "speedup", "saving", "ratio", "efficiency", "low", "high",
    "pairs",  "settled", "at_least", "curve",   "shape",  "count", "event",      NULL};

static const char *const public_check_keys[] = {"id",           "name",  "points",
                                                "extra_credit", "needs", NULL};
static const char *const public_workload_keys[] = {
    "build", "args",      "under",  "env",    "stdin",   "cores", "timed",
    "calls", "processes", "limits", "expect", "compare", NULL};

static void keep_only(json_t *object, Words keys, Words more)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (object, next, key, value) {
        if (!g_strv_contains(keys, key) && !(more && g_strv_contains(more, key)))
            json_object_del(object, key);
    }
}

static gboolean has_hidden_workload(const Check *check)
{
    for (guint i = 0; i < check->workloads->len; i++) {
        if (((const Workload *)check->workloads->pdata[i])->hidden)
            return TRUE;
    }
    return FALSE;
}

static CheckResult disclose_outcome(const CheckResult *check)
{
    const Verdict *whole = &check->verdict;
    Verdict verdict = {.share = whole->share,
                       .pending = whole->pending,
                       .awaits_class = whole->awaits_class,
                       .data = json_copy(whole->data),
                       .ratio.leaderboard = whole->ratio.leaderboard};
    keep_only(verdict.data, public_data, has_hidden_workload(check->check) ? NULL : data_of_runs);
    /* What the staff's programs and references print is theirs. */
    verdict.message = g_strdup(whole->is_staff_fault ? "The lab's own files failed on the grader"
                                                     : whole->message);
    verdict.hint = whole->is_staff_fault ? NULL : g_strdup(whole->hint);
    return (CheckResult){.check = check->check,
                         .status = check->status,
                         .score = check->score,
                         .overridden = check->overridden,
                         .verdict = verdict};
}

Result *disclose(const Result *result, Audience audience)
{
    Result *shown = g_new(Result, 1);
    *shown = (Result){.rubric = result->rubric,
                      .status = result->status == GRADE_PROVISIONAL ? GRADE_FINAL : result->status,
                      .score = result->score,
                      .max_score = result->max_score,
                      .is_rejected = result->is_rejected,
                      .checks = g_new(CheckResult, result->count),
                      .notes = json_copy(result->notes),
                      .late_days = result->late_days,
                      .late_penalty = result->late_penalty,
                      .machine = json_incref(result->machine)};
    RESULT_EACH (check, result) {
        gboolean is_concealed = audience == AUDIENCE_PLATFORM ? check->check->disclosure != VISIBLE
                                                              : check->check->disclosure == HIDDEN;
        if (!is_concealed || audience == AUDIENCE_PLATFORM)
            shown->checks[shown->count++] = disclose_outcome(check);
        shown->conceals_total |= is_concealed;
        shown->has_error |= !is_concealed && check->status == CHECK_ERROR;
        if (!is_concealed && check_result_is_provisional(check))
            shown->status = GRADE_PROVISIONAL;
    }
    return shown;
}

gboolean disclose_is_public(const Check *check, const Workload *workload)
{
    /* Without its checker, a check of the output alone would pass anything. */
    return !workload->hidden && !(workload->compare.checker && check_kind_of(check)->proves_output);
}

void disclose_workload(const Workload *workload, json_t *entry)
{
    keep_only(entry, public_workload_keys, NULL);
    if (!workload->compare.checker)
        return;
    /* A checker is the staff's code, and may well solve the task. So may what it is given. */
    json_object_set_new(entry, "compare", json_pack("{s[s]}", "checker", "true"));
    keep_only(json_object_get(entry, "expect"), (const char *const[]){"status", NULL}, NULL);
}

/* Takes the private workloads out of a list, unless the check cannot do without them. */
static Publicity keep_public_workloads(const Check *check, json_t *listed)
{
    Publicity publicity = PUBLIC_WHOLE;
    g_autoptr(json_t) all = json_copy(listed);
    for (guint i = 0; i < check->workloads->len; i++) {
        const Workload *workload = check->workloads->pdata[i];
        if (workload->compare.checker && !check_kind_of(check)->ignores_output)
            publicity = PUBLIC_IN_PART;
        if (disclose_is_public(check, workload))
            continue;
        gboolean is_listed = FALSE;
        JSON_EACH (name, all)
            is_listed |= cases_name_covers(json_as_text(name), workload);
        for (size_t at = json_array_size(listed); at-- > 0;) {
            if (cases_name_covers(json_as_text(json_array_get(listed, at)), workload))
                json_array_remove(listed, at);
        }
        if (!is_listed || json_array_size(listed) == 0)
            return PUBLIC_NOT;
        publicity = PUBLIC_IN_PART;
    }
    return publicity;
}

Publicity disclose_check(const Check *check, json_t *entry)
{
    const CheckKind *kind = check_kind_of(check);
    json_t *settings = json_object_get(entry, kind->schema.key);
    Publicity of_settings =
        kind->make_public && !check->needs_target && check->visibility == VISIBLE
            ? kind->make_public(settings)
            : PUBLIC_NOT;
    Publicity of_workloads = keep_public_workloads(check, json_object_get(settings, "workload"));
    Publicity publicity = MAX(of_settings, of_workloads);
    keep_only(entry, public_check_keys,
              (const char *const[]){publicity == PUBLIC_NOT ? NULL : kind->schema.key, NULL});
    if (publicity == PUBLIC_NOT)
        json_object_set_new(entry, grader_only_check.schema.key, json_object());
    if (publicity == PUBLIC_IN_PART)
        json_object_set_new(entry, "name",
                            json_sprintf("%s (the grader checks more)", check->name));
    return publicity;
}
