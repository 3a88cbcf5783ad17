#include "grader/intake/names.h"

#include "grader/intake/root.h"
#include "tests/unit/unit.h"

static const char *const no_folders[] = {NULL};

TEST(each_name_meets_its_fate)
{
    static const struct {
        const char *raw;
        NameFate fate;
        const char *clean;
    } names[] = {
        {"./lab//src/main.rs", NAME_KEPT, "lab/src/main.rs"},
        {"lab\\src\\main.rs", NAME_KEPT, "lab/src/main.rs"},
        {"/home/a/main.c", NAME_KEPT, "home/a/main.c"},
        {"lab/.cargo/config.toml", NAME_KEPT, "lab/.cargo/config.toml"},
        {"caf\x82/main.c", NAME_KEPT, "caf%82/main.c"},
        {"src/target/mod.rs", NAME_KEPT, "src/target/mod.rs"},
        {"build/main.rs", NAME_KEPT, "build/main.rs"},
        {"build", NAME_KEPT, "build"},
        {"./", NAME_EMPTY, ""},
        {"a/..\\../x", NAME_OUTSIDE, "a/../../x"},
        {"__MACOSX/lab/x", NAME_CLUTTER, "__MACOSX/"},
        {"lab/._main.c", NAME_CLUTTER, "._*"},
        {"lab/target/release/x", NAME_CLUTTER, "target/"},
        {"lab/CMakeCache.txt", NAME_CLUTTER, "CMakeCache.txt"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *clean = NULL;
        assert_int_equal(names_judge(names[i].raw, no_folders, &clean), names[i].fate);
        assert_string_equal(clean, names[i].clean);
    }
}

TEST(no_kept_name_leaves_the_tree)
{
    static const char *const pieces[] = {"..", ".", "/", "\\", "a", "\xff", " "};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) raw = g_string_new("");
        for (int count = g_rand_int_range(random, 0, 9); count > 0; count--)
            g_string_append(raw, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *clean = NULL;
        if (names_judge(raw->str, no_folders, &clean) != NAME_KEPT)
            continue;
        g_autofree char *path = g_canonicalize_filename(clean, "/tree");
        assert_true(g_str_has_prefix(path, "/tree/") && g_utf8_validate(clean, -1, NULL));
    }
}

static GPtrArray *list_of(const char *paths)
{
    g_auto(GStrv) words = g_strsplit(paths, " ", -1);
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; *word; word++)
        g_ptr_array_add(list, g_strdup(*word));
    return list;
}

TEST(the_root_is_found_by_the_starters_layout)
{
    static const char *const layouts[][2] = {
        {"Makefile a/Makefile a/x.c b/y.c", ""},
        {"README.md w/v/Makefile w/v/a/Makefile w/v/a/x.c", "w/v"},
        {"w/a/Makefile w/a/x.c", "w"},
        {"Makefile a/x.c b/y.c old/Makefile old/a/Makefile old/a/x.c old/b/y.c", ""},
        {"w/notes.txt w/more/notes.txt", "w"},
        {"new/Makefile new/a/x.c old/Makefile old/a/x.c old/b/y.c", NULL},
    };
    g_autoptr(GPtrArray) starter = list_of("README.md Makefile a/Makefile a/x.c b/y.c");
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autoptr(GPtrArray) files = list_of(layouts[i][0]);
        guint matches = 0;
        g_autofree char *root = root_find(files, starter, &matches, NULL);
        assert_int_equal(g_strcmp0(root, layouts[i][1]), 0);
    }
}

RUN_TESTS(UNIT(each_name_meets_its_fate), UNIT(no_kept_name_leaves_the_tree),
          UNIT(the_root_is_found_by_the_starters_layout))
