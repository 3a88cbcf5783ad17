#include "grader/score/result.h"

const char *const check_status_names[] = {"passed",  "partial", "failed",
                                          "skipped", "pending", "error"};
const char *const grade_status_names[] = {"graded",  "provisional", "rejected",
                                          "missing", "kept",        "rate-limited"};

void result_free(Result *result)
{
    for (guint i = 0; i < result->count; i++)
        verdict_clear(&result->checks[i].verdict);
    g_free(result->checks);
    json_decref(result->notes);
    json_decref(result->machine);
    g_free(result->problem);
    g_free(result->sources);
    g_free(result);
}

gboolean check_result_is_open(const CheckResult *check)
{
    return (check->status == CHECK_ERROR || check->status == CHECK_PENDING) && check->score == 0;
}

gboolean check_result_falls_short(const CheckResult *check)
{
    return check->status != CHECK_PASSED && check->status != CHECK_PENDING &&
           !check->check->extra_credit;
}

gboolean check_result_is_provisional(const CheckResult *check)
{
    return check->status >= CHECK_PENDING &&
           !(check->verdict.awaits_class && check->check->extra_credit);
}
