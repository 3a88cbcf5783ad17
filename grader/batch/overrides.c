#include "grader/batch/overrides.h"

#include "grader/base/text.h"
#include "grader/batch/table.h"

/* Sets `*check` to NULL for the total. */
static gboolean find_check(const Table *table, guint row, const Rubric *rubric, const Check **check,
                           GError **error)
{
    const char *typed = table_cell(table, row, "check");
    *check = rubric_find_check(rubric, typed);
    g_autoptr(GString) ids = g_string_new("");
    for (guint i = 0; !*check && i < rubric->checks->len; i++) {
        const Check *candidate = rubric->checks->pdata[i];
        g_string_append_printf(ids, "%s, ", candidate->id);
        if (g_ascii_strcasecmp(typed, candidate->id) == 0 ||
            g_ascii_strcasecmp(typed, candidate->name) == 0)
            *check = candidate;
    }
    return *check || g_ascii_strcasecmp(typed, "total") == 0 ||
           table_fault(table, row, error, "the check `%s` is none of: %stotal", typed, ids->str);
}

static double most_points(const Rubric *rubric, const Check *check)
{
    double sum = 0;
    for (guint i = 0; i < rubric->checks->len; i++)
        sum += ((const Check *)rubric->checks->pdata[i])->points;
    return check ? check->points : sum;
}

static void override_free(gpointer override)
{
    g_free(((Override *) override)->reason);
    g_free(override);
}

/* Between commas, the points 1,5 spill into the reason. */
static gboolean check_reason(const Table *table, guint row, const char *reason, GError **error)
{
    const char *points = table_cell(table, row, "points");
    size_t digits = strspn(reason, G_CSET_DIGITS);
    gboolean spilled = g_array_index(table->rows, TableRow, row).joined &&
                       table->separator == ',' && !strpbrk(points, ".,") && reason[digits] == ',';
    if (digits > 0 && (spilled || !reason[digits]))
        return table_fault(table, row, error,
                           "the reason is `%s`; write points with a decimal point, as in 1.5, "
                           "or start the reason with a word",
                           reason);
    return *reason || table_fault(table, row, error, "give a reason");
}

static gboolean read_row(const Table *table, guint row, const Rubric *rubric, RosterEntry *entry,
                         GError **error)
{
    const Check *check = NULL;
    if (!find_check(table, row, rubric, &check, error))
        return FALSE;
    const char *typed = table_cell(table, row, "points");
    g_autofree char *decimal = g_strdelimit(g_strdup(typed), ",", '.');
    double points = 0;
    if (!g_ascii_isdigit(*decimal) && *decimal != '.')
        points = -1;
    if (points < 0 || !values_parse_number(decimal, &points) || points > most_points(rubric, check))
        return table_fault(table, row, error,
                           "points replace the score, and run from 0 to %g; `%s` does not",
                           most_points(rubric, check), typed);
    const char *reason = table_cell(table, row, "reason");
    if (!check_reason(table, row, reason, error))
        return FALSE;
    if (!entry->adjustments.overrides)
        entry->adjustments.overrides = g_hash_table_new_full(NULL, NULL, NULL, override_free);
    const Override *earlier = g_hash_table_lookup(entry->adjustments.overrides, check);
    if (earlier && earlier->points != points)
        return table_fault(
            table, row, error,
            "an earlier row gives this submission %g points here; a group shares its score",
            earlier->points);
    Override override = {points, text_printable(reason, strlen(reason), G_MAXSIZE)};
    g_hash_table_insert(entry->adjustments.overrides, (gpointer)check,
                        g_memdup2(&override, sizeof override));
    return TRUE;
}

gboolean overrides_read(const char *file, const Rubric *rubric, GPtrArray *roster, GError **error)
{
    g_autoptr(Table) table = table_read(
        file, (const char *const[]){"student", "check", "points", "reason", NULL}, "reason", error);
    for (guint row = 0; table && row < table->rows->len; row++) {
        g_autoptr(GError) unknown = NULL;
        RosterEntry *entry = roster_find(roster, table_cell(table, row, "student"), &unknown);
        if (!entry)
            return table_fault(table, row, error, "%s", unknown->message);
        if (!read_row(table, row, rubric, entry, error))
            return FALSE;
    }
    return table != NULL;
}
