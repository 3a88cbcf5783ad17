/* What the readers of each kind of export share. */
#pragma once

#include "grader/batch/roster.h"

typedef struct {
    const RosterRequest *request;
    const char *folder;
    const GPtrArray *names; /* of its entries */
    GPtrArray *roster;
    GError **error;
} ExportFolder;

/* Returns FALSE, and adds nothing, if the folder is of another kind. */
typedef gboolean ExportReader(const ExportFolder *export);

ExportReader roster_read_gradescope;
ExportReader roster_read_canvas;
ExportReader roster_read_moodle;

#define ARCHIVE_ENDING "(?i)(?<=.)(\\.tar)?\\.(crate|zip|tar|tgz|gz|bz2|xz|zst|7z|git)$"

/* For `name`, a submission of its own in the export's folder. */
void roster_add_plain(const ExportFolder *export, const char *name);

/* Replaces each id, which is a name in any bytes so far, with its lasting one in that folder. */
gboolean roster_assign_ids(GPtrArray *roster, const char *batch_folder, GError **error);
