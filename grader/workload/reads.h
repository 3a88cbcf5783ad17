/*
 * The files that a generator or checker was seen to read, each with a digest of what it held. This
 * one list decides whether a stored fact still holds, and what a copy of the lab must take along.
 */
#pragma once

#include "grader/base/json.h"

typedef struct Reads Reads;

/* Files in the folder `lab` are named relative to it, so that the list holds for a moved lab. Those
 * in `scratch` are left out. Both paths must outlive the list. */
Reads *reads_new(const char *lab, const char *scratch);
void reads_free(Reads *reads);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reads, reads_free)

/* From the log of perfgrade-trace, for a command that started at this g_get_real_time. If the
 * kernel would not tell, the whole lab counts. */
void reads_add_trace(Reads *reads, const char *log, gint64 started);

/* A file, or a folder and all that can be reached from it. */
void reads_add_tree(Reads *reads, const char *path);

/* Empties the list, and returns it in the form that is stored. The caller owns that. */
json_t *reads_take(Reads *reads);

/* Whether every file of such a list is still as it was. */
gboolean reads_hold(Reads *reads, const json_t *list);

/* The absolute paths of such a list's regular files that were read, or looked up in the lab. The
 * caller owns them. */
GPtrArray *reads_files(const Reads *reads, const json_t *list);

/* A digest of a file, or of a folder and all that can be reached from it. The caller frees it. */
char *reads_digest_tree(Reads *reads, const char *path);
