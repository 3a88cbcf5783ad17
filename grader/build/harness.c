#include "grader/build/harness.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/overlay.h"
#include "grader/build/relink.h"
#include "grader/build/reserved.h"
#include "grader/intake/lookup.h"

#include <libiberty/demangle.h>
#include <sys/inotify.h>
#include <unistd.h>

static gboolean file_has(const char *folder, const char *file, const char *pattern)
{
    g_auto(Descriptor) fd = files_open_beneath(folder, file);
    g_autoptr(GBytes) text = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
    return text && text_has_match(text, pattern);
}

gboolean harness_has(const Harness *harness, const char *file)
{
    return g_ptr_array_find_with_equal_func(harness->files, file, g_str_equal, NULL);
}

gboolean harness_defines_main(const Harness *harness, const char *file)
{
    return compiler_calls_is_source(file) &&
           file_has(harness->staff, file, "^(.*\\b(int|auto)\\s+)?main\\s*\\(");
}

const char *harness_main(const Harness *harness)
{
    for (guint i = 0; i < harness->files->len; i++) {
        if (harness_defines_main(harness, harness->files->pdata[i]))
            return harness->files->pdata[i];
    }
    return NULL;
}

gboolean harness_mentions(const Harness *harness, const char *pattern)
{
    for (guint i = 0; i < harness->files->len; i++) {
        const char *file = harness->files->pdata[i];
        if ((compiler_calls_is_source(file) || text_matches(file, "\\.h(h|pp|xx)?$")) &&
            file_has(harness->staff, file, pattern))
            return TRUE;
    }
    return FALSE;
}

gboolean harness_starter_sets(const Harness *harness, const char *pattern)
{
    g_autoptr(GPtrArray) files =
        lookup_matches(harness->staff, build_system_of(harness->build->spec)->settings_files);
    for (guint i = 0; i < files->len; i++) {
        if (file_has(harness->staff, files->pdata[i], pattern))
            return TRUE;
    }
    return FALSE;
}

const Build *harness_starter(Harness *harness)
{
    Builder *builder = harness->build->builder;
    if (!harness->starter && !harness->is_starter)
        harness->starter = build_tree(builder, harness->build->spec, builder->starter, BUILD_AS_IS);
    return harness->starter && !harness->starter->failure ? harness->starter : NULL;
}

gboolean harness_refuse(const Harness *harness, GError **error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *seen = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *shorter = build_shorten_paths(harness->build, seen);
    g_autofree char *detail = text_printable(shorter, strlen(shorter), 300);
    return fault_of_student(error, &(Failure){.cause = CAUSE_HARNESS_REPLACED,
                                              .subject = harness->build->spec->name,
                                              .detail = detail});
}

gboolean harness_refuse_function(const Harness *harness, const char *file, const char *symbol,
                                 GError **error)
{
    g_autofree char *readable = cplus_demangle(symbol, DMGL_PARAMS);
    harness_refuse(harness, error, "%s defines its own %s", file, readable ? readable : symbol);
    return fault_hint(error, "The harness starts the program, reads the clock and prints. Remove "
                             "your function of this name, or give it another name.");
}

static gboolean student_says_how_to_build(const Harness *harness)
{
    const BuildSystem *system = build_system_of(harness->build->spec);
    g_autoptr(GPtrArray) settings = lookup_matches(harness->build->project, system->settings_files);
    for (guint i = 0; i < settings->len; i++) {
        if (!harness_has(harness, settings->pdata[i]))
            return TRUE;
    }
    return system->marker && !harness_has(harness, system->marker);
}

