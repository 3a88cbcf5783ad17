#include "grader/workload/elements.h"

#include "tests/unit/unit.h"

#include <math.h>

static Difference *compare(const OutputRules *rules, const void *got, const void *wanted,
                           size_t size)
{
    g_autoptr(GBytes) actual = g_bytes_new_static(got, size);
    g_autoptr(GBytes) expected = g_bytes_new_static(wanted, size);
    return elements_compare(rules, 1, actual, expected);
}

static void says_how_many_are_wrong_and_where(void **state G_GNUC_UNUSED)
{
    const OutputRules rules = {.type = "f64", .shape = {2, 3}, .tolerance = 0.01};
    const double wanted[] = {1, 0, INFINITY, 4, 5, 6};
    const double got[] = {1.005, -0.0, INFINITY, 4, NAN, 6.5};
    g_autoptr(Difference) difference = compare(&rules, got, wanted, sizeof got);
    assert_string_equal(difference->quote,
                        "2 of 6 elements are wrong, within rows 1 to 1 and columns 1 to 2 (counted "
                        "from 0)\nrow 1, column 1: expected 5, got nan\n"
                        "row 1, column 2: expected 6, got 6.5");
}

static void nan_does_not_match_itself(void **state G_GNUC_UNUSED)
{
    const float both[] = {NAN};
    g_autoptr(Difference) difference =
        compare(&(OutputRules){.type = "f32", .tolerance = 1}, both, both, sizeof both);
    assert_non_null(difference);
}

static void any_flipped_bit_of_an_integer_is_found(void **state G_GNUC_UNUSED)
{
    static const char *const types[] = {"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 2000; trial++) {
        guint8 wanted[32];
        guint8 got[sizeof wanted];
        for (size_t i = 0; i < sizeof wanted; i++)
            got[i] = wanted[i] = (guint8)g_rand_int(random);
        const OutputRules rules = {.type = types[trial % 8]};
        assert_null(compare(&rules, got, wanted, sizeof got));
        size_t byte = g_rand_int(random) % sizeof got;
        got[byte] ^= 1 << g_rand_int(random) % 8;
        g_autoptr(Difference) difference = compare(&rules, got, wanted, sizeof got);
        g_autofree char *place = g_strdup_printf("\nelement %zu:", byte >> trial % 4);
        assert_true(g_str_has_prefix(difference->quote, "1 of "));
        assert_non_null(strstr(difference->quote, place));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(says_how_many_are_wrong_and_where),
        cmocka_unit_test(nan_does_not_match_itself),
        cmocka_unit_test(any_flipped_bit_of_an_integer_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
