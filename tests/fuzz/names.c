#include "grader/intake/names.h"

#include "grader/intake/root.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) names = g_strsplit(text ? text : "", "\n", 40);
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) starter = g_ptr_array_new();
    g_ptr_array_add(starter, "src/main.c");
    for (char **name = names; *name; name++) {
        g_autofree char *clean = NULL;
        if (names_judge(*name, (const char *const[]){NULL}, &clean) != NAME_KEPT)
            continue;
        g_autofree char *path = g_canonicalize_filename(clean, "/tree");
        g_assert_true(g_str_has_prefix(path, "/tree/") && g_utf8_validate(clean, -1, NULL));
        g_ptr_array_add(kept, g_steal_pointer(&clean));
    }
    guint matches = 0;
    g_free(root_find(kept, starter, &matches, NULL));
    return 0;
}
