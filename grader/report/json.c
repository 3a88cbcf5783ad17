/* The result as docs/commands.md has it. */
#include "grader/report/report.h"

void report_json(GString *out, const void *subject, gboolean colour G_GNUC_UNUSED)
{
    json_append_pretty(out, subject);
}

static json_t *flag(gboolean is_set)
{
    return is_set ? json_true() : NULL;
}

static json_t *describe_check(const CheckResult *result)
{
    const Check *check = result->check;
    return json_pack("{so so ss ss sf sf so so* sO* so* ss* so*}", "id", json_text(check->id),
                     "name", json_text(check->name), "kind", check->kind.schema->key, "status",
                     check_status_names[result->status], "score", result->score, "max_score",
                     check->points, "message", json_text(result->verdict.message), "hint",
                     json_text(result->verdict.hint), "data", result->verdict.data, "extra_credit",
                     flag(check->extra_credit), "visibility",
                     check->visibility == VISIBLE ? NULL : visibility_names[check->visibility],
                     "overridden", flag(result->overridden));
}

void report_result_json(GString *out, const void *subject, gboolean colour)
{
    const Result *result = subject;
    json_t *checks = json_array();
    RESULT_EACH (check, result)
        json_array_append_new(checks, describe_check(check));
    json_t *dates = result->dates.submitted || result->dates.due
                        ? json_pack("{sI sI}", "submitted", (json_int_t)result->dates.submitted,
                                    "due", (json_int_t)result->dates.due)
                        : NULL;
    json_t *late = result->late_days ? json_pack("{si sf}", "days", result->late_days, "penalty",
                                                 result->late_penalty)
                                     : NULL;
    g_autoptr(json_t) object = json_pack(
        "{si so ss sf so* sf so sO sO* sO* so* so* so*}", "format", 1, "name",
        json_text(result->rubric->name), "status", report_status(result), "score", result->score,
        "provisional", flag(result->status == GRADE_PROVISIONAL), "max_score", result->max_score,
        "checks", checks, "notes", result->notes, "host", json_object_get(result->machine, "host"),
        "sandbox", json_object_get(result->machine, "sandbox"), "dates", dates, "late", late,
        "overridden", flag(result->overridden));
    report_json(out, object, colour);
}
