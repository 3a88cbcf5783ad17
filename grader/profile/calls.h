/* As much of x86-64 and AArch64 as it takes to recognise a call. */
#pragma once

#include "grader/profile/symbols.h"

/* Whether the instruction that ends at `address` is a call. `*target` is set to the function that
 * it calls, or to NULL if that is not known. */
gboolean calls_precede(const Binary *binary, guint64 address, const Symbol **target);

/* Whether `from` is `to`, or jumps to it, as for a tail call or a cold part. */
gboolean calls_lead_to(const Binary *binary, const Symbol *from, const Symbol *to);
