#include "grader/timing/compare.h"

#include "grader/base/fault.h"
#include "grader/cli/cli.h"
#include "grader/timing/series_json.h"

#include <math.h>

static double budget = NAN;
static int cores;

static void append_time(GString *out, const char *label, const json_t *data, size_t side)
{
    double seconds = json_number_value(json_array_get(json_object_get(data, "seconds"), side));
    g_string_append_printf(out, "%s %8.*f %s  %s\n", label, seconds < 1 ? 1 : 3,
                           seconds < 1 ? seconds * 1e3 : seconds, seconds < 1 ? "ms" : "s ",
                           json_as_text(json_array_get(json_object_get(data, "commands"), side)));
}

static void render_text(GString *out, const void *data, gboolean colour)
{
    append_time(out, "A", data, 0);
    append_time(out, "B", data, 1);
    double speedup = json_get_number(data, "speedup");
    double used = json_get_number(data, "cores");
    g_autofree char *certainty = series_certainty(data);
    g_autofree char *verdict = g_strdup_printf("B is %.2fx as fast as A", speedup);
    report_paint(out, colour, "1", verdict);
    g_string_append_printf(out, ", on %.0f core%s (%s)\n", used, used == 1 ? "" : "s", certainty);
    if (!json_get_flag(data, "settled"))
        g_string_append(out, "A larger --budget narrows the interval.\n");
    if (!json_get_flag(data, "same_output"))
        g_string_append(out, "Note: the two commands print different output.\n");
}

static int run(const Call *call, GError **error)
{
    if (budget <= 0 || cores < 0)
        return fault(error, FAULT_STAFF, "--budget and --cores must be above zero");
    CompareRequest request = {
        {call->arguments[0], call->arguments[1]}, isnan(budget) ? 0 : budget, (unsigned)cores};
    CompareResult result;
    g_autoptr(GPtrArray) all = compare_commands(&request, &result, error);
    if (!all)
        return EXIT_SHORT;
    g_autoptr(json_t) data = series_describe(series_estimate(all, 0), "speedup", result.settled);
    json_object_update_new(
        data, json_pack("{si s[ff] sb so so}", "cores", (int)result.cores, "seconds",
                        series_median_cost(all->pdata[0], SIDE_REFERENCE),
                        series_median_cost(all->pdata[0], SIDE_SUBMISSION), "same_output",
                        result.same_output, "series", series_to_json(all), "commands",
                        json_from_strings((Words)call->arguments)));
    return cli_emit(call, data, error) ? EXIT_DONE : EXIT_HOST;
}

const Command compare_command = {
    .name = "compare",
    .arguments = "'COMMAND A' 'COMMAND B'",
    .summary = "Measure how much faster B is than A, by the grader's own method.",
    .least_arguments = 2,
    .most_arguments = 2,
    .options =
        (const GOptionEntry[]){
            {"budget", 0, 0, G_OPTION_ARG_DOUBLE, &budget,
             "Stop after this long (default: 2.5, but not before 7 pairs)", "SECONDS"},
            {"cores", 0, 0, G_OPTION_ARG_INT, &cores,
             "Run on this many cores (default: one, or all for parallel work)", "N"},
            {0},
        },
    .formats = (const Format[]){{"text", render_text}, {"json", report_json}, {0}},
    .run = run,
};
