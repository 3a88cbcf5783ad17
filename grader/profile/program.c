#include "grader/profile/program.h"

const char *program_file_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

/* cargo also keeps the program as deps/NAME-HASH, with - turned into _. */
static gboolean is_called(const char *path, const char *name)
{
    g_autofree char *file = g_strdelimit(g_strdup(program_file_name(path)), "-", '_');
    g_autofree char *wanted = g_strdelimit(g_strdup(name), "-", '_');
    return g_str_has_prefix(file, wanted) &&
           g_regex_match_simple("^(_[0-9a-f]{16})?(\\.exe)?( \\(deleted\\))?$",
                                file + strlen(wanted), G_REGEX_RAW, 0);
}

/* For each node, the innermost library on its stack for which `wanted` is set. */
static int *innermost_libraries(const Profile *profile, const gboolean *wanted)
{
    int *innermost = g_new(int, profile->nodes->len);
    innermost[PROFILE_ROOT] = PROFILE_NO_LIBRARY;
    for (guint i = PROFILE_ROOT + 1; i < profile->nodes->len; i++) {
        const CallNode *node = PROFILE_NODE(profile, i);
        innermost[i] =
            node->library >= 0 && wanted[node->library] ? node->library : innermost[node->parent];
    }
    return innermost;
}

static int busiest(const Profile *profile, const gboolean *wanted)
{
    g_autofree int *innermost = innermost_libraries(profile, wanted);
    g_autofree size_t *counts = g_new0(size_t, profile->libraries->len + 1);
    int best = PROFILE_NO_LIBRARY;
    for (guint i = 0; i < profile->samples->len; i++) {
        int library = innermost[PROFILE_SAMPLE(profile, i)->node];
        if (library >= 0 && ++counts[library + 1] > counts[best + 1])
            best = library;
    }
    return best;
}

int program_find(const Profile *profile, const char *name)
{
    g_autofree gboolean *wanted = g_new0(gboolean, profile->libraries->len + 1);
    for (guint i = 0; i < profile->libraries->len; i++)
        wanted[i] = is_called(PROFILE_LIBRARY(profile, i)->path, name);
    return busiest(profile, wanted);
}

int program_guess(const Profile *profile)
{
    g_autoptr(GRegex) system =
        g_regex_new("\\.(so|dylib|dll|sys)\\b|^(\\[|dyld$|vmlinu)", G_REGEX_RAW, 0, NULL);
    g_autofree gboolean *wanted = g_new0(gboolean, profile->libraries->len + 1);
    for (guint i = 0; i < profile->libraries->len; i++)
        wanted[i] =
            !g_regex_match(system, program_file_name(PROFILE_LIBRARY(profile, i)->path), 0, NULL);
    return busiest(profile, wanted);
}

size_t program_select(Profile *profile, int library)
{
    g_autofree gboolean *wanted = g_new0(gboolean, profile->libraries->len);
    wanted[library] = TRUE;
    g_autofree int *innermost = innermost_libraries(profile, wanted);
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    size_t inside = 0;
    for (guint i = 0; i < profile->samples->len; i++) {
        const ProfileSample *sample = PROFILE_SAMPLE(profile, i);
        if (innermost[sample->node] == library) {
            g_hash_table_add(threads, GUINT_TO_POINTER(sample->thread));
            inside++;
        }
    }
    guint kept = 0;
    for (guint i = 0; i < profile->samples->len; i++) {
        if (g_hash_table_contains(threads, GUINT_TO_POINTER(PROFILE_SAMPLE(profile, i)->thread)))
            *PROFILE_SAMPLE(profile, kept++) = *PROFILE_SAMPLE(profile, i);
    }
    g_array_set_size(profile->samples, kept);
    return inside;
}
