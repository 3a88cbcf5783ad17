/* Writes a submission's entries as a tree of folders and regular files, within the limits. */
#pragma once

#include "grader/base/json.h"

enum { INTAKE_MOST_BYTES = 256 << 20, INTAKE_MOST_ENTRIES = 20000 };

/* A class's export, or a whole lab, may be this many times as large as one submission. */
enum { INTAKE_BULK_FACTOR = 100 };

typedef struct TreeWriter TreeWriter;

/* Notes for the student are appended to `notes`. All three must outlive the writer. */
TreeWriter *writer_new(const char *root, const char *const *real_folders, json_t *notes);
void writer_allow_bulk(TreeWriter *writer);
void writer_free(TreeWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TreeWriter, writer_free)

/* Sets `*path` to where the entry goes, relative to the root, or to NULL if it is left out.
 * A folder's name ends with a slash. The caller frees the path. */
gboolean writer_admit(TreeWriter *writer, const char *name, guint64 size, char **path,
                      GError **error);

/* These take a path from writer_admit. Blocks go to the file that was opened last. */
gboolean writer_open_file(TreeWriter *writer, const char *path, gboolean executable,
                          GError **error);
gboolean writer_add_block(TreeWriter *writer, const void *bytes, size_t size, GError **error);
void writer_add_link(TreeWriter *writer, const char *path, const char *target);
void writer_drop_special(TreeWriter *writer, const char *path);

/* Replaces each link by a copy of what it names, if that is in the tree. */
gboolean writer_finish(TreeWriter *writer, GError **error);
