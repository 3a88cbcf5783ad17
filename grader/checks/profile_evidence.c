#include "grader/checks/profile_evidence.h"

#include "grader/base/fault.h"
#include "grader/base/progress.h"
#include "grader/checks/work_files.h"
#include "grader/intake/lookup.h"
#include "grader/profile/reading.h"

enum { MOST_FILES = 12, MOST_FUNCTIONS = 30, MOST_SOURCE_BYTES = 8 << 20 };

/* A browser or an editor may have unpacked a file, and dropped its .gz. */
static GStrv with_unpacked_names(Words globs)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (; *globs; globs++) {
        g_autofree char *unpacked = g_str_has_suffix(*globs, ".gz")
                                        ? g_strndup(*globs, strlen(*globs) - strlen(".gz"))
                                        : NULL;
        g_strv_builder_add_many(all, *globs, unpacked, NULL);
    }
    return g_strv_builder_end(all);
}

/* The starter's and the project's source in one file, since either may have been profiled. */
static char *gather_sources(const Project *project, GError **error)
{
    const char *trees[] = {project->lab->starter->tree, project->tree};
    g_autoptr(GString) all = g_string_new("");
    for (size_t tree = 0; tree < G_N_ELEMENTS(trees); tree++) {
        g_autoptr(GPtrArray) files = lookup_matches(trees[tree], source_globs);
        for (guint i = 0; i < files->len; i++) {
            g_autofree char *path = g_build_filename(trees[tree], files->pdata[i], NULL);
            g_autoptr(GBytes) text = files_map(path, NULL);
            gsize size = text ? g_bytes_get_size(text) : 0;
            if (size == 0 || all->len + size > MOST_SOURCE_BYTES)
                continue;
            g_string_append_len(all, g_bytes_get_data(text, NULL), (gssize)size);
            g_string_append_c(all, '\n');
        }
    }
    g_autofree char *path = jail_private_path(project->lab->jail, "sources");
    return files_write(path, all->str, all->len, error) ? g_steal_pointer(&path) : NULL;
}

static json_t *read_one(const Project *project, const char *file, const BuildSpec *spec,
                        const char *binary, GError **error)
{
    progress_show("Reading %s", file);
    g_autofree char *path = g_build_filename(project->tree, file, NULL);
    g_autofree char *program =
        spec ? build_system_of(spec)->program_name(spec->system.settings) : NULL;
    g_autofree char *sources = spec ? gather_sources(project, error) : NULL;
    if (spec && !sources)
        return NULL;
    ReadingRequest request = {.path = path,
                              .name = file,
                              .program = program,
                              .binary = binary,
                              .sources = sources,
                              .most_functions = MOST_FUNCTIONS,
                              .wants_digest = TRUE};
    json_t *reading = lookup_check_content(project->tree, file, error)
                          ? reading_of_profile(project->lab->jail, &request, error)
                          : NULL;
    if (sources)
        files_remove(sources);
    return reading;
}

static gboolean is_settled(const json_t *reading)
{
    return json_get_flag(reading, "named") &&
           (json_get_flag(reading, "found") || json_get_flag(reading, "shares_functions"));
}

/* A profile of the wrong build can still be named, if the rubric has that build too. */
static const BuildSpec *build_profiled(const Rubric *rubric, const BuildSpec *asked,
                                       const char *path)
{
    g_autofree char *origin = build_other_origin(asked, path);
    for (guint i = 0; origin && i < rubric->builds->len; i++) {
        const BuildSpec *spec = rubric->builds->pdata[i];
        g_autofree char *other = build_other_origin(spec, path);
        if (!other && spec->system.schema == asked->system.schema &&
            strcmp(spec->dir, asked->dir) == 0)
            return spec;
    }
    return asked;
}

static gboolean is_students(const GError *failure, GError **error)
{
    return !failure || fault_kind(failure) == FAULT_STUDENT || fault_repeat(error, failure);
}

/* Students profile before they optimise, or after. A rebuild that fails costs them nothing here. */
static gboolean read_with_rebuilds(Project *submission, const char *file, const BuildSpec *asked,
                                   json_t **reading, GError **error)
{
    const BuildSpec *spec =
        build_profiled(submission->lab->rubric, asked, json_get_text(*reading, "path"));
    const Build *(*const rebuilds[])(Project *, const BuildSpec *,
                                     GError **) = {project_build, project_build_starter};
    gboolean tried_all = TRUE;
    for (size_t i = 0; i < G_N_ELEMENTS(rebuilds) && !is_settled(*reading); i++) {
        g_autoptr(GError) failure = NULL;
        const Build *build = rebuilds[i](submission, spec, &failure);
        json_t *better = build ? read_one(submission, file, spec, build->artifact, &failure) : NULL;
        /* A starter need not build. */
        if (failure && fault_kind(failure) == FAULT_HOST)
            return fault_repeat(error, failure);
        tried_all &= better != NULL;
        if (better) {
            json_decref(*reading);
            *reading = better;
        }
    }
    if (!tried_all)
        json_object_del(*reading, "shares_functions"); /* one rebuild alone proves nothing */
    return TRUE;
}

static GHashTable *starter_digests(const Lab *lab, Words globs, GError **error)
{
    g_autoptr(GHashTable) digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) files = lookup_matches(lab->starter->tree, globs);
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(json_t) reading = read_one(lab->starter, files->pdata[i], NULL, NULL, &failure);
        if (!is_students(failure, error))
            return NULL;
        if (reading)
            g_hash_table_add(digests, g_strdup(json_get_text(reading, "digest")));
    }
    return g_steal_pointer(&digests);
}

json_t *profile_evidence(Project *submission, Words globs, const BuildSpec *build,
                         gboolean wants_names, GError **error)
{
    g_auto(GStrv) names = with_unpacked_names(globs);
    g_autoptr(GPtrArray) files = lookup_matches(submission->tree, (Words)names);
    if (files->len == 0) {
        lookup_missing(submission->tree, globs, error);
        return NULL;
    }
    g_autoptr(GHashTable) from_starter = starter_digests(submission->lab, (Words)names, error);
    if (!from_starter)
        return NULL;
    g_autoptr(json_t) readings = json_array();
    for (guint i = 0; i < files->len && i < MOST_FILES; i++) {
        const char *file = files->pdata[i];
        g_autoptr(GError) failure = NULL;
        g_autoptr(json_t) reading = read_one(submission, file, build, NULL, &failure);
        if (!is_students(failure, error) ||
            (reading && build && wants_names &&
             !read_with_rebuilds(submission, file, build, &reading, error)))
            return NULL;
        reading = reading ? reading : fault_to_json(failure);
        json_object_set_new(reading, "file", json_text(file));
        json_object_set_new(
            reading, "from_starter",
            json_boolean(g_hash_table_contains(from_starter, json_get_text(reading, "digest"))));
        json_array_append(readings, reading);
    }
    return g_steal_pointer(&readings);
}
