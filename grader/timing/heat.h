/*
 * A heat is one run of a reference, with a run of one or more submissions just before or after it.
 * Each of them gets a pair out of it. A class shares heats, since the reference is the slow side.
 */
#pragma once

#include <glib.h>
#include <sched.h>

typedef enum { SIDE_REFERENCE, SIDE_SUBMISSION } Side;

/* The shortest turn, and so half of the longest run that is never paused. */
#define HEAT_TURN_SECONDS 0.15

/* What a submission asks of its next pair. */
typedef struct {
    const void *reference; /* entries with the same may share a heat; NULL shares none */
    Side leader;
    unsigned cores[2];  /* by side */
    double seconds[2];  /* expected, by side; 0 before the first pair */
    guint64 peak_bytes; /* of both sides together */
    int turns;          /* 1 to run without a pause */
    double enough;      /* the ratio past which nothing changes; may be infinite */
    double patience;    /* seconds that it may wait for idle cores */
    gboolean is_clear;  /* its score can bear noise, so it need not run near the reference */
} Entry;

typedef struct {
    Side side;
    cpu_set_t cpus;
    double until;     /* in the run's own seconds */
    gboolean is_last; /* a run that has not ended by then is stopped */
} Turn;

typedef enum { LEG_OPEN, LEG_ENDED, LEG_STOPPED, LEG_FAILED } LegState;

/* How one run stands. */
typedef struct {
    LegState state;
    double cost;
    double wall_seconds; /* of its turns, with setting up and judging */
    guint64 peak_bytes;
    gboolean waits; /* a sleep would pass for free during a pause */
    gboolean ran_out_of_turn;
} Leg;

typedef struct {
    Leg legs[2];     /* by side */
    gboolean counts; /* they make a pair */
    int turns;
    int shared_by;
    gboolean apart;   /* it ran before or after all that were near the reference */
    gboolean crowded; /* it needed several cores, and they were not idle */
    double waited;
} Outcome;

typedef struct Entrant Entrant;
struct Entrant {
    Entry entry;
    Leg (*take_turn)(Entrant *entrant, const Turn *turn);
    Outcome outcome;
};

/* Moves the first, and those that can share a heat with it, to the front, and returns how many they
 * are. The rest keep their order. Pure. */
size_t heat_choose(Entrant **waiting, size_t count, guint64 free_memory);

/* Sets each one's outcome. The first runs the reference for all, and is always near it. */
void heat_run(Entrant *const *entrants, size_t count);
