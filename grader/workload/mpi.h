/* Runs a workload's program as MPI ranks, and reads what the launcher says of a failure. */
#pragma once

#include "grader/workload/run.h"

/* 0 for a workload without MPI. */
unsigned mpi_ranks(const Workload *workload);

/* The first workload with `ranks`, or NULL. */
const Workload *mpi_first_workload(const Rubric *rubric);

/* Fails, with the fix as the hint, unless this host can run ranks. */
gboolean mpi_probe(Jail *jail, GError **error);

/* Adds the words that go before the program: the launcher for the library that it names. */
gboolean mpi_add_launcher(GStrvBuilder *command, const Run *run, GError **error);

/* The words with which a student starts the ranks. The caller frees them. */
char *mpi_plain_launcher(const Run *run);

/* NAME=VALUE, to go under the workload's own `env`. */
GStrv mpi_environment(const Run *run);

/* Sets the student's fault if a rank failed or the ranks never ended; FALSE for any other end. */
gboolean mpi_explain_end(const Run *run, GError **error);
