#include "grader/batch/roster.h"

#include "grader/base/fault.h"
#include "grader/intake/intake.h"

enum { LONGEST_ID = 80, MOST_WRAPPERS = 3 };

json_t *roster_add(json_t *roster, const char *id, const char *path, json_t *members)
{
    json_t *entry = json_pack("{so so* so}", "id", json_text(id), "path",
                              path ? json_from_path(path) : NULL, "members", members);
    json_array_append_new(roster, entry);
    return entry;
}

void roster_add_plain(const ExportFolder *export, const char *name)
{
    g_autofree char *path = g_build_filename(export->folder, name, NULL);
    g_autoptr(GRegex) ending =
        g_regex_new("(?<=.)(\\.tar)?\\.(crate|zip|tar|tgz|gz|bz2|xz|zst|7z|git)$",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autofree char *student = g_regex_replace_literal(ending, name, -1, 0, "", 0, NULL);
    roster_add(export->roster, student, path, json_pack("[{so}]", "name", json_text(student)));
}

/* A spreadsheet drops the zeros that a student number starts with. */
char *roster_fold(const char *key)
{
    g_autofree char *composed = g_utf8_normalize(key + (*key == '\''), -1, G_NORMALIZE_NFC);
    char *folded = g_strstrip(g_utf8_casefold(composed ? composed : "", -1));
    if (strspn(folded, G_CSET_DIGITS) == strlen(folded))
        memmove(folded, folded + strspn(folded, "0"), strlen(folded + strspn(folded, "0")) + 1);
    return folded;
}

static void index_under(GHashTable *index, const char *key, json_t *entry)
{
    char *folded = roster_fold(key);
    json_t *entries = *folded ? json_incref(g_hash_table_lookup(index, folded)) : NULL;
    entries = entries ? entries : json_array();
    if (*folded && json_array_get(entries, json_array_size(entries) - 1) != entry)
        json_array_append(entries, entry);
    g_hash_table_replace(index, folded, entries);
}

static void release(gpointer entries)
{
    json_decref(entries);
}

GHashTable *roster_index(const json_t *roster)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release);
    JSON_EACH (entry, roster) {
        index_under(index, json_get_text(entry, "id"), entry);
        JSON_EACH (member, json_object_get(entry, "members")) {
            for (const char *const *field =
                     (const char *const[]){"name", "email", "sid", "id", NULL};
                 *field; field++)
                index_under(index, json_get_text(member, *field), entry);
        }
    }
    g_hash_table_remove(index, "");
    return index;
}

static void make_ids_safe(json_t *roster)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    JSON_EACH (entry, roster) {
        g_autofree char *ascii = g_str_to_ascii(json_get_text(entry, "id"), "C");
        g_strcanon(ascii, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '_');
        char *id = g_strndup(ascii, LONGEST_ID);
        for (unsigned copy = 2; !*id || !g_hash_table_add(taken, g_ascii_strdown(id, -1)); copy++) {
            g_free(id);
            id = g_strdup_printf("%.*s-%u", LONGEST_ID, ascii, copy);
        }
        json_object_set_new(entry, "id", json_string(id));
        g_free(id);
    }
}

static GPtrArray *entries_of(const char *folder, const char *skipped)
{
    GPtrArray *names = files_children(folder);
    for (guint i = names->len; i-- > 0;) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name == '.' || strcmp(name, "__MACOSX") == 0 || strcmp(name, "Thumbs.db") == 0 ||
            files_relative_to(path, skipped))
            g_ptr_array_remove_index(names, i);
    }
    return names;
}

/* Only a lone folder that holds a known export is a wrapper, not a lone student. */
static gboolean read_known(const char *folder, const char *staging, const char *skipped,
                           json_t *roster, int wrappers, GError **error)
{
    static ExportReader *const readers[] = {roster_read_gradescope, roster_read_moodle,
                                            roster_read_canvas};
    g_autoptr(GPtrArray) names = entries_of(folder, skipped);
    ExportFolder export = {folder, names, staging, roster, error};
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (readers[i](&export))
            return TRUE;
    }
    g_autofree char *only =
        names->len == 1 ? g_build_filename(folder, names->pdata[0], NULL) : NULL;
    return only && wrappers < MOST_WRAPPERS &&
           read_known(only, staging, skipped, roster, wrappers + 1, error);
}

/* Zipping a folder wraps it in its own name. */
static void read_plain(const char *folder, gboolean was_zipped, const char *skipped, json_t *roster)
{
    g_autoptr(GPtrArray) names = entries_of(folder, skipped);
    g_autofree char *only =
        was_zipped && names->len == 1 ? g_build_filename(folder, names->pdata[0], NULL) : NULL;
    if (only && g_file_test(only, G_FILE_TEST_IS_DIR)) {
        read_plain(only, FALSE, skipped, roster);
        return;
    }
    for (guint i = 0; i < names->len; i++)
        roster_add_plain(&(ExportFolder){.folder = folder, .roster = roster}, names->pdata[i]);
}

json_t *roster_read(Jail *jail, const char *export, const char *staging, const char *skipped,
                    GError **error)
{
    gboolean zipped = !g_file_test(export, G_FILE_TEST_IS_DIR);
    g_autofree char *folder =
        zipped ? g_build_filename(staging, "export", NULL) : files_real_path(export);
    g_autoptr(json_t) roster = json_array();
    g_autoptr(GError) failure = NULL;
    files_remove(staging);
    if (zipped && !intake_bulk(jail, export, folder, &failure) &&
        fault_kind(failure) == FAULT_STUDENT)
        failure->code = FAULT_STAFF;
    if (!failure && !read_known(folder, staging, skipped, roster, 0, &failure))
        read_plain(folder, zipped, skipped, roster);
    if (!failure && json_array_size(roster) == 0)
        fault(&failure, FAULT_STAFF, "%s holds no submissions", export);
    if (failure) {
        fault_repeat(error, failure);
        return NULL;
    }
    make_ids_safe(roster);
    return g_steal_pointer(&roster);
}
