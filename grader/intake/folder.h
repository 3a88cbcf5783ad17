/* A submission that is a folder. */
#pragma once

#include "grader/intake/writer.h"

gboolean folder_read(const char *folder, TreeWriter *writer, GError **error);

/* Passes on one entry, by its path below `folder`. */
gboolean folder_read_entry(const char *folder, const char *relative, TreeWriter *writer,
                           GError **error);
