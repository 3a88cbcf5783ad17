/* One file as the overrides and as a gradebook. */
#include "grader/batch/gradebook.h"
#include "grader/batch/overrides.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Descriptor) fd = memfd_create("table", 0);
    g_autofree char *file = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(json_t) roster =
        json_pack("[{ss s[{ss ss}]}]", "id", "s1", "members", "name", "ada", "id", "101");
    g_autoptr(GError) error = NULL;
    g_assert_true(files_write_all(fd, data, size));
    gboolean understood = overrides_read(file, fuzz_rubric(), roster, &error);
    g_assert_true(understood != (error != NULL));
    g_autoptr(Gradebook) gradebook = gradebook_read(file, NULL, "Lab 4", roster, NULL);
    g_autoptr(GString) filled = gradebook ? gradebook_fill(gradebook) : NULL;
    g_assert_true(!filled || !strstr(filled->str, "\r\n="));
    return 0;
}
