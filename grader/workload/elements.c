#include "grader/workload/elements.h"

#include "grader/workload/lines.h"

#include <math.h>

enum { SHOWN = 5 };

static size_t size_of(const OutputRules *rules)
{
    return g_ascii_strtoull(rules->type + 1, NULL, 10) / 8;
}

/* A long double holds every integer of 64 bits exactly. */
static long double element_at(char kind, size_t size, const char *bytes, size_t index)
{
    union {
        guint8 u8;
        guint16 u16;
        guint32 u32;
        guint64 u64;
        gint8 i8;
        gint16 i16;
        gint32 i32;
        gint64 i64;
        float f32;
        double f64;
    } value = {.u64 = 0};
    memcpy(&value, bytes + index * size, size);
    if (kind == 'f')
        return size == 4 ? value.f32 : value.f64;
    if (kind == 'u')
        return size == 1 ? value.u8 : size == 2 ? value.u16 : size == 4 ? value.u32 : value.u64;
    return size == 1 ? value.i8 : size == 2 ? value.i16 : size == 4 ? value.i32 : value.i64;
}

static gboolean matches(const OutputRules *rules, long double got, long double wanted)
{
    return got == wanted || ((rules->tolerance > 0 || rules->absolute_tolerance > 0) &&
                             lines_is_close(rules, (double)got, (double)wanted));
}

/* The wrong elements so far, and the box around them. Without a shape there is one row. */
typedef struct {
    size_t count;
    size_t least[2]; /* row and column */
    size_t most[2];
    GString *examples;
} Mistakes;

static void note(Mistakes *mistakes, const OutputRules *rules, size_t call, size_t index,
                 long double got, long double wanted)
{
    size_t columns = rules->shape.columns;
    size_t place[2] = {columns ? index / columns : 0, columns ? index % columns : index};
    for (int axis = 0; axis < 2; axis++) {
        mistakes->least[axis] = MIN(mistakes->least[axis], place[axis]);
        mistakes->most[axis] = MAX(mistakes->most[axis], place[axis]);
    }
    if (mistakes->count++ >= SHOWN)
        return;
    GString *text = g_string_append_c(mistakes->examples, '\n');
    if (call)
        g_string_append_printf(text, "call %zu, ", call);
    if (columns)
        g_string_append_printf(text, "row %zu, column %zu", place[0], place[1]);
    else
        g_string_append_printf(text, "element %zu", index);
    int digits = *rules->type != 'f' ? 20 : size_of(rules) == 4 ? 9 : 17;
    g_string_append_printf(text, ": expected %.*Lg, got %.*Lg", digits, wanted, digits, got);
}

static char *describe(const Mistakes *mistakes, const OutputRules *rules, size_t total)
{
    g_autofree char *rows =
        rules->shape.columns
            ? g_strdup_printf("rows %zu to %zu and columns", mistakes->least[0], mistakes->most[0])
            : g_strdup("elements");
    return g_strdup_printf("%zu of %zu elements %s wrong, within %s %zu to %zu (counted from 0)%s",
                           mistakes->count, total, mistakes->count == 1 ? "is" : "are", rows,
                           mistakes->least[1], mistakes->most[1], mistakes->examples->str);
}

Difference *elements_compare(const OutputRules *rules, unsigned calls, GBytes *actual,
                             GBytes *expected)
{
    gsize got_size = 0;
    gsize wanted_size = 0;
    const char *got = g_bytes_get_data(actual, &got_size);
    const char *wanted = g_bytes_get_data(expected, &wanted_size);
    if (got_size != wanted_size)
        return difference_new(g_strdup("has the wrong size"),
                              g_strdup_printf("expected: %zu bytes\n     got: %zu bytes",
                                              wanted_size / calls, got_size / calls));
    if (*rules->type != 'f' && g_bytes_equal(actual, expected))
        return NULL;
    size_t size = size_of(rules);
    size_t total = wanted_size / size;
    size_t per_call = MAX(total / calls, 1);
    g_autoptr(GString) examples = g_string_new("");
    Mistakes mistakes = {.least = {G_MAXSIZE, G_MAXSIZE}, .examples = examples};
    for (size_t i = 0; i < total; i++) {
        long double ours = element_at(*rules->type, size, got, i);
        long double theirs = element_at(*rules->type, size, wanted, i);
        if (!matches(rules, ours, theirs))
            note(&mistakes, rules, calls > 1 ? i / per_call + 1 : 0, i % per_call, ours, theirs);
    }
    return mistakes.count ? difference_new(g_strdup("is wrong"), describe(&mistakes, rules, total))
                          : NULL;
}

char *elements_misfit(const OutputRules *rules, unsigned calls, size_t bytes)
{
    size_t each = bytes / calls;
    size_t elements = (size_t)rules->shape.rows * rules->shape.columns;
    if (bytes % (calls * size_of(rules)) != 0)
        return g_strdup_printf("has %zu bytes, which is no whole number of %s", each, rules->type);
    if (elements && each / size_of(rules) != elements)
        return g_strdup_printf("has %zu elements, but `shape` calls for %zu", each / size_of(rules),
                               elements);
    return NULL;
}
