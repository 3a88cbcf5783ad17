/* Fills in {seed} and its like. */
#pragma once

#include "grader/rubric/rubric.h"

/* `more` alternates placeholders and their values, and may be NULL. The caller frees the result. */
GStrv placeholders_fill(Words words, const Workload *workload, guint32 seed, Words more);

/* 31 bits of an HMAC of the salt and the workload's name. */
guint32 placeholders_seed(const char *secret, const char *salt, const char *workload);

gboolean placeholders_use_seed(Words words);
