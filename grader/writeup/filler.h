/* Text that fills a section without answering it. Each test is narrow, since a miss costs less
 * than a zero for a real answer. */
#pragma once

#include <glib.h>

/* Why `words` are no answer, or NULL. They are in lower case with single spaces between, as are the
 * template's `questions`. */
const char *filler_find(const char *words, const GPtrArray *questions);
