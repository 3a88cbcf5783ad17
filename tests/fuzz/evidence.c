/* Stored evidence through scoring and every report, and the same JSON as a stored result and as
 * Gradescope's metadata. */
#include "grader/platforms/metadata.h"
#include "grader/report/html.h"
#include "grader/report/index.h"
#include "grader/score/score.h"
#include "tests/fuzz/fuzz.h"

static void render(json_t *result)
{
    static Renderer *const renderers[] = {report_text, report_json, report_gradescope,
                                          html_result_page};
    g_autoptr(GString) out = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++)
        renderers[i](out, result, FALSE);
    g_autoptr(ClassIndex) index = index_new(fuzz_rubric());
    index_add(index, &(ClassRow){.result = result, .sources = "", .status = "", .problem = ""});
    g_string_free(index_page(index), TRUE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(json_t) stored = json_loadb((const char *)data, size, 0, NULL);
    if (!json_is_object(stored))
        return 0;
    g_autoptr(json_t) result = score_evidence(fuzz_rubric(), stored);
    g_assert_nonnull(result);
    JSON_EACH (check, json_object_get(result, "checks"))
        g_assert_true(json_get_number(check, "score") >= 0 &&
                      json_get_number(check, "score") <= json_get_number(check, "max_score"));
    g_assert_true(json_object_get(stored, "only") ||
                  json_array_size(json_object_get(result, "checks")) == fuzz_rubric()->checks->len);
    render(result);
    render(stored);
    json_decref(metadata_enforce_limit(&fuzz_rubric()->rate_limit, stored));
    return 0;
}
