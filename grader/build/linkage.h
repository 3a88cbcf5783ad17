/* What a binary's symbol tables say about how it was put together. */
#pragma once

#include "grader/base/json.h"

/* Adds to `reply`:
 *   bare     a unit for each source file, to stand for those with no debug information
 *   hooks    the functions that it defines or calls to control a sanitizer
 *   dynamic  whether it is an ELF program that loads shared libraries
 * `described_bytes` is how much code the units cover. */
void linkage_describe(const char *path, double described_bytes, json_t *reply);
