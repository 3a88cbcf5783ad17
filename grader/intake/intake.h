/* From a submission in any form to a clean tree of folders and regular files. */
#pragma once

#include "grader/base/json.h"
#include "grader/jail/jail.h"

typedef struct {
    const char *path;
    const char *revision; /* of a git repository, in place of its files; may be NULL */
    gint64 before;        /* likewise, its last commit before this Unix time; or 0 */
} Submission;

/* Returns the tree's path, in the jail's private folder; the caller frees it. A student's fault
 * means that the submission is not usable. Notes on what was done are appended to `notes`. */
char *intake_submission(Jail *jail, const Submission *submission, const char *starter,
                        json_t *notes, GError **error);

/* Hashes of all that intake would read. The caller frees each. */
typedef struct {
    char *content;
    char *modes; /* which files may be executed */
    char *stamp; /* of their places and times, which any change alters, even one that is undone */
} SubmissionDigest;

/* Without `reads_content` it is quick, and leaves `content` NULL. */
SubmissionDigest intake_digest(const Submission *submission, const char *const *real_folders,
                               gboolean reads_content);
void intake_digest_clear(SubmissionDigest *digest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SubmissionDigest, intake_digest_clear)

/* Unpacks an archive of many submissions, or of a whole lab, into `folder`. Keeps build output. */
gboolean intake_bulk(Jail *jail, const char *archive, const char *folder, gboolean keeps_clutter,
                     GError **error);

/* A copy of the starter or the solution, without its clutter and build output. */
char *intake_reference(Jail *jail, const char *folder, GError **error);
