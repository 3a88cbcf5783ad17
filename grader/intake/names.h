/* Decides, from its name alone, what becomes of an entry of a submission. */
#pragma once

#include <glib.h>

enum { NAMES_MOST_DEPTH = 64 };

typedef enum {
    NAME_KEPT,
    NAME_EMPTY,   /* the top folder itself */
    NAME_CLUTTER, /* from the operating system, git or an earlier build */
    NAME_OUTSIDE,
    NAME_TOO_LONG,
} NameFate;

/* `*clean` is a relative UTF-8 path, or for clutter the part that makes it so; the caller frees
 * it. `real_folders` names folders that the starter has, which are never taken for build output.
 * If it is NULL, nothing is clutter. */
NameFate names_judge(const char *raw, const char *const *real_folders, char **clean);

/* The folder names below `starter` that look like build output. */
GStrv names_real_folders(const char *starter);
