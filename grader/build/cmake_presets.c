#include "grader/build/cmake_presets.h"

#include "grader/base/text.h"

#define PRESETS "CMakePresets.json"
#define USER_PRESETS "CMakeUserPresets.json"

/* Version 3 is the newest that CMake 3.22 reads. */
enum { VERSION = 3, LARGEST_FILE = 1 << 20, MOST_FILES = 32, MOST_ANCESTORS = 64 };

typedef struct {
    const Build *build;
    json_t *files;     /* those read so far */
    json_t *configure; /* presets by name, as are the next */
    json_t *builds;
    char *unreadable; /* the text of the first file that is not JSON */
} Presets;

static void read_presets(Presets *all, const char *path)
{
    const char *relative = files_relative_to(all->build->folder, path);
    g_auto(Descriptor) fd = relative ? files_open_beneath(all->build->folder, relative) : -1;
    g_autoptr(GBytes) bytes = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
    if (!bytes || g_bytes_get_size(bytes) > LARGEST_FILE || json_object_get(all->files, path) ||
        json_object_size(all->files) >= MOST_FILES ||
        json_object_set_new_nocheck(all->files, path, json_true()) != 0)
        return;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *decoded = text_decode(bytes);
    g_autoptr(GString) text = g_string_new(decoded);
    g_string_replace(text, "${fileDir}", folder, 0);
    g_string_replace(text, "${pathListSep}", ":", 0);
    g_autoptr(json_t) file = json_loads(text->str, 0, NULL);
    if (!file && !all->unreadable)
        all->unreadable = g_steal_pointer(&decoded);
    for (int i = 0; i < 2; i++) {
        json_t *known = i ? all->builds : all->configure;
        JSON_EACH (preset, json_object_get(file, i ? "buildPresets" : "configurePresets")) {
            if (!json_object_get(known, json_get_text(preset, "name")))
                json_object_set(known, json_get_text(preset, "name"), preset);
        }
    }
    JSON_EACH (name, json_object_get(file, "include")) {
        g_autoptr(GString) spelled = g_string_new(json_as_text(name));
        g_string_replace(spelled, "${sourceDir}", all->build->project, 0);
        g_autofree char *included = g_canonicalize_filename(spelled->str, folder);
        read_presets(all, included);
    }
}

static const char *value_of(const json_t *variable)
{
    return json_is_object(variable) ? json_get_text(variable, "value") : json_as_text(variable);
}

static const char *search(const json_t *presets, const char *name, const char *key, int *steps)
{
    const json_t *preset = (*steps)++ < MOST_ANCESTORS ? json_object_get(presets, name) : NULL;
    const json_t *holder =
        g_str_has_prefix(key, "CMAKE_") ? json_object_get(preset, "cacheVariables") : preset;
    const json_t *parents = json_object_get(preset, "inherits");
    const char *value = value_of(json_object_get(holder, key));
    if (!*value && json_is_string(parents))
        return search(presets, json_as_text(parents), key, steps);
    JSON_EACH (parent, parents)
        value = *value ? value : search(presets, json_as_text(parent), key, steps);
    return value;
}

/* A preset's field or cache variable, which it may inherit; "" if it has none. */
static const char *setting(const json_t *presets, const char *name, const char *key)
{
    return search(presets, name, key, &(int){0});
}

static const char *find_name(json_t *presets, const char *wanted)
{
    const char *found = NULL;
    const char *name;
    json_t *preset;
    json_object_foreach (presets, name, preset) {
        if (!json_get_flag(preset, "hidden") && g_ascii_strcasecmp(name, wanted) == 0 &&
            (!found || strcmp(name, wanted) == 0))
            found = name;
    }
    return found;
}

/* A multi-config generator leaves the type to the build step. NULL for any other generator. */
static char *choose_type(const Presets *all, const char *configure, const char *wanted)
{
    if (!text_matches(setting(all->configure, configure, "generator"),
                      "Multi-Config|^Visual Studio|^Xcode") &&
        *setting(all->configure, configure, "CMAKE_BUILD_TYPE"))
        return NULL;
    const char *named = find_name(all->builds, wanted);
    const char *type = named ? setting(all->builds, named, "configuration") : "";
    const char *name;
    json_t *preset;
    if (!*type)
        type = setting(all->configure, configure, "CMAKE_BUILD_TYPE");
    json_object_foreach (all->builds, name, preset) {
        if (!*type && strcmp(setting(all->builds, name, "configurePreset"), configure) == 0)
            type = setting(all->builds, name, "configuration");
    }
    if (!*type)
        type = setting(all->configure, configure, "CMAKE_DEFAULT_BUILD_TYPE");
    if (!*type)
        type = setting(all->configure, configure, "CMAKE_CONFIGURATION_TYPES");
    return *type ? g_strndup(type, strcspn(type, ";")) : NULL;
}

