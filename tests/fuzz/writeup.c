/* A form feed parts the template from the write-up. */
#include "grader/writeup/answers.h"
#include "grader/writeup/sections.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) parts = g_strsplit(text, "\f", 2);
    g_autoptr(json_t) sections = parts[0] && parts[1] ? sections_compare(parts[0], parts[1]) : NULL;
    JSON_EACH (section, sections) {
        g_assert_true(json_get_flag(section, "found") || json_get_number(section, "words") == 0);
        answers_give_number(json_get_text(section, "text"), 1, 2);
    }
    return 0;
}
