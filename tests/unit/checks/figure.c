/* The samples are from runs of criterion 0.3.6 and Google Benchmark 1.7, cut short. */
#include "grader/checks/figure.h"

#include "tests/unit/unit.h"

#include <math.h>

static const char criterion[] =
    "Benchmarking sum 20: Collecting 10 samples in estimated 1.0003 s (119k iterations)\n"
    "sum 20                  time:   [8.3852 µs 8.4480 µs 8.4900 µs]\n"
    "                        change: [+1.0459% +1.8230% +2.5459%] (p = 0.00 < 0.05)\n"
    "a benchmark with a very long name\n"
    "                        time:   [1.6427 ms 1.6859 ms 1.7034 ms]\n"
    "test a benchmark with a very long name ... bench:     1848474 ns/iter (+/- 16119)\n"
    "{\"mean\":{\"confidence_interval\":{\"confidence_level\":0.95},\"point_estimate\":8421.64},"
    "\"slope\":{\"confidence_interval\":{\"confidence_level\":0.95},\"point_estimate\":8447.96,"
    "\"standard_error\":26.37}}\n";

static const char google[] =
    "Benchmark                      Time             CPU   Iterations UserCounters...\n"
    "bench1/100                 0.025 us        0.025 us       549813 items_per_second=39.9694M/s\n"
    "bench1/1000000               245 us          245 us           57 items_per_second=4.08766k/s\n"
    "bench1/1000000               247 us          245 us           57 items_per_second=4.08471k/s\n"
    "bench1/1000000_mean          246 us          245 us            2 items_per_second=4.08618k/s\n"
    "bench1/1000000_median        246 us          245 us            2 items_per_second=4.08618k/s\n"
    "bench1/1000000_stddev       1.57 us        0.125 us            2 items_per_second=2.08705/s\n"
    "bench1/1000000_cv           0.64 %          0.05 %             2 items_per_second=0.05%\n";

static char *describe(FigureFormat format, const char *pattern, const char *output)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GBytes) bytes = bytes_of(output);
    g_autoptr(GArray) rows = figure_new_rows();
    figure_find_rows(format, regex, bytes, "file", rows);
    GString *text = g_string_new("");
    for (guint i = 0; i < rows->len; i++) {
        const FigureRow *row = &g_array_index(rows, FigureRow, i);
        Figure figure;
        if (figure_parse(row->text, &figure))
            g_string_append_printf(text, "%s=%g%s;", row->name, figure.value, figure.unit);
    }
    return g_string_free(text, FALSE);
}

static void assert_rows(FigureFormat format, const char *pattern, const char *output,
                        const char *expected)
{
    g_autofree char *found = describe(format, pattern, output);
    assert_string_equal(found, expected);
}

TEST(harnesses_are_read)
{
    assert_rows(FORMAT_CRITERION, "", criterion,
                "sum 20=8.448e-06s;a benchmark with a very long name=0.0016859s;"
                "a benchmark with a very long name=0.00184847s;file=8.44796e-06s;");
    assert_rows(FORMAT_GOOGLE_BENCHMARK, "", google,
                "bench1/100=2.5e-08s;bench1/1000000=0.000246s;");
    assert_rows(
        FORMAT_GOOGLE_BENCHMARK, "",
        "find_max  5 ns  5 ns  9\nfind_mean  7 ns  7 ns  9\nrolling_median  6 ns  6 ns  9\n",
        "find_max=5e-09s;find_mean=7e-09s;rolling_median=6e-09s;");
}

TEST(units_and_separators_are_read)
{
    static const char *const cases[][2] = {
        {"278,530", "=278530;"},
        {"1,234,567.5 us", "=1.23457s;"},
        {"1'000", "=1000;"},
        {"12, and more", "=12;"},
        {"12.", "=12;"},
        {"5.e3", "=5000;"},
        {"2ms", "=0.002s;"},
        {"3 steps", "=3;"},
        {"1.5 GiB/s", "=1.61061e+09B/s;"},
        {"900 MFLOP/s", "=9e+08FLOP/s;"},
        {"4.1k/s", "=4100/s;"},
        {"2.5M", "=2.5e+06;"},
        {"1,5", ""},
        {"0,125", ""},
        {"1.234,5", ""},
        {"1.234.567", ""},
        {"1,2345", ""},
        {"1e999", ""},
        {"nan", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_rows(FORMAT_PATTERN, "^(\\S+)", cases[i][0], cases[i][1]);
    assert_rows(FORMAT_PATTERN, "(\\d+) ns", "bench: 278,530 ns/iter", "=0.00027853s;");
    assert_rows(FORMAT_PATTERN, "misses: (\\d+)", "misses: 1,200, hits: 3", "=1200;");
    assert_rows(FORMAT_PATTERN, "^\\d+,(\\d+),", "64,530,7", "=530;");
}

TEST(damaged_output_gives_finite_figures)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 300; i++) {
        g_autofree char *output = mutate(random, i % 2 ? criterion : google);
        g_autofree char *found = describe((FigureFormat)(i % 3), "(\\d\\S*)?", output);
        assert_true(!strstr(found, "=inf") && !strstr(found, "=nan"));
    }
}

RUN_TESTS(UNIT(harnesses_are_read), UNIT(units_and_separators_are_read),
          UNIT(damaged_output_gives_finite_figures))
