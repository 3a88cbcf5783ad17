#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/base/text.h"
#include "grader/build/cmake_presets.h"
#include "grader/build/cmake_reply.h"
#include "grader/build/tests.h"
#include "grader/intake/lookup.h"

typedef struct {
    const char *build_type;
    const char *preset;
    const char *target;
    Words defines;
    Words sources; /* NAME=FOLDER, for FetchContent */
} CmakeSettings;

static gboolean read_sources(Rubric *rubric, const Node *node, void *target, GError **error)
{
    if (!read_settings(rubric, node, target, error))
        return FALSE;
    const char **sources = *(const char ***)target;
    for (guint i = 0; sources[i]; i++) {
        const char *folder = NULL;
        g_autofree char *name = g_ascii_strup(node_at(node, i)->key, -1);
        if (!read_folder(rubric, node_at(node, i), &folder, error))
            return FALSE;
        sources[i] = schema_keep(rubric, g_strconcat(name, "=", folder, NULL), g_free);
    }
    return TRUE;
}

static gboolean is_built_in(const char *build_type)
{
    return g_regex_match_simple("^(Debug|Release|RelWithDebInfo|MinSizeRel)$", build_type,
                                G_REGEX_CASELESS, 0);
}

/* A student may give a build type of the lab's own as a preset of that name. */
static gboolean choose_preset(const Build *build, const CmakeSettings *settings, char **preset,
                              GError **error)
{
    if (!settings->preset && is_built_in(settings->build_type))
        return TRUE;
    if (!cmake_presets_adapt(build, settings->preset ? settings->preset : settings->build_type,
                             preset, error))
        return FALSE;
    if (!*preset)
        *preset = g_strdup(settings->preset);
    return TRUE;
}

/* An IDE writes its own CMake's version into a new project, whatever the project needs. */
static gboolean lower_required_version(Build *build, GError **error)
{
    g_autoptr(Job) step =
        build_step(build, (const char *const[]){"cmake", "--version", NULL}, NULL, error);
    g_autofree char *ours = step ? text_capture(step->out, "version ([\\d.]+)") : NULL;
    g_autoptr(GRegex) line = g_regex_new("(?i)cmake_minimum_required\\s*\\(\\s*VERSION\\s+\\K(\\d+("
                                         "?:\\.\\d+)*)(?:\\.\\.\\.[\\d.]+)?",
                                         G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) files =
        lookup_matches(build->project, (const char *const[]){"**/CMakeLists.txt", NULL});
    for (guint i = 0; ours && i < files->len; i++) {
        g_autofree char *path = g_build_filename(build->project, files->pdata[i], NULL);
        g_autoptr(GBytes) content = files_map(path, NULL);
        g_autofree char *theirs = content ? text_capture(content, g_regex_get_pattern(line)) : NULL;
        if (!theirs || strverscmp(theirs, ours) <= 0)
            continue;
        g_autofree char *text =
            g_regex_replace_literal(line, g_bytes_get_data(content, NULL),
                                    (gssize)g_bytes_get_size(content), 0, ours, 0, NULL);
        if (text && !files_write(path, text, strlen(text), error))
            return FALSE;
    }
    return step != NULL;
}

static gboolean add_sources(GStrvBuilder *command, Jail *jail, Words sources, GError **error)
{
    for (; sources && *sources; sources++) {
        g_auto(GStrv) parts = g_strsplit(*sources, "=", 2);
        g_autofree char *view = jail_expose(jail, parts[1], (const char *const[]){"", NULL}, error);
        if (!view)
            return FALSE;
        g_autofree char *define =
            g_strdup_printf("-DFETCHCONTENT_SOURCE_DIR_%s=%s", parts[0], view);
        g_strv_builder_add(command, define);
    }
    return TRUE;
}

static gboolean configure(Build *build, const CmakeSettings *settings, const char *binary_folder,
                          GError **error)
{
    g_autofree char *query = g_build_filename(binary_folder, CMAKE_QUERY, NULL);
    if (!files_write(query, "", 0, error) ||
        !job_folder_hand_over(build->job_folder, binary_folder, error))
        return FALSE;
    g_autofree char *preset = NULL;
    if (!choose_preset(build, settings, &preset, error) || !lower_required_version(build, error))
        return FALSE;
    g_autofree char *choice = preset
                                  ? g_strconcat("--preset=", preset, NULL)
                                  : g_strconcat("-DCMAKE_BUILD_TYPE=", settings->build_type, NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "cmake", choice, "-S", ".", "-B", binary_folder, "-Wno-dev",
                            "--no-warn-unused-cli", "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON", NULL);
    for (Words define = settings->defines; define && *define; define++)
        g_strv_builder_add_many(command, "-D", *define, NULL);
    if (!add_sources(command, build->builder->jail, settings->sources, error))
        return FALSE;
    g_auto(GStrv) words = g_strv_builder_end(command);
    return build_require_step(build, (Words)words, error);
}

