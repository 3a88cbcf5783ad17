/* What a binary's debug information says about how it was compiled. */
#pragma once

#include "grader/jail/worker.h"

/* File 0 is the binary, and any others are .dwo files. Reply: {"units", "split"}, the units of
 * each, and what linkage.h adds. A unit has:
 *   name, folder
 *   optimisation        gcc's level, or "some" for optimised code of clang's
 *   bytes               of its code
 *   main                whether it defines main
 *   address, undefined  whether it was compiled with that sanitizer
 * What a unit does not tell is absent. */
WorkerTask dwarf_units_task;
