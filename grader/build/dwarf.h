/* What a binary's debug information says about how it was compiled. */
#pragma once

#include "grader/jail/worker.h"

/* File 0 is the binary, and any others are .dwo files. Reply: {"units", "split"}, the units of
 * each, as [{"name", "folder", "optimisation"}]. The last is gcc's level, "some" for optimised
 * code of clang's, and absent if the unit does not tell. */
WorkerTask dwarf_units_task;
