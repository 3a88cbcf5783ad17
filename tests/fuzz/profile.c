/* Every reader, since the content chooses among them; then naming, against this very program. */
#include "grader/profile/formats.h"
#include "grader/profile/gmon.h"
#include "grader/profile/naming.h"
#include "grader/profile/program.h"
#include "grader/profile/summary.h"
#include "grader/report/html.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Binary *binary;
    binary = binary ? binary : symbols_open("/proc/self/exe");
    g_autoptr(GBytes) content = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) profile = formats_read(content, &error);
    gmon_fits(content, binary);
    g_assert_true((profile != NULL) != (error != NULL));
    if (!profile)
        return 0;
    int library = program_guess(profile);
    if (library != PROFILE_NO_LIBRARY && program_select(profile, library) &&
        !naming_fits(profile, library, binary))
        naming_apply(profile, library, symbols_all(binary));
    g_autoptr(json_t) summary = summary_of(profile, 20);
    g_autoptr(GString) page = g_string_new("");
    g_assert_nonnull(summary);
    html_profile(page, summary);
    g_assert_true(g_utf8_validate(page->str, -1, NULL) && !strstr(page->str, "<script"));
    return 0;
}
