#include "grader/profile/task.h"

#include "grader/intake/archive.h"
#include "grader/profile/formats.h"
#include "grader/profile/program.h"

enum { LARGEST_PROFILE = 64 << 20 };

static void describe_program(Profile *profile, const char *name, json_t *reply)
{
    int library = program_find(profile, name);
    if (library != PROFILE_NO_LIBRARY) {
        json_object_set_new(reply, "program",
                            json_pack("{so sI}", "path",
                                      json_text(PROFILE_LIBRARY(profile, library)->path), "samples",
                                      (json_int_t)program_select(profile, library)));
    } else if ((library = program_guess(profile)) != PROFILE_NO_LIBRARY) {
        json_object_set_new(reply, "other_program",
                            json_text(program_file_name(PROFILE_LIBRARY(profile, library)->path)));
    }
}

json_t *profile_task(const json_t *request, GError **error)
{
    const char *name = json_get_text(request, "name");
    g_autofree char *path = worker_file(0);
    g_autoptr(GBytes) content = archive_read_plain(path, name, LARGEST_PROFILE, error);
    if (!content)
        return NULL;
    g_autoptr(Profile) profile = formats_read(content, error);
    if (!profile) {
        g_prefix_error(error, "%s ", name);
        return NULL;
    }
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, content);
    json_t *reply = json_pack("{ss sI ss}", "kind", profile->kind, "samples",
                              (json_int_t)profile->sample_count, "digest", digest);
    describe_program(profile, json_get_text(request, "program"), reply);
    return reply;
}
