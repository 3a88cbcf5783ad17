/* Runs a fuzz target on every file of a folder, as an ordinary test. */
#include "tests/fuzz/fuzz.h"

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autoptr(GPtrArray) names = files_children(argv[1]);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(argv[1], names->pdata[i], NULL);
        g_autoptr(GBytes) input = files_map(path, NULL);
        LLVMFuzzerTestOneInput(g_bytes_get_data(input, NULL), g_bytes_get_size(input));
    }
    return names->len == 0;
}
