#include "grader/checks/work_files.h"

#include "grader/intake/lookup.h"
#include "grader/jail/worker.h"

enum { MOST_SPLIT_FILES = 32 };

const char *const source_globs[] = {"**.c",   "**.cc",  "**.cpp", "**.cxx", "**.c++", "**.h",
                                    "**.hh",  "**.hpp", "**.hxx", "**.inc", "**.inl", "**.tpp",
                                    "**.f90", "**.f",   "**.cu",  "**.rs",  NULL};

json_t *work_inspect(const Build *build, GError **error)
{
    g_autoptr(GPtrArray) split =
        lookup_matches(build->folder, (const char *const[]){"**.dwo", NULL});
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, build->artifact);
    for (guint i = 0; i < MIN(split->len, MOST_SPLIT_FILES); i++) {
        g_autofree char *path = g_build_filename(build->folder, split->pdata[i], NULL);
        g_strv_builder_add(builder, path);
    }
    g_auto(GStrv) files = g_strv_builder_end(builder);
    WorkerCall call = {.task = "dwarf", .subject = "The built program", .files = (Words)files};
    return worker_call(build->builder->jail, &call, error);
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static gboolean is_protected(const BuildSpec *spec, const char *file)
{
    for (Words path = spec->protect; path && *path; path++) {
        if (files_relative_to(*path, file) || strcmp(*path, file) == 0)
            return TRUE;
    }
    return FALSE;
}

static json_t *unit_of(const json_t *reply, const char *file)
{
    static const char *const lists[] = {"units", "split", "bare"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        JSON_EACH (unit, json_object_get(reply, lists[i])) {
            if (strcmp(file_name(json_get_text(unit, "name")), file_name(file)) == 0)
                return json_copy(unit);
        }
    }
    return NULL;
}

/* The unprotected files that went into the program: "given" if the starter has them, and "task"
 * if the solution changes them. */
static json_t *compiled_files(const Lab *lab, const Build *build, const json_t *reply)
{
    g_autoptr(GPtrArray) sources = lookup_matches(build->project, source_globs);
    json_t *files = json_array();
    for (guint i = 0; i < sources->len; i++) {
        const char *file = sources->pdata[i];
        json_t *unit = is_protected(build->spec, file) ? NULL : unit_of(reply, file);
        if (!unit)
            continue;
        g_autofree char *given = g_build_filename(lab->starter->tree, build->spec->dir, file, NULL);
        g_autofree char *solved =
            lab->solution ? g_build_filename(lab->solution->tree, build->spec->dir, file, NULL)
                          : NULL;
        json_object_set_new(unit, "file", json_text(file));
        json_object_set_new(unit, "given", json_boolean(g_file_test(given, G_FILE_TEST_EXISTS)));
        json_object_set_new(unit, "task",
                            json_boolean(solved && g_file_test(solved, G_FILE_TEST_EXISTS) &&
                                         !files_same_content(given, solved)));
        json_array_append_new(files, unit);
    }
    return files;
}

static gboolean is_optimised(const json_t *unit)
{
    return !json_get_flag(unit, "bare") && !json_is(unit, "optimisation", "0");
}

/* Any of the starter's files may be a harness, so the best built stands for them, and `main` only
 * where it is alone, or is all that the solution changes. */
static int rank(const json_t *unit)
{
    if (!json_get_flag(unit, "given"))
        return 0;
    if (json_get_flag(unit, "task"))
        return 5;
    return json_get_flag(unit, "main") ? 1
                                       : 2 + is_optimised(unit) + json_get_flag(unit, "address");
}

json_t *work_files(const Lab *lab, const Build *build, const json_t *reply)
{
    g_autoptr(json_t) files = compiled_files(lab, build, reply);
    json_t *work = json_array();
    json_t *best = NULL;
    json_t *largest_new = NULL;
    JSON_EACH (unit, files) {
        if (json_get_flag(unit, "task") && !json_get_flag(unit, "main"))
            json_array_append(work, unit);
        best = rank(unit) > rank(best) ? unit : best;
        if (!json_get_flag(unit, "given") &&
            json_get_number(unit, "bytes") > json_get_number(largest_new, "bytes"))
            largest_new = unit;
    }
    if (best && json_array_size(work) == 0)
        json_array_append(work, best);
    /* The work may have moved to a file of the student's own. */
    double bytes = 0;
    JSON_EACH (unit, work)
        bytes += json_get_number(unit, "bytes");
    if (largest_new && json_get_number(largest_new, "bytes") > bytes &&
        !(best && json_get_flag(largest_new, "main")))
        json_array_append(work, largest_new);
    return work;
}
