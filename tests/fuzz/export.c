/* Gradescope's metadata, and the first line as the name of a file from Canvas or Moodle. */
#include "grader/batch/roster.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *folder = g_dir_make_tmp("perfgrade-fuzz-XXXXXX", NULL);
    g_autofree char *export = g_build_filename(folder, "export", NULL);
    g_autofree char *staging = g_build_filename(folder, "staging", NULL);
    g_autofree char *name = g_strndup(size ? (const char *)data : "", MIN(size, 200));
    gboolean is_metadata = strchr(name, '\n') != NULL;
    g_autofree char *file = g_build_filename(
        export, is_metadata ? "submission_metadata.yml" : g_strdelimit(name, "/", '_'), NULL);
    RosterRequest request = {
        .export = export, .staging = staging, .skipped = "/absent", .folder = folder};
    g_autoptr(GPtrArray) roster =
        files_write(file, data, size, NULL) && g_file_test(export, G_FILE_TEST_IS_DIR)
            ? roster_read(&request, NULL)
            : NULL;
    for (guint i = 0; roster && i < roster->len; i++) {
        const RosterEntry *entry = roster->pdata[i];
        g_assert_true(*entry->id && !strpbrk(entry->id, "/. \n\"<") &&
                      g_utf8_validate(entry->id, -1, NULL) && entry->members->len > 0);
    }
    files_remove(folder);
    return 0;
}
