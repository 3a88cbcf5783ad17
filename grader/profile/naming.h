/* Gives names to a profile's addresses. A wrong name is worse than none. */
#pragma once

#include "grader/profile/model.h"
#include "grader/profile/symbols.h"

/* Whether `binary` has the code that ran as `library`: by its build id, or else because every
 * caller's address follows a call, and each direct call leads to the function sampled below it. */
gboolean naming_fits(const Profile *profile, int library, const Binary *binary);

/* Names the unnamed nodes of `library` from a sorted array of Symbol. */
void naming_apply(Profile *profile, int library, const GArray *symbols);

/* Applies the .syms.json file that `samply --unstable-presymbolicate` writes. */
void naming_apply_sidecar(Profile *profile, const char *path);

/* Whether most of `library`'s nodes have names. */
gboolean naming_is_done(const Profile *profile, int library);

/* Whether the profile names a function of the binary's, other than those that every program has. */
gboolean naming_shares_function(const Profile *profile, const Binary *binary);

/* `sum` for `void ns::sum<int>(int *) [clone .isra.0]`. The caller frees it. */
char *naming_short(const char *function);
