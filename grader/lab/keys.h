/* Digests of all that a stored thing depends on. The caller frees each. */
#pragma once

#include "grader/lab/lab.h"

/* Of the files that its builds may read. The project owns it. */
const char *key_of_sources(Project *project);

char *key_of_build(Project *project, const BuildSpec *spec);
char *key_of_expected(Lab *lab, const Workload *workload, const Inputs *inputs);

/* What a check's facts depend on in the lab, for any one submission. `runs` holds each Workload
 * that it runs. What its checkers read is not known beforehand, and is listed in each fact. */
char *key_of_check(Lab *lab, const Check *check, const GArray *runs);

/* The starter as a whole, by which submissions are opened. The lab owns it. */
const char *key_of_starter(Lab *lab);

/* The compilers and other tools of this host that a check uses. */
char *key_of_tools(Lab *lab, const Check *check);

/* This host as a place to run programs: its CPU, the limits that they inherit, and if asked,
 * its usual C and Rust tools. */
char *key_of_machine(Jail *jail, gboolean with_tools);

/* The size and time of a program on confined code's PATH, after its real path; NULL if none. */
char *key_of_program(const Jail *jail, const char *name);

/* A check's kind and settings, less those that only bear on scoring. The caller owns them. */
json_t *key_measured_settings(const Check *check);
