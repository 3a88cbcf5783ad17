/* One reader per format, chosen by content. Only the worker calls these. */
#pragma once

#include "grader/profile/model.h"

typedef struct {
    const char *kind;
    const char *signature; /* a pattern that the start of such a file matches */
    /* The content is valid UTF-8. It ends with a NUL, which its size does not count. */
    gboolean (*read)(Profile *profile, GBytes *content, GError **error);
} ProfileFormat;

/* The `kind` of each format, for a rubric to choose from. The caller frees the array. */
GStrv formats_kinds(void);

/* A fault's message reads on from the file's name: "is empty". */
Profile *formats_read(GBytes *content, GError **error);
