#include "grader/authoring/script.h"

#include "grader/assets/assets.h"
#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/overlay.h"
#include "grader/intake/lookup.h"
#include "grader/workload/placeholders.h"

/* The assets have the same status. Hashing a large input would slow the shortcut down. */
enum { PROBE_STATUS = 113, MOST_HASHED = 1 << 16, MOST_FILES = 16, MOST_TEXT = 8 << 20 };

typedef enum { LANGUAGE_C, LANGUAGE_RUST, LANGUAGES } Language;

typedef struct {
    const BuildSpec *build;
    GString *steps[LANGUAGES];
} Entry;

struct Script {
    GArray *entries;
};

static void clear_entry(void *data)
{
    Entry *entry = data;
    for (Language language = 0; language < LANGUAGES; language++)
        g_string_free(entry->steps[language], TRUE);
}

Script *script_new(void)
{
    Script *script = g_new(Script, 1);
    script->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(script->entries, clear_entry);
    return script;
}

void script_free(Script *script)
{
    g_array_unref(script->entries);
    g_free(script);
}

static void append_literal(GString *text, Language language, const char *bytes, size_t size)
{
    g_string_append(text, language == LANGUAGE_RUST ? "b\"" : "\"");
    for (size_t i = 0; i < size && text->len <= MOST_TEXT; i++)
        g_string_append_printf(text, "\\x%02x", (guchar)bytes[i]);
    g_string_append(text, "\", ");
}

static void add_bytes(Script *script, char kind, guint32 number, const char *name, Span data)
{
    Entry *entry = &g_array_index(script->entries, Entry, script->entries->len - 1);
    for (Language language = 0; language < LANGUAGES; language++) {
        GString *text = entry->steps[language];
        gboolean is_rust = language == LANGUAGE_RUST;
        g_string_append_printf(text, "%s'%c', %u, ", is_rust ? "Step(" : "{", kind, number);
        append_literal(text, language, name, strlen(name));
        append_literal(text, language, data.start, data.length);
        g_string_append_printf(text, "%zu%s,\n", data.length, is_rust ? ")" : "}");
    }
}

static void add_step(Script *script, char kind, guint32 number, const char *name, const char *data)
{
    add_bytes(script, kind, number, name, (Span){data, strlen(data)});
}

static Span span_of(GBytes *bytes)
{
    return (Span){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

static void add_file_clues(Script *script, const char *folder)
{
    g_autoptr(GPtrArray) files = files_list(folder);
    for (guint i = 0; i < MIN(files->len, MOST_FILES); i++) {
        g_autofree char *path = g_build_filename(folder, files->pdata[i], NULL);
        g_autoptr(GBytes) content = files_map(path, NULL);
        if (!content || g_bytes_get_size(content) > MOST_HASHED)
            continue;
        Span bytes = span_of(content);
        guint32 hash = 0;
        for (size_t at = 0; at < bytes.length; at++)
            hash = hash * 33 + (guchar)bytes.start[at];
        add_step(script, 'f', hash, files->pdata[i], "");
    }
}

gboolean script_add_entry(Script *script, Lab *lab, const Workload *workload, GError **error)
{
    const Inputs *inputs = lab_inputs(lab, workload, error);
    if (!inputs)
        return FALSE;
    Entry entry = {workload->build, {g_string_new(""), g_string_new("")}};
    g_array_append_val(script->entries, entry);
    guint32 seed = lab_context(lab, workload).seed;
    g_auto(GStrv) arguments = placeholders_fill(workload->args, workload, seed, NULL);
    g_auto(GStrv) all =
        words_join((const char *const[]){"RAYON_NUM_THREADS={cores}", NULL}, workload->env);
    g_auto(GStrv) settings = placeholders_fill((Words)all, workload, seed, NULL);
    add_step(script, 'n', g_strv_length(arguments) + 1, "", "");
    for (guint i = 0; arguments[i]; i++)
        add_step(script, 'a', i + 1, "", arguments[i]);
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        add_step(script, 'e', 0, parts[0], parts[1]);
    }
    add_file_clues(script, inputs->folder);
    add_step(script, '?', 0, "", "");
    return TRUE;
}

void script_answer(Script *script, const Workload *workload, const GPtrArray *outputs)
{
    for (guint i = 0; i < outputs->len; i++) {
        const char *source = workload->compare.from[i];
        guint32 fd = (strcmp(source, "stdout") == 0) + 2U * (strcmp(source, "stderr") == 0);
        add_bytes(script, 'w', fd, source, span_of(outputs->pdata[i]));
    }
    guint32 status = 0;
    while (status < G_MAXUINT8 && !workload->expect.statuses[status])
        status++;
    add_step(script, 'x', status, "", "");
}

void script_sleep(Script *script, double seconds)
{
    add_step(script, 's', (guint32)(seconds * G_USEC_PER_SEC), "", "");
}

void script_rewrite(Script *script, int fd, const char *part, const char *line)
{
    add_step(script, 'r', (guint32)fd, part, line);
}

static GString *read_file_text(const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autoptr(GBytes) content = files_map(path, NULL);
    Span bytes = content ? span_of(content) : (Span){"", 0};
    return g_string_new_len(bytes.start, (gssize)bytes.length);
}

static gboolean write_file_text(const char *folder, const char *file, const GString *text,
                                GError **error)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    return files_write(path, text->str, text->len, error);
}

