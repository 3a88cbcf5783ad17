/* A profile as the few figures that people read. */
#pragma once

#include "grader/base/json.h"
#include "grader/profile/model.h"

/* {"kind", "samples", "events", "functions": [{"name", "self", "total", "calls"}], "flame":
 * [[depth, label, share]]}. The flame graph's boxes come each before those on top of it. */
json_t *summary_of(const Profile *profile, size_t most_functions);
