/* Brings perfgrade.h and perfgrade.rs to where builds and students need them. */
#pragma once

#include "grader/jail/jail.h"

/* Adds the header's folder to the compilers' search paths in a list of NAME=VALUE. */
gboolean region_library_offer_header(const Jail *jail, GStrv *settings, GError **error);

/* In `copy`, puts each of the two beside the files of `starter` that use it, unless it is there.
 * A build needs only the module. */
gboolean region_library_add_module(const char *starter, const char *copy, GError **error);
gboolean region_library_add_header(const char *starter, const char *copy, GError **error);
