/* The part of the host that confined code sees. jail.h declares how to change it. */
#pragma once

#include <glib.h>

GPtrArray *view_system_folders(void);

/* The caller's PATH, less what confined code cannot reach. */
char *view_search_path(void);
