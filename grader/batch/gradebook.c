#include "grader/batch/gradebook.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"

#include <math.h>

/* After Student. Canvas's importer wants them in this order. */
static const char *const identity[] = {"ID", "SIS User ID", "SIS Login ID", "Section", NULL};

struct Gradebook {
    Table *table;
    const char *column;
    double points_possible; /* NAN until its row is read */
    GPtrArray *entries;     /* of the roster, by row; NULL for a row that is no student */
};

void gradebook_free(Gradebook *gradebook)
{
    g_clear_pointer(&gradebook->table, table_free);
    g_ptr_array_unref(gradebook->entries);
    g_free(gradebook);
}

static gboolean is_titled(const char *column, const char *title)
{
    g_autofree char *name = g_strchomp(g_strndup(column, (gsize)(strrchr(column, '(') - column)));
    return g_ascii_strcasecmp(name, title) == 0 || g_ascii_strcasecmp(column, title) == 0;
}

static const char *find_column(const Table *table, const char *assignment, const char *lab_name,
                               GError **error)
{
    g_autoptr(GString) choices = g_string_new("");
    const char *found[2] = {NULL}; /* the last of all, and the last of that title */
    unsigned counts[2] = {0};
    for (char **column = table->header; *column; column++) {
        if (!g_regex_match_simple("\\(\\d+\\)$", *column, 0, 0))
            continue;
        g_string_append_printf(choices, "\n%s", *column);
        for (int titled = 0; titled <= is_titled(*column, assignment ? assignment : lab_name);
             titled++) {
            found[titled] = *column;
            counts[titled]++;
        }
    }
    if (counts[1] == 1 || (counts[0] == 1 && !assignment))
        return found[counts[1] == 1];
    fault(error, FAULT_STAFF,
          "%s: which column is this lab? It has %u, named as in `Lab 4 (123)`%s", table->file,
          counts[0], choices->str);
    fault_hint(error, "Give its name with --assignment.");
    return NULL;
}

static const char *name_in(const Table *table, guint row)
{
    const char *first = table_cell(table, row, "FirstName");
    const char *last = table_cell(table, row, "LastName");
    if (!*first && !*last)
        return table_cell(table, row, "Student");
    return text_intern(g_strconcat(last, *first && *last ? ", " : "", first, NULL));
}

/* Each column is matched with its like: a Canvas id may equal someone else's student number. An
 * entry that has a Canvas id is matched by nothing else. */
static gboolean find_entry(const Table *table, guint row, const GPtrArray *roster,
                           RosterEntry **found, GError **error)
{
    static const struct {
        const char *column;
        StudentField field;
    } links[] = {{"ID", STUDENT_ID},
                 {"SIS User ID", STUDENT_SID},
                 {"SIS Login ID", STUDENT_EMAIL},
                 {"SIS Login ID", STUDENT_NAME},
                 {"SIS User ID", STUDENT_NAME}};
    for (size_t link = 0; !*found && link < G_N_ELEMENTS(links); link++) {
        g_autofree char *key = roster_fold(table_cell(table, row, links[link].column));
        for (guint i = 0; i < roster->len; i++) {
            RosterEntry *entry = roster->pdata[i];
            if (!roster_has_member(entry, links[link].field, key) ||
                (links[link].field != STUDENT_ID && *((Student *)entry->members->pdata[0])->id))
                continue;
            if (*found)
                return table_fault(
                    table, row, error,
                    "both %s and %s belong to this student; take one out of the export",
                    (*found)->id, entry->id);
            *found = entry;
        }
    }
    return TRUE;
}

/* As for Canvas's importer, the last comma or point is the decimal one. Canvas writes two digits
 * after it, so three could be a spreadsheet's thousands. */
static gboolean read_points_possible(Gradebook *gradebook, guint row, GError **error)
{
    const char *typed = table_cell(gradebook->table, row, gradebook->column);
    g_autoptr(GRegex) grouping = g_regex_new("[., ](?=\\d{3}.*[.,])", 0, 0, NULL);
    g_autofree char *number =
        g_strdelimit(g_regex_replace_literal(grouping, typed, -1, 0, "", 0, NULL), ",", '.');
    gradebook->points_possible = 0;
    if (!*typed || (g_regex_match_simple("^\\d{1,9}(\\.\\d\\d?)?$", number, 0, 0) &&
                    values_parse_number(number, &gradebook->points_possible)))
        return TRUE;
    return table_fault(gradebook->table, row, error,
                       "Points Possible is `%s`; write it as in 1000 or 12.50", typed);
}

