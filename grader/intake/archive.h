/* Archives and compressed files, through libarchive. Only the worker calls these. */
#pragma once

#include "grader/jail/worker.h"

/* Unpacks standard input. Request: {"name", "real_folders", "bulk", "keeps_clutter"}. Reply:
 * {"notes"}, or
 * {"not_an_archive": true}. */
WorkerTask archive_unpack_task;

/* A file's bytes, decompressed if they are compressed. `name` is for messages. */
GBytes *archive_read_plain(const char *path, const char *name, size_t most_bytes, GError **error);
