#include "sandbox/tree.h"

#include "grader/base/files.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <unistd.h>

static TreeStep enter(int parent G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                      const struct stat *info G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return TREE_ENTER;
}

TEST(removal_survives_depth_modes_and_fifos_and_follows_no_link)
{
    g_autofree char *outside = g_dir_make_tmp(NULL, NULL);
    g_autofree char *kept = g_build_filename(outside, "kept", NULL);
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    assert_true(g_file_set_contents(kept, "", 0, NULL));
    int folder = open(root, O_RDONLY);
    assert_int_equal(symlinkat(outside, folder, "link") | mkfifoat(folder, "fifo", 0600), 0);
    assert_int_equal(mkdirat(folder, "closed", 0) | mkdirat(folder, "lifted-0", 0700), 0);
    for (int depth = 0; depth < 3000; depth++) {
        g_auto(Descriptor) parent = folder;
        assert_int_equal(mkdirat(parent, "deeper", 0700), 0);
        folder = openat(parent, "deeper", O_RDONLY);
    }
    close(folder);

    assert_false(files_is_beneath(root, "link/kept") || files_is_beneath(root, "fifo"));
    assert_false(tree_walk(AT_FDCWD, root, enter, NULL));
    assert_true(tree_remove(AT_FDCWD, root));
    assert_false(g_file_test(root, G_FILE_TEST_EXISTS));
    assert_true(files_is_beneath(outside, "kept"));
    files_remove(outside);
}

RUN_TESTS(UNIT(removal_survives_depth_modes_and_fifos_and_follows_no_link))