/* Even the staff's own command could find such a file first. */
static gboolean may_shadow_header(const Harness *harness)
{
    g_autoptr(GPtrArray) files = files_list(harness->build->project);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (compiler_calls_is_source(file) || files_is_beneath(harness->staff, file))
            continue;
        g_autofree char *name = g_path_get_basename(file);
        g_autofree char *quoted = g_regex_escape_string(name, -1);
        g_autofree char *include = g_strdup_printf("#\\s*include\\s*[<\"](.*/)?%s[>\"]", quoted);
        if (text_matches(file, "\\.[gp]ch(/|$)|(^|/)(bits|sys|gnu)/") ||
            (text_matches(name, "^[^.]*(\\.h\\w*)?$") &&
             (files_is_beneath("/usr/include", name) || harness_mentions(harness, include))))
            return TRUE;
    }
    return FALSE;
}

/* nvcc links files of its own that are gone when it ends. */
static gboolean can_relink(const Harness *harness)
{
    g_autoptr(GPtrArray) cuda =
        lookup_matches(harness->staff, (const char *const[]){"**.cu", NULL});
    return cuda->len == 0 && harness_main(harness) &&
           !build_system_of(harness->build->spec)->check_harness;
}

static gboolean watch(Harness *harness, const char *file, GError **error)
{
    g_autofree char *path = g_build_filename(harness->build->project, file, NULL);
    /* A folder above it could be swapped as well. */
    for (uint32_t events = IN_CLOSE_WRITE | IN_MODIFY | IN_ATTRIB;
         strcmp(path, harness->build->folder) != 0; events = 0) {
        int number = inotify_add_watch(harness->changes, path, events | IN_MOVE_SELF);
        if (number < 0)
            return fault_errno(error, "watch", path);
        g_hash_table_insert(harness->watched, GINT_TO_POINTER(number), (char *)file);
        *strrchr(path, '/') = '\0';
    }
    return TRUE;
}

