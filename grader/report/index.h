/* A class's page. Rows are added one at a time, so that no more than one result is in memory. */
#pragma once

#include "grader/base/json.h"
#include "grader/rubric/rubric.h"

typedef struct {
    const json_t *entry;    /* of the roster */
    const json_t *previous; /* the last run's result; may be NULL */
    const char *sources;    /* a digest of the code that the student changed, or "" */
    json_t *result;
    const char *status; /* as in grades.csv */
    char *problem;      /* why it was rejected or met an error, or "" */
    gboolean erred;
} ClassRow;

void class_row_clear(ClassRow *row);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClassRow, class_row_clear)

typedef struct ClassIndex ClassIndex;

ClassIndex *index_new(const Rubric *rubric);
void index_free(ClassIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassIndex, index_free)

void index_add(ClassIndex *index, const ClassRow *row);

/* The caller frees it. */
GString *index_page(const ClassIndex *index);
