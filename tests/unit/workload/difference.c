#include "grader/workload/difference.h"

#include "tests/unit/unit.h"

static gboolean same(OutputRules rules, const char *actual, const char *expected)
{
    g_autoptr(GBytes) got = bytes_of(actual);
    g_autoptr(GBytes) wanted = bytes_of(expected);
    g_autoptr(Difference) difference = difference_in_lines(&rules, got, wanted);
    return difference == NULL;
}

TEST(only_line_ends_are_forgiven_by_default)
{
    OutputRules exact = {0};
    assert_true(same(exact, "a \r\nb\r\n\r\n", "a\nb"));
    assert_true(same(exact, "", ""));
    assert_false(same(exact, "", "a"));
    assert_false(same(exact, "a\nb", "a"));
    assert_false(same(exact, "a\n\nb", "a\nb"));
    assert_false(same(exact, "1.0", "1"));
}

TEST(numbers_are_compared_inside_text)
{
    OutputRules close = {.tolerance = 1e-3};
    assert_true(same(close, "took 5.971s (-17.6/17.8)", "took 5.972s (-17.601/17.8)"));
    assert_true(same(close, "x  1e3.", "x 1000.1."));
    assert_true(same(close, "e= 0.0000", "e=-0.0000"));
    assert_true(same(close, "1e-5", "0"));
    assert_false(same(close, "5.99s", "5.97s"));
    assert_false(same(close, "5.97m", "5.97s"));
    assert_false(same(close, "0", "1e-12"));
    assert_false(same(close, "-1", "1"));
    assert_true(same((OutputRules){.absolute_tolerance = 1e-9}, "0", "1e-12"));
}

TEST(what_is_no_number_never_matches_one)
{
    static const char *const impostors[] = {"nan", "NaN", "-nan", "inf", "1e999", "0x1p0", "", "."};
    for (size_t i = 0; i < G_N_ELEMENTS(impostors); i++)
        assert_false(same((OutputRules){.tolerance = 1e300}, impostors[i], "1"));
}

TEST(lines_are_kept_and_ignored_in_any_bytes)
{
    g_autoptr(GRegex) sums = g_regex_new("^sum", G_REGEX_RAW, 0, NULL);
    assert_true(same((OutputRules){.keep = sums}, "debug \xff\nsum 1\nmore", "sum 1"));
    assert_false(same((OutputRules){.keep = sums}, "sum 1\nsum \xff", "sum 1"));
    assert_true(same((OutputRules){.ignore = sums}, "sum 2\na", "a\nsum 1"));
}

TEST(the_quote_shows_where_a_long_line_differs)
{
    g_autofree char *long_line = g_strnfill(5000, 'a');
    g_autoptr(GBytes) wanted = bytes_of(long_line);
    long_line[4000] = 'Z';
    g_autoptr(GBytes) got = bytes_of(long_line);
    g_autoptr(Difference) difference = difference_in_lines(&(OutputRules){0}, got, wanted);
    assert_contains(difference->quote, "aZa");
    assert_true(strlen(difference->quote) < 500);
}

TEST(any_shuffle_matches_unordered_and_any_change_does_not)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    OutputRules rules = {.unordered = TRUE, .tolerance = 1e-6};
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) expected = g_string_new("");
        g_autoptr(GString) shuffled = g_string_new("");
        for (int count = g_rand_int_range(random, 1, 20); count > 0; count--) {
            int value = g_rand_int_range(random, -12, 12);
            g_autofree char *line = g_strdup_printf("v %.9f\n", value * (1 - 1e-8));
            g_string_append_printf(expected, "v %d\n", value);
            g_string_insert(shuffled, g_rand_boolean(random) ? 0 : -1, line);
        }
        assert_true(same(rules, shuffled->str, expected->str));
        assert_false(same(rules, strchr(shuffled->str, '\n') + 1, expected->str));
        assert_false(same(rules, g_string_append(shuffled, "v 1\n")->str, expected->str));
    }
}

TEST(rounding_may_reorder_lines_that_tie)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    OutputRules rules = {.unordered = TRUE, .tolerance = 1e-6};
    assert_true(same(rules, "1.0000001 a\n1 b", "1 a\n1 b"));
    assert_true(same(rules, "1.0000019 a\n1 b", "1 b\n1.0000021 a"));
    assert_false(same(rules, "1 a\n2 b", "2 a\n1 b"));
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) expected = g_string_new("");
        g_autoptr(GString) rounded = g_string_new("");
        for (int count = g_rand_int_range(random, 2, 30); count > 0; count--) {
            int value = g_rand_int_range(random, -2, 3);
            g_string_append_printf(expected, "%d at %d\n", value, count);
            g_string_append_printf(rounded, "%.9f at %d\n",
                                   value + g_rand_double_range(random, -9e-7, 9e-7), count);
        }
        assert_true(same(rules, rounded->str, expected->str));
    }
}

RUN_TESTS(UNIT(rounding_may_reorder_lines_that_tie), UNIT(only_line_ends_are_forgiven_by_default),
          UNIT(numbers_are_compared_inside_text), UNIT(what_is_no_number_never_matches_one),
          UNIT(lines_are_kept_and_ignored_in_any_bytes),
          UNIT(the_quote_shows_where_a_long_line_differs),
          UNIT(any_shuffle_matches_unordered_and_any_change_does_not))
