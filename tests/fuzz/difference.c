/* The first byte picks the rules, and a NUL parts the two outputs. */
#include "grader/workload/difference.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *middle = size > 1 ? memchr(data + 1, '\0', size - 1) : NULL;
    if (!middle)
        return 0;
    OutputRules rules = {.unordered = data[0] & 1,
                         .tolerance = data[0] & 2 ? 1e-3 : 0,
                         .keep = data[0] & 4 ? fuzz_rubric()->compare.keep : NULL};
    g_autoptr(GBytes) first = g_bytes_new(data + 1, (gsize)(middle - data - 1));
    g_autoptr(GBytes) second = g_bytes_new(middle + 1, (gsize)(data + size - middle - 1));
    g_autoptr(Difference) forth = difference_in_lines(&rules, first, second);
    g_autoptr(Difference) back = difference_in_lines(&rules, second, first);
    g_assert_true(!forth || g_utf8_validate(forth->quote, -1, NULL));
    g_assert_true(rules.tolerance > 0 || !forth == !back);
    return 0;
}
