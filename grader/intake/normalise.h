/* Undoes what editors, packers and earlier builds did to a tree. */
#pragma once

#include "grader/base/json.h"

gboolean normalise_tree(const char *tree, const GPtrArray *starter_files, json_t *notes,
                        GError **error);
