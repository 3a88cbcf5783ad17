/* Readers for the parts of a rubric, and for names that refer to them. */
#pragma once

#include "grader/rubric/rubric.h"

// clang-format off
#define RUN_LIMITS \
    {.seconds = 30, .memory = 2ULL << 30, .processes = 1024, \
     .disk = 1ULL << 30, .output = 256 << 20, .stack = 8 << 20}
// clang-format on

extern const BuildSpec build_spec_defaults;

FieldReader read_builds;       /* GPtrArray * of BuildSpec */
FieldReader read_workloads;    /* GPtrArray * of Workload */
FieldReader read_checks;       /* GPtrArray * of Check */
FieldReader read_output_rules; /* OutputRules */
FieldReader read_limits;       /* Limits, over the defaults that it holds */

FieldReader read_rust_version; /* const char * */
FieldReader read_packages;     /* Words */
FieldReader read_target;       /* Target */
FieldReader read_late_policy;  /* LatePolicy */
FieldReader read_rate_limit;   /* RateLimit */

GPtrArray *sections_new_list(Rubric *rubric);

/* These also list what they find in the check that is being read. */
FieldReader read_build_name;     /* const BuildSpec * */
FieldReader read_workload_name;  /* const Workload * */
FieldReader read_workload_names; /* const Workload **, NULL-terminated and not empty */

/* Finds the entry that `node` names, among structs whose first member is their name. */
gboolean read_reference(const Node *node, const GPtrArray *entries, const char *what, void *target,
                        GError **error);

FieldReader read_timed;        /* Timed */
FieldReader read_element_type; /* const char * */
FieldReader read_shape;        /* Shape */
gboolean check_element_rules(const Node *node, const OutputRules *rules, GError **error);

/* Refuses a region that a program could do its work outside of. */
gboolean check_region(const Workload *workload, GError **error);
