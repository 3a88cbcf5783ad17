/* Holds a ratio that a submission could make up against runs of the starter and the solution. */
#pragma once

#include "grader/checks/ratio.h"
#include "grader/timing/doubt.h"

/* Runs `project` in the place of one side, for at most `seconds`, and sets that side of `probe`.
 * A reference that fails or is wrong shows nothing, and leaves it as it is. */
void scrutiny_probe(Project *project, const Comparison *comparison, Side side, double seconds,
                    Pair *probe);

/* Adds one pair to each series. */
typedef gboolean PairAdder(void *data, GError **error);

/* Adds to `evidence` the probes that the series in `all` call for. A doubt is put to further
 * probes and pairs in turn, so that a burst of noise cannot cause it. */
gboolean scrutiny_measure(const RatioRule *rule, const GArray *comparisons, const GPtrArray *all,
                          PairAdder *add_pairs, void *data, json_t *evidence, GError **error);

/* Takes away the points of a verdict that is in doubt, and says why. Returns whether it did. */
gboolean scrutiny_score(const RatioRule *rule, const json_t *evidence, Verdict *verdict);
