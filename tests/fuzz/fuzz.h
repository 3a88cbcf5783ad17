#pragma once

#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/measure/measure.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A rubric with most kinds of check. */
static inline const Rubric *fuzz_rubric(void)
{
    static Rubric *rubric;
    if (!rubric) {
        g_autoptr(GBytes) bytes = files_map(SOURCE_DIR "/tests/fuzz/corpus/rubric/every-key", NULL);
        g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        rubric = rubric_parse(SOURCE_DIR "/rubrics/rust-samply/r.yaml", text,
                              (Vocabulary){build_systems, check_kinds}, NULL);
    }
    g_assert_nonnull(rubric);
    return rubric;
}

static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    return text_decode(bytes);
}
