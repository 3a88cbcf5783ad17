/* Gradescope's entry point. `root` holds source/, submission/, results/ and the metadata. */
#pragma once

#include "grader/platforms/runtime.h"

/* `run` is runtime_grade or runtime_prepare. */
gboolean gradescope_run(const char *root, gboolean (*run)(const Platform *, GError **),
                        GError **error);

/* The earlier submissions in submission_metadata.json, as Attempt. The caller owns the array. */
GArray *gradescope_attempts(const json_t *metadata);
