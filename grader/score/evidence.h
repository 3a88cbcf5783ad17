/* What was measured of one submission. This is all that is stored, or sent between machines. */
#pragma once

#include "grader/base/json.h"

/* The id under which opening the submission is recorded. No check has it. */
#define EVIDENCE_OPENING ""

/* The outcome of one check's measurement: `data` or `fault`, and never both. */
typedef struct {
    char *check; /* its id and its kind's key, when it was measured */
    char *kind;
    json_t *data; /* only the kind's own file reads this */
    GError *fault;
    json_t *notes;   /* an array of texts */
    json_t *machine; /* {"host", "sandbox"}, as a result has them; may be NULL */
    char *key;       /* a digest of what it depends on; NULL until it is stored */
    char *reads;     /* the store's key for what its checkers read; NULL if they read nothing */
} Fact;

/* Facts are shared by count. This takes over `data`, or else copies `fault`. */
Fact *fact_new(const char *check, const char *kind, json_t *data, const GError *fault);
Fact *fact_ref(Fact *fact);
void fact_unref(Fact *fact);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fact, fact_unref)

/* Whether it is there, and is no fault of the host's or the staff's. Only such a fact is a grade.
 */
gboolean fact_is_sound(const Fact *fact);

json_t *fact_to_json(const Fact *fact);
Fact *fact_from_json(const json_t *object); /* NULL if it is damaged */

typedef struct {
    GHashTable *facts;    /* by the check's id */
    GHashTable *outdated; /* likewise, the last sound facts whose dependencies have changed */
    GStrv only;           /* the ids of the checks to report; NULL for all */
} Evidence;

Evidence *evidence_new(void);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

Fact *evidence_get(const Evidence *evidence, const char *id);
void evidence_set(Evidence *evidence, const char *id, Fact *fact); /* takes it over */

/* The facts by id. Reading adds those that the evidence does not have as they are. */
json_t *evidence_to_json(const Evidence *evidence);
void evidence_read_json(Evidence *evidence, const json_t *object);
