/* Measures two programs side by side. A pair is {"reference": x, "submission": y}, with
 * "stopped": true if the reference was not waited out. */
#pragma once

#include "grader/base/json.h"
#include "grader/timing/statistics.h"

#include <sched.h>

typedef enum { SIDE_REFERENCE, SIDE_SUBMISSION } Side;

typedef struct {
    double cost; /* lower is better */
    gboolean stopped;
} Reading;

typedef struct Contest Contest;
struct Contest {
    /* Runs one side once on `cpus`, and may stop it when it has cost `stop_at`. */
    gboolean (*run)(const Contest *contest, Side side, const cpu_set_t *cpus, double stop_at,
                    Reading *reading, GError **error);
    void *data;
    unsigned cores[2]; /* by side */
    double enough; /* the ratio past which nothing changes; infinite to wait for the reference */
};

/* Measures one more pair, and appends it to `pairs`. */
gboolean pairs_add(const Contest *contest, json_t *pairs, GError **error);

Estimate pairs_estimate(const json_t *pairs, double alpha);

/* {"speedup", "low", "high", "pairs", "settled", "at_least"}, under another first key if asked. */
json_t *pairs_describe(Estimate estimate, const char *key, gboolean settled);

/* "95% interval 3.11 to 3.18, 7 pairs". The caller frees it. */
char *pairs_certainty(Estimate estimate, gboolean settled);