static gboolean is_absent_tool(const Build *build, const char *key, const char *value)
{
    if (!text_matches(key, "^(CC|CXX|toolchainFile|CMAKE_(\\w+_COMPILER|TOOLCHAIN_FILE))$"))
        return FALSE;
    if (text_matches(value, "^(\\$p?env\\{|[A-Za-z]:)"))
        return TRUE;
    if (*value == '/')
        return !g_file_test(value, G_FILE_TEST_EXISTS);
    if (text_matches(key, "(?i)toolchain") || strpbrk(value, "$/; "))
        return FALSE;
    g_autofree char *path = jail_find_program(build->builder->jail, value, NULL);
    return !path;
}

static void drop_local_settings(const Build *build, json_t *settings)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (settings, next, key, value) {
        if (is_absent_tool(build, key, value_of(value)) ||
            text_matches(key,
                         "^CMAKE_(\\w+_LAUNCHER|MAKE_PROGRAM|CONFIGURATION_TYPES|CROSS_CONFIGS|"
                         "DEFAULT_(BUILD_TYPE|CONFIGS))$"))
            json_object_del(settings, key);
    }
}

/* Without a generator, CMake writes Makefiles. */
static json_t *portable_preset(const Build *build, const json_t *preset)
{
    static const char *const kept[] = {"name", "inherits", "cacheVariables", "environment",
                                       "toolchainFile"};
    json_t *copy = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        json_object_set(copy, kept[i], json_object_get(preset, kept[i]));
    g_autofree char *ninja = g_str_has_prefix(json_get_text(preset, "generator"), "Ninja")
                                 ? jail_find_program(build->builder->jail, "ninja", NULL)
                                 : NULL;
    if (ninja)
        json_object_set_new(copy, "generator", json_string("Ninja"));
    drop_local_settings(build, copy);
    drop_local_settings(build, json_object_get(copy, "cacheVariables"));
    drop_local_settings(build, json_object_get(copy, "environment"));
    return copy;
}

static gboolean write_presets(const Presets *all, const char *configure, const char *wanted,
                              const char *path, GError **error)
{
    g_autofree char *type = choose_type(all, configure, wanted);
    json_t *list = json_array();
    g_autoptr(json_t) file = json_pack("{si so}", "version", VERSION, "configurePresets", list);
    const char *name;
    json_t *preset;
    json_object_foreach (all->configure, name, preset) {
        json_t *copy = portable_preset(all->build, preset);
        json_array_append_new(list, copy);
        if (strcmp(name, configure) != 0 || !type)
            continue;
        if (!json_object_get(copy, "cacheVariables"))
            json_object_set_new(copy, "cacheVariables", json_object());
        json_object_set_new(json_object_get(copy, "cacheVariables"), "CMAKE_BUILD_TYPE",
                            json_string(type));
    }
    g_autofree char *text = json_dumps(file, 0);
    return files_write(path, text, strlen(text), error);
}

gboolean cmake_presets_adapt(const Build *build, const char *wanted, char **chosen, GError **error)
{
    g_autofree char *path = g_build_filename(build->project, PRESETS, NULL);
    g_autofree char *user_path = g_build_filename(build->project, USER_PRESETS, NULL);
    g_autoptr(json_t) files = json_object();
    g_autoptr(json_t) configure = json_object();
    g_autoptr(json_t) builds = json_object();
    Presets all = {build, files, configure, builds, NULL};
    read_presets(&all, path);
    read_presets(&all, user_path);
    g_autofree char *unreadable = all.unreadable;
    const char *name = find_name(configure, wanted);
    if (!name && find_name(builds, wanted))
        name = setting(builds, find_name(builds, wanted), "configurePreset");
    if (name) {
        *chosen = g_strdup(name);
        files_remove(user_path);
        return write_presets(&all, name, wanted, path, error);
    }
    /* CMake itself then says what is wrong with the file. */
    g_autoptr(GBytes) text = g_bytes_new_static(unreadable, unreadable ? strlen(unreadable) : 0);
    g_autofree char *escaped = g_regex_escape_string(wanted, -1);
    g_autofree char *pattern = g_strdup_printf("(?i)\"name\"\\s*:\\s*\"(%s)\"", escaped);
    *chosen = unreadable ? text_capture(text, pattern) : NULL;
    return TRUE;
}