static gboolean read_row(Gradebook *gradebook, guint row, GPtrArray *roster, GError **error)
{
    const Table *table = gradebook->table;
    const char *id = table_cell(table, row, "ID");
    RosterEntry *entry = NULL;
    if (!*id)
        return !g_regex_match_simple("Points\\s+Possible", name_in(table, row), G_REGEX_CASELESS,
                                     0) ||
               read_points_possible(gradebook, row, error);
    if (strspn(id, G_CSET_DIGITS) < strlen(id) || strlen(id) > 20 || !id[strspn(id, "0")])
        return table_fault(table, row, error,
                           "the ID `%s` is not Canvas's; a spreadsheet may have changed it, so "
                           "export the gradebook again",
                           id);
    if (!find_entry(table, row, roster, &entry, error))
        return FALSE;
    if (!entry) {
        g_autofree char *absent = g_strconcat("absent.", id, NULL); /* no other id has a dot */
        entry = roster_add(roster, absent, NULL);
        roster_add_member(entry, name_in(table, row), "", table_cell(table, row, "SIS User ID"),
                          id);
    }
    entry->not_in_gradebook = FALSE;
    gradebook->entries->pdata[row] = entry;
    return TRUE;
}

Gradebook *gradebook_read(const char *file, const char *assignment, const char *lab_name,
                          GPtrArray *roster, GError **error)
{
    g_autoptr(Gradebook) gradebook = g_new0(Gradebook, 1);
    gradebook->entries = g_ptr_array_new();
    gradebook->points_possible = NAN;
    /* The names are under Student, or under LastName and FirstName. */
    const Table *table = gradebook->table =
        table_read(file, (const char *const[]){"ID", NULL}, NULL, error);
    if (!table || !(gradebook->column = find_column(table, assignment, lab_name, error)))
        return NULL;
    g_ptr_array_set_size(gradebook->entries, (int)table->rows->len);
    for (guint i = 0; i < roster->len; i++)
        ((RosterEntry *)roster->pdata[i])->not_in_gradebook = TRUE;
    for (guint row = 0; row < table->rows->len; row++) {
        if (!read_row(gradebook, row, roster, error))
            return NULL;
    }
    if (!isnan(gradebook->points_possible))
        return g_steal_pointer(&gradebook);
    fault(error, FAULT_STAFF,
          "%s has no `Points Possible` row to scale the scores to; export the gradebook again",
          file);
    return NULL;
}

double gradebook_points_possible(const Gradebook *gradebook)
{
    return gradebook->points_possible;
}

GArray *gradebook_absentees(const Gradebook *gradebook)
{
    GArray *absentees = g_array_new(FALSE, FALSE, sizeof(Absentee));
    for (guint row = 0; row < gradebook->entries->len; row++) {
        Absentee absentee = {gradebook->entries->pdata[row], name_in(gradebook->table, row),
                             table_cell(gradebook->table, row, gradebook->column)};
        if (absentee.entry && !absentee.entry->path && !absentee.entry->adjustments.rate_limited)
            g_array_append_val(absentees, absentee);
    }
    return absentees;
}

/* Only this lab's column goes back, so that the import cannot undo a newer grade elsewhere, and
 * only rows with a score, since a blank erases one. Not every course may import split names. */
GString *gradebook_fill(const Gradebook *gradebook, double max_score)
{
    const Table *table = gradebook->table;
    double possible = gradebook->points_possible;
    double scale = possible > 0 && max_score > 0 ? possible / max_score : 1;
    GString *out = g_string_new(TABLE_START "Student,");
    for (Words column = identity; *column; column++)
        table_append_text(out, *column);
    table_append_text(out, gradebook->column);
    table_end_row(out);
    if (possible > 0)
        g_string_append_printf(out, "Points Possible,,,,,%.10g\r\n", possible);
    for (guint row = 0; row < table->rows->len; row++) {
        const RosterEntry *entry = gradebook->entries->pdata[row];
        if (!entry || isnan(entry->final))
            continue;
        table_append_text(out, name_in(table, row));
        for (Words column = identity; *column; column++)
            table_append_text(out, table_cell(table, row, *column));
        if (g_regex_match_simple("^ex(cused)?$", table_cell(table, row, gradebook->column),
                                 G_REGEX_CASELESS, 0))
            table_append_text(out, "EX");
        else
            table_append_number(out, round(entry->final * scale * 100) / 100);
        table_end_row(out);
    }
    return out;
}
