/* Finds words in code, leaving out comments and strings. It runs in a worker. */
#pragma once

#include "grader/jail/worker.h"

/* Reads its first file: Rust, or what `cc -E -dD` printed. The request has
 *   pattern    for a whole word, or for "#pragma WORD"
 *   file       the name of a Rust file; otherwise
 *   folder     where the compiler ran,
 *   root       below which the student's files lie, and
 *   staff      an object with the staff's files among those as its keys.
 * The reply has `found`, each with `file`, `line` and `word`; `macros`, a list for each word of the
 * staff's and the system's macros that lead to it; and `files`, those of the student's it met. */
WorkerTask words_task;
