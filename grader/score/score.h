/* From the rubric, the evidence and the adjustments to a result. Pure: nothing here runs anything.
 */
#pragma once

#include "grader/score/evidence.h"
#include "grader/score/result.h"

/* NULL evidence means that nothing was handed in. `adjustments` may be NULL. The result needs only
 * the rubric to outlive it. */
Result *score_evidence(const Rubric *rubric, const Evidence *evidence,
                       const Adjustments *adjustments);

/* Raises the class's `bests`, by check, to the ratios in `result`. Those of a wrong program do not
 * count, nor those that are in doubt, or that a person took points from. */
void score_raise_bests(const Result *result, double *bests);

/* Scores checks one at a time, each at most once, while their evidence comes in. */
typedef struct Scorer Scorer;

/* `opened` holds the ids of the checks that count as passed whatever was measured; may be NULL. */
Scorer *scorer_new(const Rubric *rubric, const Evidence *evidence, Words opened);
void scorer_free(Scorer *scorer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scorer, scorer_free)

/* Whether a check that `check` needs has failed, was skipped or met an error. */
gboolean scorer_is_blocked(Scorer *scorer, const Check *check);

/* Whether points by hand let the checks go ahead that need this one. */
gboolean score_opens(const Check *check, const Override *override);