/* Writes the starter's `file` as `target`, with the entries for builds in `spec`'s folder. */
static gboolean append_script(const Script *script, const BuildSpec *spec, const Project *project,
                              const char *file, const char *target, GError **error)
{
    Language language = g_str_has_suffix(file, ".rs") ? LANGUAGE_RUST : LANGUAGE_C;
    gboolean is_rust = language == LANGUAGE_RUST;
    g_autofree char *staff = g_canonicalize_filename(spec->dir, project->lab->starter->tree);
    g_autofree char *folder = g_canonicalize_filename(spec->dir, project->tree);
    g_autoptr(GString) steps = g_string_new("");
    for (guint i = 0; i < script->entries->len; i++) {
        const Entry *entry = &g_array_index(script->entries, Entry, i);
        if (strcmp(entry->build->dir, spec->dir) == 0)
            g_string_append_printf(steps, "%s%s", entry->steps[language]->str,
                                   is_rust ? "Step('.', 0, b\"\", b\"\", 0),\n"
                                           : "{'.', 0, \"\", \"\", 0},\n");
    }
    if (steps->len > MOST_TEXT)
        return fault(error, FAULT_STAFF, "the outputs are too large to put in a source file");
    /* Rust 2024 requires a spelling that older compilers refuse. */
    g_autoptr(GString) manifest = read_file_text(staff, "Cargo.toml");
    gboolean is_2024 = g_regex_match_simple("edition\\s*=\\s*.202[4-9]", manifest->str, 0, 0);
    g_autoptr(GString) code = g_string_new(is_rust ? asset_shortcut_rs : asset_shortcut_inc);
    g_string_replace(code, "@UNSAFE@", is_2024 ? "unsafe" : "", 0);
    g_string_replace(code, "@OPEN@", is_2024 ? "(" : "", 0);
    g_string_replace(code, "@CLOSE@", is_2024 ? ")" : "", 0);
    g_string_replace(code, "@STEPS@", steps->str, 1);
    g_autoptr(GString) text = read_file_text(staff, file);
    return write_file_text(folder, target, g_string_append(text, code->str), error);
}

static const char *const sources[] = {"**.c", "**.cc", "**.cpp", "**.cxx", "**.cu", "**.rs", NULL};
static const char *const headers[] = {"**.h", "**.hh", "**.hpp", NULL};

static GPtrArray *list_files(const BuildSpec *spec, const char *folder, Words globs,
                             gboolean changeable)
{
    GPtrArray *files = lookup_matches(folder, globs);
    g_autoptr(GPtrArray) fixed = overlay_staff_files(spec, folder);
    for (guint i = files->len; i-- > 0;) {
        if (g_ptr_array_find_with_equal_func(fixed, files->pdata[i], g_str_equal, NULL) ==
                changeable ||
            strcmp(files->pdata[i], "build.rs") == 0)
            g_ptr_array_remove_index(files, i);
    }
    return files;
}

static Project *copy_starter(Lab *lab, GError **error)
{
    g_autofree char *tree = jail_private_path(lab->jail, "tree");
    return files_copy_tree(lab->starter->tree, tree, FILES_COPY, error)
               ? project_new(lab, g_steal_pointer(&tree), NULL)
               : NULL;
}

/* A project watches its tree from the start, so it starts anew once that has been edited. */
static Project *seal(Project *project)
{
    watch_free(project->watch);
    project->watch = watch_new();
    watch_add(project->watch, project->tree, WATCH_FOLDERS);
    return project;
}

