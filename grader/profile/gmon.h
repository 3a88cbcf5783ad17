/* gmon.out, as far as it tells which binary wrote it. gprof itself never checks. */
#pragma once

#include "grader/profile/symbols.h"

gboolean gmon_fits(GBytes *content, const Binary *binary);
