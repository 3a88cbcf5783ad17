/* What every profile is read into: a call tree, and the samples that fell on it. */
#pragma once

#include "grader/base/text.h"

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

/* Costs are in the profile's own unit. */
typedef struct {
    const char *name;
    double self;
    double total;
    double calls; /* 0 if the format does not count them */
} Function;

typedef struct {
    const char *kind;
    gint64 sample_count; /* negative if the format has no samples */
    GArray *libraries;
    GArray *nodes;
    GArray *samples;
    GArray *functions;       /* only where the format states them, and the tree is an estimate */
    double whole;            /* the cost of the whole run, if the samples do not add up to it */
    const char *events;      /* what a simulator counted, with spaces between; or "" */
    GPtrArray *source_lines; /* that the profile quotes */
    gboolean is_sketchy;     /* it lacks what its profiler always writes */
    const char *misfit;      /* why no profiler wrote it for this program; or NULL */
    const char *doubt;       /* the same, where there may be an honest reason */
    GHashTable *children;
    GStringChunk *strings;
} Profile;

Profile *profile_new(const char *kind);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* A copy that the profile owns. Equal texts give the same pointer. */
const char *profile_intern(Profile *profile, const char *text);

const char *profile_intern_span(Profile *profile, Span text);

/* The index of the library with this path, which is added if it is new. */
int profile_library(Profile *profile, const char *path);

/* As profile_add_node, unless an equal node was added this way before. `name` is interned. */
guint profile_descend(Profile *profile, guint parent, const char *name, int library);

guint profile_add_node(Profile *profile, CallNode node);
void profile_add_sample(Profile *profile, guint node, guint thread, double weight);

#define PROFILE_NODE(profile, index) (&g_array_index((profile)->nodes, CallNode, index))
#define PROFILE_LIBRARY(profile, index) (&g_array_index((profile)->libraries, Library, index))
#define PROFILE_SAMPLE(profile, index) (&g_array_index((profile)->samples, ProfileSample, index))

/* Sets the student's fault for content that breaks its format. Returns FALSE. */
gboolean profile_damaged(GError **error, const char *what);
