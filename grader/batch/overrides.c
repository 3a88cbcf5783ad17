#include "grader/batch/overrides.h"

#include "grader/base/text.h"
#include "grader/batch/roster.h"
#include "grader/batch/table.h"
#include "grader/score/score.h"

static json_t *find_entry(const Table *table, guint row, GHashTable *by_key, const json_t *roster,
                          GError **error)
{
    const char *student = table_cell(table, row, "student");
    g_autofree char *key = roster_fold(student);
    const json_t *entries = g_hash_table_lookup(by_key, key);
    if (json_array_size(entries) == 1)
        return json_array_get(entries, 0);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    JSON_EACH (entry, roster) {
        JSON_EACH (member, json_object_get(entry, "members"))
            g_ptr_array_add(names, (gpointer)json_get_text(member, "name"));
    }
    g_ptr_array_add(names, NULL);
    const char *nearest = text_nearest(student, (Words)names->pdata);
    if (entries)
        table_fault(
            table, row, error,
            "several submissions belong to `%s`; use the `submission` or `email` from grades.csv",
            student);
    else if (nearest)
        table_fault(table, row, error, "nobody is called `%s`; did you mean `%s`?", student,
                    nearest);
    else
        table_fault(
            table, row, error,
            "nobody is called `%s`; use a `student`, `email` or `submission` from grades.csv",
            student);
    return NULL;
}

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

static gboolean read_row(const Table *table, guint row, const Rubric *rubric, json_t *entry,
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
    if (strspn(reason, G_CSET_DIGITS) == strlen(reason))
        return table_fault(table, row, error,
                           *reason
                               ? "the reason is `%s`; write points with a decimal point, as in 1.5"
                               : "give a reason%s",
                           reason);
    if (!json_object_get(entry, "overrides"))
        json_object_set_new(entry, "overrides", json_object());
    json_t *overrides = json_object_get(entry, "overrides");
    const json_t *earlier = json_object_get(overrides, check ? check->id : "");
    if (earlier && json_get_number(earlier, "points") != points)
        return table_fault(
            table, row, error,
            "an earlier row gives this submission %g points here; a group shares its score",
            json_get_number(earlier, "points"));
    return json_object_set_new(
               overrides, check ? check->id : "",
               json_pack("{sf so}", "points", points, "reason", json_text(reason))) == 0;
}

gboolean overrides_read(const char *file, const Rubric *rubric, json_t *roster, GError **error)
{
    g_autoptr(Table) table = table_read(
        file, (const char *const[]){"student", "check", "points", "reason", NULL}, error);
    g_autoptr(GHashTable) by_key = table && table->rows->len ? roster_index(roster) : NULL;
    for (guint row = 0; table && row < table->rows->len; row++) {
        json_t *entry = find_entry(table, row, by_key, roster, error);
        if (!entry || !read_row(table, row, rubric, entry, error))
            return FALSE;
    }
    return table != NULL;
}

static void override_check(json_t *check, const json_t *override)
{
    double points = json_get_number(override, "points");
    json_object_set_new(
        check, "message",
        json_sprintf("Set by the course staff: %s\n%s", json_get_text(override, "reason"),
                     json_is(check, "status", "pending") ? "" : json_get_text(check, "message")));
    json_object_set_new(check, "status",
                        json_string(score_status_for(points, json_get_number(check, "max_score"))));
    json_object_set_new(check, "score", json_real(points));
    json_object_set_new(check, "overridden", json_true());
    json_object_del(check, "hint");
}

void overrides_apply(const json_t *overrides, const Rubric *rubric, json_t *result)
{
    if (!overrides)
        return;
    JSON_EACH (check, json_object_get(result, "checks")) {
        if (json_object_get(overrides, json_get_text(check, "id")))
            override_check(check, json_object_get(overrides, json_get_text(check, "id")));
    }
    score_add_up(rubric, result);
    const json_t *total = json_object_get(overrides, "");
    if (total) {
        json_append_printf(json_object_get(result, "notes"), "The course staff set the total: %s",
                           json_get_text(total, "reason"));
        json_object_set(result, "score", json_object_get(total, "points"));
        json_object_del(result, "provisional");
        json_object_del(result, "late");
    }
    json_object_set_new(result, "overridden", json_true());
    if (!json_get_flag(result, "provisional"))
        json_object_set_new(result, "status", json_string("graded"));
}
