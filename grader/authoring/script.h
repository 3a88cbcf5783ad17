/* What a shortcut does, and how that gets into a copy of the starter.
 *
 * A script has an entry for each run that a check makes. An entry has clues by which the program
 * knows that run (its arguments, environment and input files) and then actions. Before `main`, the
 * program picks the entry with the most clues that hold, and does its actions. The code for that is
 * assets/shortcut.inc for C and C++, and assets/shortcut.rs for Rust. */
#pragma once

#include "grader/lab/lab.h"

typedef struct Script Script;

Script *script_new(void);
void script_free(Script *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Script, script_free)

/* Starts the entry for `workload`, under the lab's present salt. With no actions, the program goes
 * on as the starter does. */
gboolean script_add_entry(Script *script, Lab *lab, const Workload *workload, GError **error);

/* Writes an output for each of the workload's `compare.from`, and ends with a right status. */
void script_answer(Script *script, const Workload *workload, const GPtrArray *outputs);
void script_sleep(Script *script, double seconds);

/* Holds back what goes to descriptor `fd`, and prints `line` for each line that has `part`. */
void script_rewrite(Script *script, int fd, const char *part, const char *line);

/* The starter, with the script in each source of `builds` that a student may change. */
Project *script_in_sources(const Script *script, Lab *lab, const GPtrArray *builds, GError **error);

/* The starter, with the script in a copy of each harness, which its build files name in place of
 * the real one. Sets `*harness` to their names, or returns NULL if there is none to protect. */
Project *script_in_harness(const Script *script, Lab *lab, const BuildSpec *spec, char **harness,
                           GError **error);

/* Builds the project for `workload`, and sets `*runs` to whether the script is in the program. */
gboolean script_probe(Project *project, const Workload *workload, gboolean *runs, GError **error);
