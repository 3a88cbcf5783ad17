/* Where a git repository keeps its references and objects, and which of those places are its own.
 */
#pragma once

#include "grader/jail/jail.h"

typedef struct {
    char *own;    /* the folder with its HEAD; NULL if it is no repository */
    char *common; /* the one with its objects and branches: `own`, unless it is a worktree */
    /* A student can hand in a bare repository, but git and perfgrade never unpack a `.git`. */
    gboolean is_bare;
} Clone;

gboolean clone_is_bare(const char *path);

Clone clone_find(const char *path);
void clone_clear(Clone *clone);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Clone, clone_clear)

/* Whether a line of its settings matches `pattern`. */
gboolean clone_has_setting(const Clone *clone, const char *pattern);

/* Its folder of objects, and then those that it may borrow from. Sets `*is_whole` to whether that
 * is all that it names. */
GPtrArray *clone_object_folders(const Clone *clone, const Jail *jail, const char *path,
                                gboolean *is_whole);
