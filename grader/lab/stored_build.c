#include "grader/lab/stored_build.h"

#include "grader/base/fault.h"
#include "grader/build/overlay.h"
#include "grader/intake/lookup.h"
#include "grader/profile/symbols.h"

static const struct {
    const char *key;
    size_t offset;
} facts[] = {
    {"optimisation", offsetof(Build, optimisation)},
    {"debug_flags", offsetof(Build, debug_flags)},
    {"main_source", offsetof(Build, main_source)},
    {"target", offsetof(Build, target)},
};

Build *stored_build_load(Lab *lab, const BuildSpec *spec, const char *key)
{
    g_autofree char *entry = store_find(lab->store, STORE_BUILDS, key);
    g_autofree char *record_path = entry ? g_build_filename(entry, "build.json", NULL) : NULL;
    g_autoptr(json_t) record = entry ? json_load_file(record_path, 0, NULL) : NULL;
    if (!record)
        return NULL;
    g_autoptr(Build) build = g_new(Build, 1);
    *build = (Build){.spec = spec, .builder = &lab->builder};
    if (fault_from_json(record, &build->failure))
        return g_steal_pointer(&build);
    if (!(build->job_folder = job_folder_new(lab->jail, NULL)))
        return NULL;
    build->folder = g_build_filename(build->job_folder->path, "build", NULL);
    build->built_in = g_strdup(json_get_text(record, "folder"));
    build->project = g_strdup(json_get_text(record, "project"));
    build->artifact = g_build_filename(build->folder, json_get_text(record, "artifact"), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        G_STRUCT_MEMBER(char *, build, facts[i].offset) =
            g_strdup(json_string_value(json_object_get(record, facts[i].key)));
    return files_copy_tree(entry, build->folder, FILES_COPY, NULL) ? g_steal_pointer(&build) : NULL;
}

/* A program that knows its own folder, other than for the names of its sources, reads from it. */
static gboolean can_move(const Build *build)
{
    g_autoptr(Binary) binary = symbols_open(build->artifact);
    g_autofree char *folder = g_regex_escape_string(build->folder, -1);
    g_autofree char *pattern =
        g_strdup_printf("(%s)(?![[:print:]]*?\\.(c|cc|cpp|h|hpp|rs)\\b)", folder);
    return binary && !symbols_loads(binary, pattern);
}

static json_t *gather(const Build *build, gboolean will_run, const char *folder)
{
    const char *artifact = files_relative_to(build->folder, build->artifact);
    g_autoptr(GPtrArray) files = lookup_matches(
        build->folder, (const char *const[]){"cmake/**.so", "lab/**.so", "**.dwo", NULL});
    g_autoptr(GPtrArray) versioned =
        lookup_matches(build->folder, (const char *const[]){"**.so.*", NULL});
    g_ptr_array_add(files, g_strdup(artifact));
    if ((will_run && (versioned->len > 0 || !can_move(build))) ||
        !overlay_files(build->folder, folder, files, NULL))
        return NULL;
    json_t *record = json_pack("{so so so}", "folder", json_text(build->folder), "project",
                               json_text(build->project), "artifact", json_text(artifact));
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        json_object_set_new(record, facts[i].key,
                            json_text(G_STRUCT_MEMBER(char *, build, facts[i].offset)));
    return record;
}

void stored_build_add(const Project *project, const Build *build, const char *key)
{
    const Lab *lab = project->lab;
    g_autofree char *folder = jail_private_path(lab->jail, "entry");
    g_autofree char *record_path = g_build_filename(folder, "build.json", NULL);
    g_autoptr(json_t) record = NULL;
    if (!build->failure)
        record = gather(build, !project->only_names, folder);
    else if (lab->options.for_student && fault_get_failure(build->failure) &&
             !fault_is_transient(build->failure) &&
             fault_get_failure(build->failure)->cause != CAUSE_BUILD_OVER_LIMIT)
        record = fault_to_json(build->failure);
    if (record && json_save(record_path, record, SAVE_QUICKLY, NULL))
        g_free(store_add(lab->store, STORE_BUILDS, key, folder, NULL));
    files_remove(folder);
}
