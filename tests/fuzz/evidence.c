/* Stored facts through scoring and every report, and the same JSON as Gradescope's metadata. */
#include "grader/batch/index.h"
#include "grader/platforms/gradescope.h"
#include "grader/report/html.h"
#include "tests/fuzz/fuzz.h"

static void render(const Result *result)
{
    static Renderer *const renderers[] = {report_text, report_result_json, report_gradescope,
                                          html_result_page};
    g_autoptr(GString) out = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++)
        renderers[i](out, result, FALSE);
    g_autoptr(GPtrArray) roster = roster_new();
    RosterEntry *entry = roster_add(roster, "s1", NULL);
    roster_add_member(entry, "ada", "", "", "");
    g_autoptr(ClassIndex) index = index_new(fuzz_rubric());
    index_add(index, entry, result, 0);
    g_string_free(index_page(index), TRUE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(json_t) stored = json_loadb((const char *)data, size, 0, NULL);
    g_autoptr(Evidence) evidence = evidence_new();
    evidence_read_json(evidence, stored);
    g_autoptr(Result) result = score_evidence(fuzz_rubric(), evidence, NULL);
    g_assert_true(result->count == fuzz_rubric()->checks->len);
    RESULT_EACH (check, result)
        g_assert_true(check->score >= 0 && check->score <= check->check->points);
    render(result);
    g_autoptr(GArray) attempts = gradescope_attempts(stored);
    g_assert_true(runtime_rate_limit_wait(&fuzz_rubric()->rate_limit, attempts, 1740000000) >= 0);
    return 0;
}
