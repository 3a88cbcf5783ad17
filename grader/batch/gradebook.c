#include "grader/batch/gradebook.h"

#include "grader/base/fault.h"
#include "grader/batch/roster.h"

static const char *const identity[] = {"Student",      "ID",      "SIS User ID",
                                       "SIS Login ID", "Section", NULL};

struct Gradebook {
    Table *table;
    const char *column;
    GPtrArray *entries; /* of the roster, by row; NULL for a row that is no student */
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

static gboolean has_field(const json_t *entry, const char *field, const char *folded)
{
    JSON_EACH (member, json_object_get(entry, "members")) {
        g_autofree char *value = roster_fold(json_get_text(member, field));
        if (strcmp(value, folded) == 0)
            return TRUE;
    }
    return FALSE;
}

/* Each column is matched with its like: a Canvas id may equal someone else's student number. */
static gboolean find_entry(const Table *table, guint row, GHashTable *index, json_t **found,
                           GError **error)
{
    static const char *const links[][2] = {{"ID", "id"},
                                           {"SIS User ID", "sid"},
                                           {"SIS Login ID", "email"},
                                           {"SIS Login ID", "name"},
                                           {"SIS User ID", "name"}};
    for (size_t i = 0; !*found && i < G_N_ELEMENTS(links); i++) {
        g_autofree char *key = roster_fold(table_cell(table, row, links[i][0]));
        JSON_EACH (entry, g_hash_table_lookup(index, key)) {
            if (!has_field(entry, links[i][1], key))
                continue;
            if (*found)
                return table_fault(
                    table, row, error,
                    "both %s and %s belong to this student; take one out of the export",
                    json_get_text(*found, "id"), json_get_text(entry, "id"));
            *found = entry;
        }
    }
    return TRUE;
}

static json_t *add_absentee(const Table *table, guint row, json_t *roster)
{
    g_autofree char *number =
        g_strcanon(g_strndup(table_cell(table, row, "ID"), 20), G_CSET_DIGITS, '_');
    g_autofree char *id = g_strconcat("absent.", number, NULL); /* no other id has a dot */
    return roster_add(roster, id, NULL,
                      json_pack("[{so so so}]", "name",
                                json_text(table_cell(table, row, "Student")), "id",
                                json_text(table_cell(table, row, "ID")), "sid",
                                json_text(table_cell(table, row, "SIS User ID"))));
}

Gradebook *gradebook_read(const char *file, const char *assignment, const char *lab_name,
                          json_t *roster, GError **error)
{
    g_autoptr(Gradebook) gradebook = g_new0(Gradebook, 1);
    gradebook->entries = g_ptr_array_new();
    const Table *table = gradebook->table =
        table_read(file, (const char *const[]){"Student", "ID", NULL}, error);
    if (!table || !(gradebook->column = find_column(table, assignment, lab_name, error)))
        return NULL;
    g_autoptr(GHashTable) index = roster_index(roster);
    JSON_EACH (entry, roster)
        json_object_set_new(entry, "not_in_gradebook", json_true());
    for (guint row = 0; row < table->rows->len; row++) {
        const char *id = table_cell(table, row, "ID");
        json_t *entry = NULL;
        if (strspn(id, G_CSET_DIGITS) < strlen(id)) {
            table_fault(table, row, error,
                        "the ID `%s` is not Canvas's; a spreadsheet may have changed it, so export "
                        "the gradebook again",
                        id);
            return NULL;
        }
        if (*id && !find_entry(table, row, index, &entry, error))
            return NULL;
        json_object_del(entry, "not_in_gradebook");
        g_ptr_array_add(gradebook->entries,
                        *id && !entry ? add_absentee(table, row, roster) : entry);
    }
    return g_steal_pointer(&gradebook);
}

/* Only this lab's column goes back, so that the import cannot undo a newer grade elsewhere. */
GString *gradebook_fill(const Gradebook *gradebook)
{
    const Table *table = gradebook->table;
    GString *out = g_string_new(TABLE_START);
    for (Words column = identity; *column; column++)
        table_append_text(out, *column);
    table_append_text(out, gradebook->column);
    table_end_row(out);
    for (guint row = 0; row < table->rows->len; row++) {
        const json_t *entry = gradebook->entries->pdata[row];
        for (Words column = identity; *column; column++)
            table_append_text(out, table_cell(table, row, *column));
        if (json_object_get(entry, "final"))
            table_append_number(out, json_get_number(entry, "final"));
        else
            table_append_text(out, entry ? "" : table_cell(table, row, gradebook->column));
        table_end_row(out);
    }
    return out;
}
