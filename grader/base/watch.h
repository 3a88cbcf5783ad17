/* Notices files that were changed or removed from outside while perfgrade relied on them. */
#pragma once

#include <glib.h>

typedef GHashTable Watch;

Watch *watch_new(void);
void watch_free(Watch *watch);

/* A folder changes whenever an entry goes, so scratch files need no watching of their own. */
typedef enum { WATCH_EXISTENCE, WATCH_FOLDERS, WATCH_FILES_TOO } WatchDepth;
void watch_add(Watch *watch, const char *path, WatchDepth depth);

/* Sets the host's fault if anything has changed since it was added. */
gboolean watch_check(Watch *watch, GError **error);
