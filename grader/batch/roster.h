/* Who handed in what, from a class's export. */
#pragma once

#include "grader/base/json.h"
#include "grader/jail/jail.h"

/* An array with an entry for each submission:
 *   id        unique, and safe as a file name
 *   path      encoded as json_from_path does; absent if nothing was handed in
 *   members   [{"name", "email", "sid", "id"}], of which only the name is always there
 *   exported  the score in the export; "dates" and "rate_limited" come from there too
 * `staging` is a folder for files that must be unpacked or gathered. `skipped` is left out. */
json_t *roster_read(Jail *jail, const char *export, const char *staging, const char *skipped,
                    GError **error);

/* One kind of export. Returns FALSE, and adds nothing, if `folder` is of another. */
typedef struct {
    const char *folder;
    const GPtrArray *names; /* of its entries */
    const char *staging;
    json_t *roster;
    GError **error;
} ExportFolder;
typedef gboolean ExportReader(const ExportFolder *export);

ExportReader roster_read_gradescope;
ExportReader roster_read_canvas;
ExportReader roster_read_moodle;

/* Takes over `members`, and returns the new entry. `path` may be NULL. */
json_t *roster_add(json_t *roster, const char *id, const char *path, json_t *members);

/* For `name`, a submission of its own in the export's folder. */
void roster_add_plain(const ExportFolder *export, const char *name);

/* From each name, email, number and id, as roster_fold gives it, to an array of the entries that
 * have it. The caller owns the table and the folded text. */
GHashTable *roster_index(const json_t *roster);
char *roster_fold(const char *key);
