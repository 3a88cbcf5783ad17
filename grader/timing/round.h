/*
 * A round is one run of a reference, with a run of one or more submissions just before or after it.
 * Each of them gets a pair out of it. A class shares rounds, since the reference is the slow side.
 */
#pragma once

#include "grader/timing/series.h"

#include <sched.h>

/* The shortest turn, and so half of the longest run that is never paused. */
#define TURN_SECONDS 0.15

/* What a submission asks of its next pair. */
typedef struct {
    const void *reference; /* requests with the same may share a round; NULL shares none */
    Side first;
    unsigned cores[2];  /* by side */
    double seconds[2];  /* expected, by side; 0 before the first pair */
    guint64 peak_bytes; /* of both sides together */
    int turns;          /* 1 to run without a pause */
    double enough;      /* the ratio past which nothing changes; may be infinite */
    double fixed_cost;  /* of a target, for which nothing is run; 0 for none */
    double patience;    /* seconds that it may wait for idle cores */
    gboolean is_clear;  /* its score can bear noise, so it need not run near the reference */
} PairRequest;

typedef struct {
    Side side;
    cpu_set_t cpus;
    double until;     /* in the run's own seconds */
    gboolean is_last; /* a run that has not ended by then is stopped */
} Turn;

typedef enum { RUN_OPEN, RUN_ENDED, RUN_STOPPED, RUN_FAILED } RunStatus;

typedef struct {
    RunStatus status;
    double cost;
    Usage usage;
    double wall_seconds; /* of its turns, with setting up and judging */
    guint64 peak_bytes;
    gboolean waits; /* a sleep would pass for free during a pause */
    gboolean ran_out_of_turn;
} RunState;

typedef struct {
    Pair pair;
    RunState runs[2]; /* by side */
    gboolean counts;  /* if not, the pair failed or must be measured again */
    double waited;
} PairOutcome;

typedef struct PendingPair PendingPair;
struct PendingPair {
    PairRequest request;
    RunState (*take_turn)(PendingPair *pending, const Turn *turn);
    PairOutcome outcome;
};

/* Moves the first, and those that can share a round with it, to the front, and returns how many
 * they are. The rest keep their order. Pure. */
size_t round_choose(PendingPair **waiting, size_t count, guint64 free_memory);

/* Sets each one's outcome. The first runs the reference for all, and is always near it. */
void round_run(PendingPair *const *pairs, size_t count);