/* A build script could put the file back before the build ends. */
static gboolean watch_rust_sources(Harness *harness, GError **error)
{
    for (guint i = 0; i < harness->files->len; i++) {
        if (!g_str_has_suffix(harness->files->pdata[i], ".rs"))
            continue;
        if (harness->changes < 0)
            harness->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        if (!watch(harness, harness->files->pdata[i], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_unchanged(const Harness *harness, GError **error)
{
    struct inotify_event event;
    if (harness->changes < 0 || read(harness->changes, &event, sizeof event) <= 0)
        return TRUE;
    const char *file = g_hash_table_lookup(harness->watched, GINT_TO_POINTER(event.wd));
    return harness_refuse(harness, error, "it changes %s", file ? file : "the harness");
}

Harness *harness_new(Build *build, const char *tree, GError **error)
{
    const char *starter = build->builder->starter;
    g_autoptr(Harness) harness = g_new(Harness, 1);
    *harness = (Harness){.build = build,
                         .tree = tree,
                         .staff = g_canonicalize_filename(build->spec->dir, starter),
                         .is_starter = strcmp(tree, starter) == 0,
                         .changes = -1,
                         .watched = g_hash_table_new(NULL, NULL)};
    harness->files = overlay_staff_files(build->spec, harness->staff);
    harness->is_recorded =
        can_relink(harness) && (student_says_how_to_build(harness) || may_shadow_header(harness));
    if ((harness->is_recorded && !compiler_calls_start(build, error)) ||
        !watch_rust_sources(harness, error))
        return NULL;
    return g_steal_pointer(&harness);
}

void harness_free(Harness *harness)
{
    g_clear_pointer(&harness->starter, build_free);
    descriptor_close(harness->changes);
    g_hash_table_unref(harness->watched);
    g_ptr_array_unref(harness->files);
    g_free(harness->staff);
    g_free(harness);
}

/* The artifact, and then the shared libraries that were built with it. */
static GPtrArray *loaded_files(const Build *build)
{
    GPtrArray *files =
        lookup_matches(build->folder, (const char *const[]){"**.so", "**.so.*", NULL});
    for (guint i = files->len; i-- > 0;) {
        g_autofree char *relative = files->pdata[i];
        files->pdata[i] = g_build_filename(build->folder, relative, NULL);
    }
    g_ptr_array_insert(files, 0, g_strdup(build->artifact));
    g_ptr_array_add(files, NULL);
    return files;
}

static json_t *reserved_in(const Build *build, const GPtrArray *files, GError **error)
{
    g_autoptr(json_t) request = json_pack("{sb}", "only_libraries", build->is_relinked);
    WorkerCall call = {.task = "reserved",
                       .subject = "The program",
                       .request = request,
                       .files = (Words)files->pdata};
    return worker_call(build->builder->jail, &call, error);
}

static gboolean check_symbols(Harness *harness, GError **error)
{
    g_autoptr(GPtrArray) files = loaded_files(harness->build);
    if (harness->build->is_relinked && !files->pdata[1])
        return TRUE;
    g_autoptr(json_t) reply = reserved_in(harness->build, files, error);
    json_t *defined = json_object_get(reply, "defined");
    if (json_object_size(defined) == 0)
        return reply != NULL;
    /* A sanitizer's runtime defines them, and so may the harness. */
    const Build *starter = harness_starter(harness);
    g_autoptr(GPtrArray) their_files = starter ? loaded_files(starter) : NULL;
    g_autoptr(json_t) theirs = starter ? reserved_in(starter, their_files, NULL) : NULL;
    for (Words name = reserved_functions; *name; name++) {
        const json_t *number = json_object_get(defined, *name);
        size_t file = (size_t)json_integer_value(number);
        if (!number || file >= files->len - 1 ||
            json_object_get(json_object_get(theirs, "defined"), *name))
            continue;
        g_autofree char *library = g_path_get_basename(files->pdata[file]);
        return harness_refuse_function(harness, file ? library : "your code", *name, error);
    }
    return TRUE;
}

/* With link-time optimisation, rustc leaves no symbol to find. */
static gboolean check_rust_exports(const Harness *harness, GError **error)
{
    g_autofree char *project = g_canonicalize_filename(harness->build->spec->dir, harness->tree);
    g_autoptr(GPtrArray) files = harness->changes >= 0
                                     ? lookup_matches(project, (const char *const[]){"**.rs", NULL})
                                     : NULL;
    g_autofree char *names = g_strjoinv("|", (char **)reserved_functions);
    g_autofree char *pattern = g_strdup_printf(
        "^\\s*#\\[(?:unsafe\\()?(?:no_mangle[^{;]{0,200}?\\bfn\\s+|export_name\\s*=\\s*\")(%s)\\b",
        names);
    for (guint i = 0; files && i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *path = g_build_filename(harness->build->project, file, NULL);
        g_auto(Descriptor) fd = files_open_beneath(project, file);
        g_autoptr(GBytes) text = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
        g_autofree char *name = text ? text_capture(text, pattern) : NULL;
        if (name && !harness_has(harness, file) && !file_has(harness->staff, file, pattern) &&
            g_file_test(path, G_FILE_TEST_EXISTS))
            return harness_refuse_function(harness, file, name, error);
    }
    return TRUE;
}

gboolean harness_enforce(Harness *harness, GError **error)
{
    const BuildSystem *system = build_system_of(harness->build->spec);
    g_autoptr(GPtrArray) calls =
        harness->is_recorded ? compiler_calls_finish(harness->build) : NULL;
    if (calls && !relink(harness, calls, error))
        return FALSE;
    if (harness->is_starter)
        return TRUE;
    /* Where only build files or data are protected, the whole program is the student's. */
    gboolean has_code = FALSE;
    for (guint i = 0; i < harness->files->len; i++) {
        const char *file = harness->files->pdata[i];
        has_code |=
            compiler_calls_is_source(file) || text_matches(file, "(?i)\\.(rs|cu|f|f\\d\\d)$");
    }
    return !has_code || (check_unchanged(harness, error) &&
                         (!system->check_harness || system->check_harness(harness, error)) &&
                         check_rust_exports(harness, error) && check_symbols(harness, error));
}
