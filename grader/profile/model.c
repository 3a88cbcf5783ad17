#include "grader/profile/model.h"

#include "grader/base/fault.h"

enum { MOST_LIBRARIES = 1000 };

static guint hash_node(gconstpointer key)
{
    const CallNode *node = key;
    return node->parent * 2654435761U + g_direct_hash(node->name) + (guint)node->library;
}

static gboolean same_node(gconstpointer a, gconstpointer b)
{
    const CallNode *first = a;
    const CallNode *second = b;
    return first->parent == second->parent && first->name == second->name &&
           first->library == second->library;
}

Profile *profile_new(const char *kind)
{
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){
        .kind = kind,
        .sample_count = -1,
        .libraries = g_array_new(FALSE, FALSE, sizeof(Library)),
        .nodes = g_array_new(FALSE, FALSE, sizeof(CallNode)),
        .samples = g_array_new(FALSE, FALSE, sizeof(ProfileSample)),
        .functions = g_array_new(FALSE, FALSE, sizeof(Function)),
        .events = "",
        .source_lines = g_ptr_array_new(),
        .children = g_hash_table_new_full(hash_node, same_node, g_free, NULL),
        .strings = g_string_chunk_new(1 << 16),
    };
    profile_add_node(profile,
                     (CallNode){.library = PROFILE_NO_LIBRARY, .address = PROFILE_NO_ADDRESS});
    return profile;
}

void profile_free(Profile *profile)
{
    g_array_unref(profile->libraries);
    g_array_unref(profile->nodes);
    g_array_unref(profile->samples);
    g_array_unref(profile->functions);
    g_ptr_array_unref(profile->source_lines);
    g_hash_table_unref(profile->children);
    g_string_chunk_free(profile->strings);
    g_free(profile);
}

const char *profile_intern(Profile *profile, const char *text)
{
    return g_string_chunk_insert_const(profile->strings, text);
}

guint profile_add_node(Profile *profile, CallNode node)
{
    g_array_append_val(profile->nodes, node);
    return profile->nodes->len - 1;
}

const char *profile_intern_span(Profile *profile, Span text)
{
    g_autofree char *copy = g_strndup(text.start, text.length);
    return profile_intern(profile, copy);
}

int profile_library(Profile *profile, const char *path)
{
    for (guint i = 0; i < profile->libraries->len; i++) {
        if (strcmp(PROFILE_LIBRARY(profile, i)->path, path) == 0)
            return (int)i;
    }
    if (profile->libraries->len >= MOST_LIBRARIES)
        return PROFILE_NO_LIBRARY;
    Library library = {profile_intern(profile, path), "", ""};
    g_array_append_val(profile->libraries, library);
    return (int)profile->libraries->len - 1;
}

guint profile_descend(Profile *profile, guint parent, const char *name, int library)
{
    CallNode node = {parent, name, library, PROFILE_NO_ADDRESS};
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(profile->children, &node));
    if (index == PROFILE_ROOT) {
        index = profile_add_node(profile, node);
        g_hash_table_insert(profile->children, g_memdup2(&node, sizeof node),
                            GUINT_TO_POINTER(index));
    }
    return index;
}

void profile_add_sample(Profile *profile, guint node, guint thread, double weight)
{
    ProfileSample sample = {node, thread, weight > 0 && weight < 1e30 ? weight : 0};
    g_array_append_val(profile->samples, sample);
}

gboolean profile_damaged(GError **error, const char *what)
{
    fault(error, FAULT_STUDENT, "is truncated or damaged: %s", what);
    return fault_hint(error, "Record it again, and let the profiler finish writing.");
}
