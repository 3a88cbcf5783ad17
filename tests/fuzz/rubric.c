#include "grader/rubric/document.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Rubric) rubric = rubric_parse(SOURCE_DIR "/rubrics/rust-samply/r.yaml", text,
                                            (Vocabulary){build_systems, check_kinds}, &error);
    g_assert_true((rubric != NULL) != (error != NULL));
    if (rubric)
        g_free(document_digest(document_from_node(rubric->node, NULL)));
    return 0;
}
