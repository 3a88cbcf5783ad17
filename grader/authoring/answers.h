/* The part of `verify` that looks at each workload's answers: whether the comparison tells right
 * from wrong, whether they depend on the seed, and whether the starter gives them. */
#pragma once

#include "grader/checks/check.h"

/* What one run of a check gave, under the salt that the lab had at the time. */
typedef struct {
    Workload workload;  /* with the run's count of cores */
    GPtrArray *outputs; /* the reference's, by `compare.from`; NULL if it failed */
    GPtrArray *zeros;   /* the same with every number made 0; NULL if no number is compared */
    GBytes *streams[2]; /* the reference's stdout and stderr */
    double starter_seconds;
    gboolean starter_is_right;
    unsigned valid_under; /* a bit for each further seed under which `outputs` still passes */
} Answer;

/* The Answers of all checks that compare output. The caller owns the array. */
GPtrArray *answers_survey(Lab *lab, json_t *findings);

/* Those of one check's runs. The caller owns the array, and the survey its items. */
GPtrArray *answers_of(const GPtrArray *survey, const Check *check);

/* Whether it passes under other seeds too often to be chance. */
gboolean answer_is_reusable(const Answer *answer);

/* Whether it carries points, or a check that does needs it. */
gboolean answers_matter(const Rubric *rubric, const Check *check);

/* What makes a workload's answer depend on the seed. The caller frees it. */
char *answers_advise(const Workload *workload);
