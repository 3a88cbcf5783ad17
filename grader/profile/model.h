/* What every profile is read into: a call tree, and the samples that fell on it. */
#pragma once

#include <glib.h>

enum { PROFILE_ROOT = 0, PROFILE_NO_LIBRARY = -1, PROFILE_NO_ADDRESS = -1 };

typedef struct {
    const char *path;
    const char *build_id; /* lower-case hexadecimal, or "" */
    const char *debug_id; /* samply's key into its sidecar, or "" */
} Library;

typedef struct {
    guint parent;     /* always a smaller index */
    const char *name; /* NULL unless it is certain */
    int library;
    gint64 address; /* from the library's first segment; for a caller, its return address less 1 */
} CallNode;

typedef struct {
    guint node;
    guint thread;
    double weight;
} ProfileSample;

typedef struct {
    const char *kind;
    gint64 sample_count; /* negative if the format has no samples */
    GArray *libraries;
    GArray *nodes;
    GArray *samples;
    GStringChunk *strings;
} Profile;

Profile *profile_new(const char *kind);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* A copy that the profile owns. Equal texts give the same pointer. */
const char *profile_intern(Profile *profile, const char *text);

guint profile_add_node(Profile *profile, CallNode node);
void profile_add_sample(Profile *profile, guint node, guint thread, double weight);

#define PROFILE_NODE(profile, index) (&g_array_index((profile)->nodes, CallNode, index))
#define PROFILE_LIBRARY(profile, index) (&g_array_index((profile)->libraries, Library, index))
#define PROFILE_SAMPLE(profile, index) (&g_array_index((profile)->samples, ProfileSample, index))

/* Sets the student's fault for content that breaks its format. Returns FALSE. */
gboolean profile_damaged(GError **error, const char *what);
