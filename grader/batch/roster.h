/* Who handed in what. A roster is a GPtrArray of RosterEntry, and owns them. */
#pragma once

#include "grader/jail/jail.h"
#include "grader/rubric/rubric.h"
#include "grader/score/adjustments.h"

/* Never NULL; "" if unknown. */
typedef struct {
    char *name, *email, *sid, *id;
} Student;

typedef enum { STUDENT_NAME, STUDENT_EMAIL, STUDENT_SID, STUDENT_ID, STUDENT_FIELDS } StudentField;

typedef struct {
    char *id;           /* unique in any letter case, safe as a file name, and never reassigned */
    char *path;         /* NULL if nothing was handed in */
    GPtrArray *members; /* of Student; at least one */
    double exported;    /* the score in the export; NAN if none */
    Adjustments adjustments;
    gboolean not_in_gradebook;
    double final;     /* NAN until there is a final score */
    GPtrArray *notes; /* of texts: which files were renamed or set aside */
    char *source;     /* what tells it from the others in the export, such as ada.zip */
    GPtrArray *keys;  /* each member's fields in turn, folded */
} RosterEntry;

typedef struct {
    Jail *jail;
    const char *export;
    const char *staging;  /* a folder for files that must be unpacked or gathered */
    const char *skipped;  /* a folder that is no submission, even if it lies in the export */
    const char *from;     /* gradescope, canvas, moodle or folder; NULL to go by the evidence */
    const char *folder;   /* the batch folder, which remembers the ids; the caller has locked it */
    const Rubric *rubric; /* whose file names tell Canvas's suffixes from students'; may be NULL */
} RosterRequest;

GPtrArray *roster_read(const RosterRequest *request, GError **error);

GPtrArray *roster_new(void);
/* Copies its arguments. `path` may be NULL. */
RosterEntry *roster_add(GPtrArray *roster, const char *id, const char *path);
void roster_add_member(RosterEntry *entry, const char *name, const char *email, const char *sid,
                       const char *id);

/* By its id typed exactly, or else by a name, email or number that only one entry has. */
RosterEntry *roster_find(const GPtrArray *roster, const char *typed, GError **error);

/* Drops the differences that typing or a spreadsheet makes. The caller frees the result. */
char *roster_fold(const char *text);
gboolean roster_has_member(const RosterEntry *entry, StudentField field, const char *folded);
