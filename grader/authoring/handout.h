/* The students' copy of a lab: the starter, with a public rubric inside it. */
#pragma once

#include "grader/lab/lab.h"

#define HANDOUT_FOLDER ".perfgrade"

/* `folder` must not exist, or be empty. */
gboolean handout_write(const Rubric *rubric, const char *folder, GError **error);

/* The top of the handout that `path` lies in, or NULL. The caller frees it. */
char *handout_find(const char *path);
