#include "grader/batch/roster.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"

#include <math.h>

static void student_free(gpointer data)
{
    Student *student = data;
    g_free(student->name);
    g_free(student->email);
    g_free(student->sid);
    g_free(student->id);
    g_free(student);
}

static void entry_free(gpointer data)
{
    RosterEntry *entry = data;
    g_clear_pointer(&entry->adjustments.overrides, g_hash_table_unref);
    g_clear_pointer(&entry->adjustments.standing_checks, g_hash_table_unref);
    g_ptr_array_unref(entry->members);
    g_ptr_array_unref(entry->notes);
    g_ptr_array_unref(entry->keys);
    g_free(entry->id);
    g_free(entry->path);
    g_free(entry->source);
    g_free(entry);
}

GPtrArray *roster_new(void)
{
    return g_ptr_array_new_with_free_func(entry_free);
}

RosterEntry *roster_add(GPtrArray *roster, const char *id, const char *path)
{
    RosterEntry *entry = g_new(RosterEntry, 1);
    *entry = (RosterEntry){.id = g_strdup(id),
                           .path = g_strdup(path),
                           .members = g_ptr_array_new_with_free_func(student_free),
                           .exported = NAN,
                           .final = NAN,
                           .notes = g_ptr_array_new_with_free_func(g_free),
                           .source = g_strdup(id),
                           .keys = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(roster, entry);
    return entry;
}

static char *add_field(RosterEntry *entry, const char *bytes)
{
    char *text = text_printable(bytes, strlen(bytes), G_MAXSIZE);
    g_ptr_array_add(entry->keys, roster_fold(text));
    return text;
}

void roster_add_member(RosterEntry *entry, const char *name, const char *email, const char *sid,
                       const char *id)
{
    Student *student = g_new(Student, 1);
    student->name = add_field(entry, name);
    student->email = add_field(entry, email);
    student->sid = add_field(entry, sid);
    student->id = add_field(entry, id);
    g_ptr_array_add(entry->members, student);
}

/* A spreadsheet drops the zeros that a student number starts with. */
char *roster_fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text + (*text == '\''), -1);
    g_autofree char *composed = g_strstrip(g_utf8_normalize(valid, -1, G_NORMALIZE_NFC));
    gboolean is_number = strspn(composed, G_CSET_DIGITS) == strlen(composed);
    return g_utf8_casefold(composed + (is_number ? strspn(composed, "0") : 0), -1);
}

gboolean roster_has_member(const RosterEntry *entry, StudentField field, const char *folded)
{
    for (guint i = field; *folded && i < entry->keys->len; i += STUDENT_FIELDS) {
        if (strcmp(entry->keys->pdata[i], folded) == 0)
            return TRUE;
    }
    return FALSE;
}

static void report_unknown(const GPtrArray *roster, const char *typed, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < roster->len; i++) {
        const RosterEntry *entry = roster->pdata[i];
        for (guint member = 0; member < entry->members->len; member++)
            g_ptr_array_add(names, ((Student *)entry->members->pdata[member])->name);
    }
    g_ptr_array_add(names, NULL);
    const char *nearest = text_nearest(typed, (Words)names->pdata);
    if (nearest)
        fault(error, FAULT_STAFF, "nobody is called `%s`; did you mean `%s`?", typed, nearest);
    else
        fault(error, FAULT_STAFF,
              "nobody is called `%s`; use a `student`, `email` or `submission` from grades.csv",
              typed);
}

RosterEntry *roster_find(const GPtrArray *roster, const char *typed, GError **error)
{
    g_autofree char *folded = roster_fold(typed);
    g_autoptr(GString) ids = g_string_new("");
    RosterEntry *found = NULL;
    unsigned count = 0;
    for (guint i = 0; i < roster->len; i++) {
        RosterEntry *entry = roster->pdata[i];
        if (strcmp(entry->id, typed + (*typed == '\'')) == 0)
            return entry;
        gboolean fits = g_ascii_strcasecmp(entry->id, folded) == 0;
        for (StudentField field = 0; field < STUDENT_FIELDS; field++)
            fits |= roster_has_member(entry, field, folded);
        if (fits) {
            g_string_append_printf(ids, "%s`%s`", count++ ? ", " : "", entry->id);
            found = entry;
        }
    }
    if (count == 0)
        report_unknown(roster, typed, error);
    else if (count > 1)
        fault(error, FAULT_STAFF, "several submissions belong to `%s`; use one of %s", typed,
              ids->str);
    return count == 1 ? found : NULL;
}
