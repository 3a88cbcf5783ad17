/* A submission that is a folder. */
#pragma once

#include "grader/intake/writer.h"

gboolean folder_read(const char *folder, TreeWriter *writer, GError **error);
