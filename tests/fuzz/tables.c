/* One file as the overrides and as a gradebook. */
#include "grader/batch/gradebook.h"
#include "grader/batch/overrides.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(Descriptor) fd = memfd_create("table", 0);
    g_autofree char *file = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GPtrArray) roster = roster_new();
    RosterEntry *entry = roster_add(roster, "s1", "/s1");
    roster_add_member(entry, "ada", "", "", "101");
    entry->final = 1;
    g_autoptr(GError) error = NULL;
    g_assert_true(files_write_all(fd, data, size));
    gboolean understood = overrides_read(file, fuzz_rubric(), roster, &error);
    g_assert_true(understood != (error != NULL));
    g_autoptr(Gradebook) gradebook = gradebook_read(file, NULL, "Lab 4", roster, NULL);
    g_autoptr(GString) filled = gradebook ? gradebook_fill(gradebook, 3) : NULL;
    g_assert_true(!filled || !strstr(filled->str, "\r\n="));
    return 0;
}