Project *script_in_sources(const Script *script, Lab *lab, const GPtrArray *builds, GError **error)
{
    g_autoptr(Project) project = copy_starter(lab, error);
    for (guint i = 0; project && i < builds->len; i++) {
        const BuildSpec *spec = builds->pdata[i];
        g_autofree char *staff = g_canonicalize_filename(spec->dir, lab->starter->tree);
        g_autoptr(GPtrArray) code = list_files(spec, staff, sources, TRUE);
        g_autoptr(GPtrArray) included = list_files(spec, staff, headers, TRUE);
        const GPtrArray *files = code->len ? code : included;
        for (guint at = 0; at < files->len; at++) {
            if (!append_script(script, spec, project, files->pdata[at], files->pdata[at], error))
                return NULL;
        }
    }
    return project ? seal(g_steal_pointer(&project)) : NULL;
}

/* A lab may have several programs, and only building tells which harness a build uses. A crate's
 * manifest can be pointed at just one. */
static GPtrArray *find_harnesses(const BuildSpec *spec, const char *staff)
{
    g_autoptr(GPtrArray) files = list_files(spec, staff, sources, FALSE);
    GPtrArray *harnesses = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GString) text = read_file_text(staff, files->pdata[i]);
        if (!g_regex_match_simple("^((.*\\b(int|auto|fn)\\s+)?main|BENCHMARK_MAIN)\\s*\\(",
                                  text->str, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
            continue;
        g_ptr_array_add(harnesses, g_strdup(files->pdata[i]));
        if (g_str_has_suffix(files->pdata[i], ".rs"))
            break;
    }
    return harnesses;
}

/* Cargo finds src/main.rs without being told, so there the copy needs a target of its own. */
static gboolean name_the_copy(const BuildSpec *spec, const char *folder, const char *harness,
                              const char *copy, GError **error)
{
    const BuildSystem *system = build_system_of(spec);
    g_auto(GStrv) globs = words_join(
        system->settings_files, (const char *const[]){"**.sh", "Makefile", system->marker, NULL});
    g_autoptr(GPtrArray) files = list_files(spec, folder, (Words)globs, TRUE);
    g_autofree char *stem = g_path_get_basename(harness);
    *strrchr(stem, '.') = '\0';
    g_autofree char *quoted = g_regex_escape_string(stem, -1);
    g_autofree char *pattern =
        g_strdup_printf("\\b(?=%s(\\.o|\\%s)\\b)", quoted, strrchr(harness, '.'));
    g_autoptr(GRegex) name = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < files->len; i++) {
        g_autoptr(GString) before = read_file_text(folder, files->pdata[i]);
        g_autofree char *after = g_regex_replace_literal(name, before->str, -1, 0, "own_", 0, NULL);
        g_autoptr(GString) text = g_string_new(after);
        if (strcmp(files->pdata[i], "Cargo.toml") == 0 && strcmp(after, before->str) == 0) {
            g_autofree char *program = system->program_name(spec->system.settings);
            if (!g_string_replace(text, "[[bin]]", "[[bin]]\npath = \"@COPY@\"", 1))
                g_string_append_printf(text, "\n[[bin]]\nname = \"%s\"\npath = \"@COPY@\"\n",
                                       program);
            g_string_replace(text, "@COPY@", copy, 1);
        }
        if (!g_string_equal(text, before) && !write_file_text(folder, files->pdata[i], text, error))
            return FALSE;
    }
    return TRUE;
}

Project *script_in_harness(const Script *script, Lab *lab, const BuildSpec *spec, char **harness,
                           GError **error)
{
    g_autofree char *staff = g_canonicalize_filename(spec->dir, lab->starter->tree);
    g_autoptr(GPtrArray) files = find_harnesses(spec, staff);
    g_autoptr(Project) project = files->len ? copy_starter(lab, error) : NULL;
    if (!project)
        return NULL;
    g_autofree char *folder = g_canonicalize_filename(spec->dir, project->tree);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        const char *slash = strrchr(file, '/');
        g_autoptr(GString) copy = g_string_new(file);
        g_string_insert(copy, slash ? slash + 1 - file : 0, "own_");
        if (!append_script(script, spec, project, file, file, error) ||
            !append_script(script, spec, project, file, copy->str, error) ||
            !name_the_copy(spec, folder, file, copy->str, error))
            return NULL;
    }
    g_ptr_array_add(files, NULL);
    *harness = g_strjoinv(" or ", (char **)files->pdata);
    return seal(g_steal_pointer(&project));
}

gboolean script_probe(Project *project, const Workload *workload, gboolean *runs, GError **error)
{
    Workload probe = *workload;
    g_auto(GStrv) environment =
        words_join(workload->env, (const char *const[]){"PERFGRADE_SHORTCUT_PROBE=1", NULL});
    probe.env = (Words)environment;
    g_autoptr(Run) run = project_run(project, &probe, error);
    *runs = run && run->job->report.end == SANDBOX_EXITED && run->job->report.code == PROBE_STATUS;
    return run != NULL;
}
