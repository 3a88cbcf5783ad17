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
    g_autoptr(json_t) roster =
        files_write(file, data, size, NULL) && g_file_test(export, G_FILE_TEST_IS_DIR)
            ? roster_read(NULL, export, staging, "/absent", NULL)
            : NULL;
    JSON_EACH (entry, roster)
        g_assert_true(g_regex_match_simple("^[\\w-]+$", json_get_text(entry, "id"), 0, 0) &&
                      json_array_size(json_object_get(entry, "members")) > 0);
    files_remove(folder);
    return 0;
}
