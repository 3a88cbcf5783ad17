#include "grader/profile/model.h"

#include "grader/base/fault.h"

Profile *profile_new(const char *kind)
{
    Profile *profile = g_new(Profile, 1);
    *profile = (Profile){
        .kind = kind,
        .sample_count = -1,
        .libraries = g_array_new(FALSE, FALSE, sizeof(Library)),
        .nodes = g_array_new(FALSE, FALSE, sizeof(CallNode)),
        .samples = g_array_new(FALSE, FALSE, sizeof(ProfileSample)),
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
