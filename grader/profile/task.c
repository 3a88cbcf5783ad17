#include "grader/profile/task.h"

#include "grader/base/files.h"
#include "grader/intake/archive.h"
#include "grader/profile/fit.h"
#include "grader/profile/formats.h"
#include "grader/profile/gmon.h"
#include "grader/profile/naming.h"
#include "grader/profile/program.h"
#include "grader/profile/summary.h"

enum { LARGEST_PROFILE = 64 << 20 };

static char *optional_file(const json_t *request, const char *key)
{
    return json_object_get(request, key) ? worker_file((size_t)json_get_number(request, key))
                                         : NULL;
}

/* A binary may have been renamed since it was profiled. */
static int find_library(const Profile *profile, const char *program, const Binary *binary)
{
    int library = *program ? program_find(profile, program) : PROFILE_NO_LIBRARY;
    if (library != PROFILE_NO_LIBRARY || !binary)
        return library;
    library = program_guess(profile);
    return library != PROFILE_NO_LIBRARY && naming_fits(profile, library, binary)
               ? library
               : PROFILE_NO_LIBRARY;
}

static json_t *describe(Profile *profile, const json_t *request, const Binary *binary)
{
    g_autofree char *sidecar = optional_file(request, "sidecar");
    if (sidecar)
        naming_apply_sidecar(profile, sidecar);
    int library = find_library(profile, json_get_text(request, "program"), binary);
    gboolean found = library != PROFILE_NO_LIBRARY;
    size_t inside = found ? program_select(profile, library) : 0;
    if (found && binary && !naming_is_done(profile, library) &&
        naming_fits(profile, library, binary))
        naming_apply(profile, library, symbols_all(binary));
    library = found ? library : program_guess(profile);
    g_autofree char *sources_path = optional_file(request, "sources");
    g_autoptr(GBytes) sources = sources_path ? files_map(sources_path, NULL) : NULL;
    if (sources)
        fit_to_sources(profile, library, sources);
    gboolean has_stacks = profile->functions->len == 0 && profile->sample_count >= 0;
    gboolean named = naming_is_done(profile, library);
    /* Without the program's own functions, the kernel's would pass for the hottest. */
    size_t most_functions = named ? (size_t)json_get_number(request, "most_functions") : 0;
    return json_pack(
        "{so* so* so sb sb so* so* so*}", "misfit", json_text(profile->misfit), "doubt",
        json_text(profile->doubt), "summary", summary_of(profile, most_functions), "found", found,
        "named", named, "path",
        library >= 0 ? json_text(PROFILE_LIBRARY(profile, library)->path) : NULL, "samples_inside",
        found && has_stacks ? json_integer((json_int_t)inside) : NULL, "shares_functions",
        binary && !found ? json_boolean(naming_shares_function(profile, binary)) : NULL);
}

/* Their own tools read these. */
static json_t *describe_raw(const char *path, const Binary *binary)
{
    g_autoptr(GBytes) content = files_map(path, NULL);
    if (content && text_starts_with(content, "PERFILE2"))
        return json_pack("{ss}", "raw", "perf");
    if (content && text_starts_with(content, "gmon\1"))
        return json_pack("{ss sb}", "raw", "gprof", "misfit",
                         binary && !gmon_fits(content, binary));
    return NULL;
}

json_t *profile_task(const json_t *request, GError **error)
{
    const char *name = json_get_text(request, "name");
    g_autofree char *path = worker_file(0);
    g_autofree char *binary_path = optional_file(request, "binary");
    g_autoptr(Binary) binary = binary_path ? symbols_open(binary_path) : NULL;
    json_t *reply = describe_raw(path, binary);
    g_autoptr(GBytes) content =
        reply ? NULL : archive_read_plain(path, name, LARGEST_PROFILE, error);
    if (!content)
        return reply;
    g_autoptr(Profile) profile = formats_read(content, error);
    if (!profile) {
        g_prefix_error(error, "%s ", name);
        return NULL;
    }
    reply = describe(profile, request, binary);
    g_autofree char *digest = json_get_flag(request, "digest") ? fit_digest(content) : NULL;
    json_object_set_new(reply, "digest", json_string(digest ? digest : ""));
    return reply;
}