static gboolean run(Build *build, const void *data, GError **error)
{
    const CmakeSettings *settings = data;
    g_autofree char *binary_folder = g_build_filename(build->folder, CMAKE_BINARY_FOLDER, NULL);
    g_autofree char *cores = g_strdup_printf("%u", host_cores());
    g_autoptr(GPtrArray) lists =
        lookup_required(build->project, (const char *const[]){"CMakeLists.txt", NULL}, error);
    if (!lists ||
        !build_require_programs(build, (const char *const[]){"make", "cc", NULL}, error) ||
        !configure(build, settings, binary_folder, error))
        return FALSE;
    if (!cmake_reply_read(build, CMAKE_BINARY_FOLDER, settings->target)) {
        fault(error, FAULT_STUDENT, "CMakeLists.txt has no target %s",
              settings->target ? settings->target : "that is a program");
        return fault_hint(error, "Give add_executable or add_library exactly that name.");
    }
    return build_require_step(build,
                              (const char *const[]){"cmake", "--build", binary_folder, "--parallel",
                                                    cores, "--target", build->target, NULL},
                              error);
}

static char *program_name(const void *settings)
{
    return g_strdup(((const CmakeSettings *)settings)->target);
}

static char *debug_fix(const void *data)
{
    const CmakeSettings *settings = data;
    if (settings->preset)
        return g_strdup_printf("In CMakePresets.json, give the preset \"%s\" these variables, and "
                               "do not strip the program:\n"
                               "\"cacheVariables\": {\"CMAKE_BUILD_TYPE\": \"RelWithDebInfo\"}",
                               settings->preset);
    g_autofree char *type = g_ascii_strup(settings->build_type, -1);
    return g_strdup_printf(
        "Put these lines in CMakeLists.txt, after project(), and remove any -O0, -g0 or -s:\n"
        "set(CMAKE_C_FLAGS_%s \"-O2 -g\")\nset(CMAKE_CXX_FLAGS_%s \"-O2 -g\")",
        type, type);
}

/* Folder names are the student's choice, so only one that is named for another type tells. */
static char *other_origin(const void *data, const char *path)
{
    const CmakeSettings *settings = data;
    g_autoptr(GBytes) text = g_bytes_new_static(path, strlen(path));
    g_autofree char *type =
        text_capture(text, "(?i)/(?:cmake-)?(?:build[-_/])?(debug|release)/[^/]+$");
    return type && !settings->preset && g_ascii_strcasecmp(type, settings->build_type) != 0
               ? g_steal_pointer(&type)
               : NULL;
}

static char *suggest(const Build *build, gboolean profiling)
{
    return g_strdup_printf("{build_type: %s, target: \"%s\"}", profiling ? "Profiling" : "Release",
                           build->target);
}

const BuildSystem cmake_system = {
    .schema =
        {
            .key = "cmake",
            .fields =
                (const Field[]){
                    FIELD(CmakeSettings, build_type, read_text, OPTIONAL),
                    FIELD(CmakeSettings, preset, read_text, OPTIONAL),
                    FIELD(CmakeSettings, target, read_text, REQUIRED),
                    FIELD(CmakeSettings, defines, read_settings, OPTIONAL),
                    FIELD(CmakeSettings, sources, read_sources, OPTIONAL),
                    {0},
                },
            .size = sizeof(CmakeSettings),
            .defaults = &(const CmakeSettings){.build_type = "Release"},
        },
    .run = run,
    .program_name = program_name,
    .debug_fix = debug_fix,
    .settings_files =
        (const char *const[]){"**/CMakeLists.txt", "**/CMake*Presets.json", "**/*.cmake", NULL},
    .other_origin = other_origin,
    .tests = &ctest_runner,
    .marker = "CMakeLists.txt",
    .suggest = suggest,
};
