/* Canvas and Moodle, which say who handed a file in by its name. */
#include "grader/batch/roster.h"

typedef struct {
    const char *pattern; /* with the groups name, id and file; and for Canvas, upload */
    gboolean renames_copies;
} Naming;

/* Canvas adds -1, -2 before the last dot of a name that it has seen. */
static char *original_name(const Naming *naming, const char *file)
{
    g_autoptr(GRegex) copy = g_regex_new("(?<=.)-\\d{1,2}(?=\\.[^.]*$|$)", G_REGEX_RAW, 0, NULL);
    return naming->renames_copies ? g_regex_replace_literal(copy, file, -1, 0, "", 0, NULL)
                                  : g_strdup(file);
}

static void stage(const ExportFolder *export, const Naming *naming, const char *name,
                  const GMatchInfo *match, GHashTable *uploads)
{
    g_autofree char *student = g_match_info_fetch_named(match, "name");
    g_autofree char *number = g_match_info_fetch_named(match, "id");
    g_autofree char *upload = g_match_info_fetch_named(match, "upload");
    g_autofree char *file = g_match_info_fetch_named(match, "file");
    g_autofree char *folder = g_build_filename(export->staging, "students", number, NULL);
    g_autofree char *id = g_strconcat(student, "_", number, NULL);
    if (!g_file_test(folder, G_FILE_TEST_EXISTS) && g_mkdir_with_parents(folder, 0755) == 0)
        roster_add(export->roster, id, folder,
                   json_pack("[{so ss}]", "name", json_text(student), "id", number));

    g_autofree char *source = g_build_filename(export->folder, name, NULL);
    g_autofree char *original = original_name(naming, file ? file : "");
    g_autofree char *target =
        g_build_filename(folder, strspn(original, ".") < strlen(original) ? original : NULL, NULL);
    const char *kept = g_hash_table_lookup(uploads, target);
    if (*export->error || g_file_test(source, G_FILE_TEST_IS_SYMLINK) ||
        (kept && upload && strverscmp(kept, upload) > 0))
        return;
    if (g_file_test(source, G_FILE_TEST_IS_DIR))
        files_copy_tree(source, target, FILES_COPY, export->error);
    else if (strcmp(target, folder) != 0)
        files_copy(source, target, export->error);
    g_hash_table_insert(uploads, g_steal_pointer(&target), g_steal_pointer(&upload));
}

static gboolean read_named(const ExportFolder *export, const Naming *naming)
{
    g_autoptr(GRegex) pattern = g_regex_new(naming->pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    guint fitting = 0;
    for (guint i = 0; i < export->names->len; i++)
        fitting += g_regex_match(pattern, export->names->pdata[i], 0, NULL) ? 1 : 0;
    if (2 * fitting <= export->names->len)
        return FALSE;
    g_autoptr(GHashTable) uploads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < export->names->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(pattern, export->names->pdata[i], 0, &match))
            stage(export, naming, export->names->pdata[i], match, uploads);
        else
            roster_add_plain(export, export->names->pdata[i]);
    }
    return TRUE;
}

gboolean roster_read_canvas(const ExportFolder *export)
{
    return read_named(
        export,
        &(Naming){"^(?<name>.+?)(?:_LATE|_late)?_(?<id>\\d{1,20})_(?<upload>\\d+)_(?<file>.+)$",
                  TRUE});
}

gboolean roster_read_moodle(const ExportFolder *export)
{
    return read_named(
        export,
        &(Naming){"^(?<name>.+?)_(?<id>\\d{1,20})_assignsubmission_[a-z]+_?(?<file>.*)$", FALSE});
}
