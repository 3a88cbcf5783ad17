/* macOS and Windows find a header in any letter case, and Windows also after a backslash. */
#pragma once

#include <glib.h>

/* Spells each #include in `tree` as its file is named, except in the files that are as `starter`
 * has them. Returns whether any changed. */
gboolean includes_respell(const char *tree, const char *starter);
