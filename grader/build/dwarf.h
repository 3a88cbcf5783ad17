/* What a binary's debug information says about how it was compiled. */
#pragma once

#include "grader/jail/worker.h"

/* Reads file 0. Reply: {"units": [{"name", "folder", "optimisation"}]}, where the last is gcc's
 * level, "some" for optimised code of clang's, and absent if the unit does not tell. */
WorkerTask dwarf_units_task;
