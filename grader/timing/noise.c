#include "grader/timing/noise.h"

#include "grader/timing/compare.h"

#include <math.h>

enum { TABLE_WORDS = 1 << 20, STEPS = 12000000 };

static const double budget_seconds = 1.5;

json_t *noise_task(const json_t *request G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    g_autofree guint64 *table = g_new0(guint64, TABLE_WORDS);
    guint64 state = 1;
    guint64 sum = 0;
    for (int step = 0; step < STEPS; step++) {
        state = state * 6364136223846793005U + 1;
        sum += table[(state >> 40) % TABLE_WORDS]++;
    }
    return json_pack("{sI}", "sum", (json_int_t)sum);
}

json_t *noise_measure(GError **error)
{
    g_autofree char *program = worker_program("noise");
    g_autofree char *worker = g_shell_quote(program);
    g_autofree char *command = g_strconcat(worker, " /dev/null", NULL);
    CompareRequest request = {{command, command}, .budget = budget_seconds, .cores = 1};
    g_autoptr(GPtrArray) all = compare_commands(&request, &(CompareResult){0}, error);
    if (!all)
        return NULL;
    const Series *series = all->pdata[0];
    g_autofree double *errors = g_new(double, series->count);
    for (size_t i = 0; i < series->count; i++)
        errors[i] = expm1(fabs(log(series_sample(series, i).ratio)));
    return json_pack("{sf sf}", "speedup", series_estimate(all, 0).value, "pair_error",
                     statistics_quantile(errors, series->count, 0.9));
}
