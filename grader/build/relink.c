#include "grader/build/relink.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/includes.h"
#include "grader/build/overlay.h"
#include "grader/build/reserved.h"

typedef struct {
    Harness *harness;
    Build *build;
    const GPtrArray *calls;
    const CompilerCall *link;
    char *top;          /* the build's copy of the tree */
    char *clean_top;    /* a second copy, which the build could not write */
    GHashTable *linked; /* the staff's sources that the link names, each to its CompilerCall */
    GPtrArray *inputs;  /* the rest of the link's words */
} Relink;

/* Stands among the inputs for the object of the staff's source that follows it. */
#define PLACE "-@"

#define FOR_WORDS(word, call) \
    for (const CallWord *word = (CallWord *)(call)->words->data; \
         word && word < (CallWord *)(call)->words->data + (call)->words->len; word++)

static GPtrArray *command_in(const char *folder, const CompilerCall *call)
{
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    const char *start[] = {"env", "-C", folder, call->program};
    for (size_t i = 0; i < G_N_ELEMENTS(start); i++)
        g_ptr_array_add(command, g_strdup(start[i]));
    return command;
}

static Words finish(GPtrArray *command, const char *output)
{
    g_ptr_array_add(command, g_strdup("-o"));
    g_ptr_array_add(command, g_strdup(output));
    g_ptr_array_add(command, NULL);
    return (Words)command->pdata;
}

static gboolean shapes_code(const char *flag)
{
    return text_matches(flag, "^-(O|g|m|f|std=|stdlib=|-param=|-target=|U[A-Z_]+$|"
                              "(ansi|pthread|pg?|-coverage)$)") &&
           !text_matches(flag, "^-(mllvm|mfentry-name|f.*(plugin|charset|module|pch|underscore|"
                               "instrument-func|preprocessed|directives)|fuse-ld=.*/)");
}

gboolean relink_redirects(const char *option)
{
    return text_matches(option, "(^|,)(-T(?!text|data|bss)|-e(?!xport|h-frame|nable|xclude)|--?("
                                "entry|defsym|script|dynamic-linker|allow-multiple-definition|"
                                "wrap(?![=,](malloc|calloc|realloc|free|mem\\w+)(,|$))))");
}

static gboolean is_plain_link_option(const char *flag)
{
    return text_matches(flag, "^(-(s|static[\\w+-]*|pie|no-pie|rdynamic)|-Wl(,(-[sSE]|-O\\d|-[()]|"
                              "-B(static|dynamic)|--?rpath[=,][^,@][^,]*|--wrap[=,]\\w+|--icf=\\w+|"
                              "-z,(?!muldefs)[\\w=-]+|--build-id(=\\w+)?|--strip-(all|debug)|"
                              "--(start|end)-group|--(push|pop)-state|--?export-dynamic|"
                              "--(no-)?(as-needed|gc-sections|whole-archive|relax)))+)$");
}

/* The staff's name for the file at `path`, or NULL if it is not theirs. */
static const char *staff_file(const Relink *state, const char *path)
{
    const char *file = files_relative_to(state->build->project, path);
    return file && harness_has(state->harness, file) ? file : NULL;
}

/* The source that `word` is or was compiled from, and the call that did so; or NULL. */
static const char *source_of(const Relink *state, const CompilerCall *link, const CallWord *word,
                             const CompilerCall **compile)
{
    *compile = link;
    if (word->kind != WORD_INPUT)
        return word->kind == WORD_SOURCE ? word->text : NULL;
    for (guint i = state->calls->len; i-- > 0;) {
        const CompilerCall *call = *compile = state->calls->pdata[i];
        if (call->links || (call->output && strcmp(call->output, word->text) != 0))
            continue;
        FOR_WORDS(source, call)
        {
            g_autofree char *name = g_path_get_basename(source->text);
            if (source->kind != WORD_SOURCE || !strchr(name, '.'))
                continue;
            *strrchr(name, '.') = '\0';
            g_autofree char *object = g_strdup_printf("%s/%s.o", call->folder, name);
            if (call->output || strcmp(object, word->text) == 0)
                return source->text;
        }
    }
    return NULL;
}

static const char *main_of(const Relink *state, const CompilerCall *link,
                           const CompilerCall **compile)
{
    FOR_WORDS(word, link)
    {
        const char *source = source_of(state, link, word, compile);
        const char *file = source ? staff_file(state, source) : NULL;
        if (file && harness_defines_main(state->harness, file))
            return file;
    }
    return NULL;
}

/* The one that wrote the artifact; or else the last with the harness, which was then moved. */
static const CompilerCall *find_link(const Relink *state)
{
    const CompilerCall *moved = NULL;
    for (guint i = state->calls->len; i-- > 0;) {
        const CompilerCall *call = state->calls->pdata[i];
        const CompilerCall *compile = NULL;
        if (call->links && strcmp(call->output, state->build->artifact) == 0)
            return call;
        if (call->links && !moved && state->calls->len - i <= COMPILER_CALLS_RECENT &&
            main_of(state, call, &compile) &&
            (!g_file_test(call->output, G_FILE_TEST_EXISTS) ||
             files_same_content(call->output, state->build->artifact)))
            moved = call;
    }
    return moved;
}

static char *object_path(const Relink *state, const char *kind, guint number, const char *source)
{
    g_autofree char *name = g_path_get_basename(source);
    char *path = g_strdup_printf("%s/%s-%u-%s.o", state->build->folder, kind, number, name);
    files_remove(path);
    return path;
}

/* -x applies to the files that follow it. */
static void add_language(GPtrArray *command, const CompilerCall *call, const char *source)
{
    const char *language = "-xnone";
    FOR_WORDS(word, call)
    {
        if (text_matches(word->text, "^-x(c|c\\+\\+|none)$"))
            language = word->text;
        else if (strcmp(word->text, source) == 0)
            g_ptr_array_add(command, g_strdup(language));
    }
}

/* gcc looks for a training run's counts under the name of the output, which is another here. */
static void add_profile_name(GPtrArray *command, const CompilerCall *call, const char *source)
{
    gboolean uses_profile = FALSE;
    FOR_WORDS(word, call)
    {
        uses_profile |= text_matches(word->text, "^-f(profile-use|branch-probabilities)");
    }
    if (!uses_profile || strstr(call->program, "clang"))
        return;
    g_autofree char *file = g_path_get_basename(source);
    g_autofree char *own = g_build_filename(call->folder, file, NULL);
    g_autofree char *name = call->links ? g_strconcat(call->output, "-", file, NULL)
                                        : g_strdup(call->output ? call->output : own);
    if (text_matches(name, "\\.[^/.]+$"))
        *strrchr(name, '.') = '\0';
    g_ptr_array_add(command, g_strdup("-dumpbase"));
    g_ptr_array_add(command, g_steal_pointer(&name));
}

/* With all of the student's flags. For an object that the build did not keep. */
static gboolean compile_own(Relink *state, const CompilerCall *call, const char *source,
                            GError **error)
{
    g_autoptr(GPtrArray) command = command_in(call->folder, call);
    FOR_WORDS(word, call)
    {
        if (word->kind == WORD_FLAG && !text_matches(word->text, "^-([lLx]|Wl,)"))
            g_ptr_array_add(command, g_strdup(word->text));
    }
    add_language(command, call, source);
    add_profile_name(command, call, source);
    const char *relative = files_relative_to(call->folder, source);
    g_ptr_array_add(command, g_strdup("-w"));
    g_ptr_array_add(command, g_strdup("-c"));
    g_ptr_array_add(command, g_strdup(relative ? relative : source));
    char *object = object_path(state, "yours", state->inputs->len, source);
    g_ptr_array_add(state->inputs, object);
    return build_require_step(state->build, finish(command, object), error);
}

/* The student's folders stay off the search path, where they could hide the C library. */
static char *find_library(const Relink *state, const char *flag)
{
    const char *name = flag + strlen("-l");
    FOR_WORDS(word, state->link)
    {
        for (int i = 0; i < 2 && g_str_has_prefix(word->text, "-L"); i++) {
            g_autofree char *file =
                *name == ':' ? g_strdup_printf("%s/%s", word->text + 2, name + 1)
                             : g_strdup_printf("%s/lib%s.%s", word->text + 2, name, i ? "a" : "so");
            g_autofree char *path = compiler_calls_resolve(state->link, file);
            if (!compiler_calls_is_installed(state->build, path) &&
                g_file_test(path, G_FILE_TEST_EXISTS))
                return g_steal_pointer(&path);
        }
    }
    return strchr(name, '/') ? NULL : g_strdup(flag);
}

static gboolean add_link_flag(Relink *state, const char *flag, GError **error)
{
    if (relink_redirects(flag))
        return harness_refuse(state->harness, error, "it links with %s", flag);
    char *kept = NULL;
    if (g_str_has_prefix(flag, "-l"))
        kept = find_library(state, flag);
    else if (shapes_code(flag) || is_plain_link_option(flag) ||
             (g_str_has_prefix(flag, "-L") && compiler_calls_is_installed(state->build, flag + 2)))
        kept = g_strdup(flag);
    if (kept)
        g_ptr_array_add(state->inputs, kept);
    return TRUE;
}

/* The linker reads any other file as a script. */
static gboolean check_inputs(const Relink *state, GError **error)
{
    for (guint i = 0; i < state->inputs->len; i++) {
        const char *path = state->inputs->pdata[i];
        if (*path == '-' || compiler_calls_is_installed(state->build, path))
            continue;
        const char *relative = files_relative_to(state->build->folder, path);
        g_auto(Descriptor) fd = relative ? files_open_beneath(state->build->folder, relative) : -1;
        g_autoptr(GBytes) content = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
        if (!content || strchr(path, '\n') ||
            !(text_starts_with(content, "\177ELF") || text_starts_with(content, "!<arch>") ||
              text_starts_with(content, "!<thin>") || text_starts_with(content, "BC\xc0\xde")))
            return harness_refuse(state->harness, error,
                                  "it links %s, which is not an object or library that it keeps",
                                  path);
    }
    return TRUE;
}

static gboolean gather_inputs(Relink *state, GError **error)
{
    FOR_WORDS(word, state->link)
    {
        const CompilerCall *call = NULL;
        const char *source = source_of(state, state->link, word, &call);
        const char *file =
            source && compiler_calls_is_source(source) ? staff_file(state, source) : NULL;
        if (word->kind == WORD_FLAG) {
            if (!add_link_flag(state, word->text, error))
                return FALSE;
        } else if (file) {
            g_hash_table_insert(state->linked, (char *)file, (void *)call);
            g_ptr_array_add(state->inputs, g_strconcat(PLACE, file, NULL));
        } else if (source && (call->links || !g_file_test(word->text, G_FILE_TEST_EXISTS))) {
            if (!compile_own(state, call, source, error))
                return FALSE;
        } else {
            g_ptr_array_add(state->inputs, g_strdup(word->text));
        }
    }
    if (state->link->stripped)
        g_ptr_array_add(state->inputs, g_strdup("-s"));
    return check_inputs(state, error);
}

/* Without precompiled headers, and without the student's namesakes of the staff's headers. */
static gboolean make_clean_copy(const Relink *state, GError **error)
{
    const Harness *harness = state->harness;
    const Build *build = state->build;
    if (!overlay_tree(build->spec, harness->tree, build->builder->starter, state->clean_top, error))
        return FALSE;
    if (build->respells_includes)
        includes_respell(state->clean_top, build->builder->starter);
    g_autofree char *project = g_canonicalize_filename(build->spec->dir, state->clean_top);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < harness->files->len; i++)
        g_hash_table_add(names, g_path_get_basename(harness->files->pdata[i]));
    g_autoptr(GPtrArray) files = files_list(project);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *name = g_path_get_basename(file);
        g_autofree char *path = g_build_filename(project, file, NULL);
        if (text_matches(file, "\\.[gp]ch(/|$)") ||
            (g_hash_table_contains(names, name) && !harness_has(harness, file) &&
             !files_is_beneath(harness->staff, file)))
            files_remove(path);
    }
    return TRUE;
}

/* A setting such as -DSIZE=100 is the student's to choose. Renaming or adding code is not. */
static gboolean add_macro(const Relink *state, GPtrArray *command, const char *flag, GError **error)
{
    g_autofree char *name = g_strndup(flag + 2, strcspn(flag + 2, "=("));
    g_autofree char *quoted = g_regex_escape_string(name, -1);
    g_autofree char *setting = g_strdup_printf("(-D\\s*|definitions\\([^)]*\\b)%s\\b", quoted);
    g_autofree char *word = g_strdup_printf("\\b%s\\b", quoted);
    gboolean is_plain =
        text_matches(flag, "^-D\\w+(=([\\w. ]*|\"[^\"\\\\]*\"|[-+*/<>()\\d.eULul ]+))?$");
    if (is_plain && (text_matches(name, "^([A-Z\\d_]+|restrict)$") ||
                     harness_starter_sets(state->harness, setting)))
        g_ptr_array_add(command, g_strdup(flag));
    else if (harness_mentions(state->harness, word))
        return harness_refuse(state->harness, error, "it compiles the harness with %s", flag);
    return TRUE;
}

/* The student's folders come after the system's, and as they were handed in before as built. */
static void add_include_folders(const Relink *state, GPtrArray *command, const CompilerCall *call,
                                gboolean as_built)
{
    FOR_WORDS(word, call)
    {
        g_autoptr(GBytes) flag = g_bytes_new_static(word->text, strlen(word->text));
        g_autofree char *spelled = text_capture(flag, "\\A-(?:I|isystem|iquote|idirafter)(.+)");
        g_autofree char *folder = spelled ? compiler_calls_resolve(call, spelled) : NULL;
        if (!folder)
            continue;
        const char *relative = files_relative_to(state->top, folder);
        if (as_built)
            g_ptr_array_add(
                command,
                g_strconcat(compiler_calls_is_installed(state->build, folder) ? "-I" : "-idirafter",
                            folder, NULL));
        else if (relative)
            g_ptr_array_add(command,
                            g_strdup_printf("-idirafter%s/%s", state->clean_top, relative));
    }
}

static Job *compile_staff(const Relink *state, const CompilerCall *call, const char *file,
                          const char *object, GError **error)
{
    g_autofree char *project = g_canonicalize_filename(state->build->spec->dir, state->clean_top);
    g_autoptr(GPtrArray) command = command_in(project, call);
    FOR_WORDS(word, call)
    {
        if (text_matches(word->text, "^-fprofile-(instr-|sample-)?use=[^/]"))
            g_ptr_array_add(command,
                            g_strdup_printf("%.*s=%s/%s", (int)strcspn(word->text, "="), word->text,
                                            call->folder, strchr(word->text, '=') + 1));
        else if (shapes_code(word->text))
            g_ptr_array_add(command, g_strdup(word->text));
        else if (g_str_has_prefix(word->text, "-D") &&
                 !add_macro(state, command, word->text, error))
            return NULL;
    }
    g_autofree char *source = g_build_filename(state->build->project, file, NULL);
    add_language(command, call, source);
    add_profile_name(command, call, source);
    add_include_folders(state, command, call, FALSE);
    add_include_folders(state, command, call, TRUE);
    g_ptr_array_add(command,
                    g_strdup_printf("-fdebug-prefix-map=%s=%s", state->clean_top, state->top));
    g_ptr_array_add(command, g_strdup("-w"));
    g_ptr_array_add(command, g_strdup("-c"));
    g_ptr_array_add(command, g_strdup(file));
    return build_step(state->build, finish(command, object), NULL, error);
}

static void fill_place(const Relink *state, const char *file, const char *object)
{
    g_autofree char *place = g_strconcat(PLACE, file, NULL);
    for (guint at; g_ptr_array_find_with_equal_func(state->inputs, place, g_str_equal, &at);) {
        g_free(state->inputs->pdata[at]);
        state->inputs->pdata[at] = g_strdup(object);
    }
}

/* Sources that the link does not name go in a library: they may belong to another program, but the
 * harness must get from them whatever it needs of theirs. */
static gboolean compile_harness(const Relink *state, const CompilerCall *of_main,
                                GPtrArray *objects, GError **error)
{
    g_autofree char *library = g_build_filename(state->build->folder, "harness.a", NULL);
    files_remove(library);
    for (guint i = 0; i < state->harness->files->len; i++) {
        const char *file = state->harness->files->pdata[i];
        const CompilerCall *call = g_hash_table_lookup(state->linked, file);
        if (!compiler_calls_is_source(file) ||
            (!call && harness_defines_main(state->harness, file)))
            continue;
        g_autofree char *object = object_path(state, "harness", i, file);
        g_autoptr(Job) step = compile_staff(state, call ? call : of_main, file, object, error);
        if (!step || (call && !job_succeeded(step)))
            return step && build_explain(state->build, step, error);
        if (call) {
            fill_place(state, file, object);
            g_ptr_array_add(objects, g_steal_pointer(&object));
        } else if (job_succeeded(step) &&
                   !build_require_step(state->build,
                                       (const char *const[]){"ar", "qs", library, object, NULL},
                                       error)) {
            return FALSE;
        }
    }
    if (g_file_test(library, G_FILE_TEST_EXISTS))
        g_ptr_array_add(objects, g_steal_pointer(&library));
    return TRUE;
}

static gboolean is_staff_object(const GPtrArray *objects, const char *file)
{
    g_autofree char *archive = g_strndup(file, strcspn(file, "("));
    return g_ptr_array_find_with_equal_func((GPtrArray *)objects, archive, g_str_equal, NULL) &&
           (g_str_has_suffix(archive, ".a") || !strchr(file, '('));
}

/* It repeats the definitions of the objects that it was made from. */
static gboolean is_lto_output(const Relink *state, const char *file)
{
    g_autofree char *archive = g_strndup(file, strcspn(file, "("));
    for (guint i = 0; i < state->inputs->len; i++) {
        if (g_str_has_prefix(file, state->inputs->pdata[i]))
            return FALSE;
    }
    return !g_file_test(archive, G_FILE_TEST_EXISTS) && text_matches(file, "ltrans|lto|<internal>");
}

/* The linker sees each definition, even one that is hidden, weak, inlined later or stripped. */
static gboolean check_definitions(const Relink *state, const GPtrArray *objects, GBytes *trace,
                                  GError **error)
{
    g_autoptr(GRegex) pattern = g_regex_new("^(?:\\S*\\bld[.\\w]*: )?(.*?)(?: \\(symbol from "
                                            "plugin\\))?: (?:shared |common )?definition of (.+)",
                                            G_REGEX_RAW, 0, NULL);
    LineReader lines = text_lines(trace);
    for (Span line; text_next_line(&lines, &line);) {
        g_autofree char *text = g_strndup(line.start, line.length);
        g_auto(GStrv) parts = g_regex_split(pattern, text, 0);
        if (g_strv_length(parts) < 3 || compiler_calls_is_installed(state->build, parts[1]) ||
            is_staff_object(objects, parts[1]) || is_lto_output(state, parts[1]))
            continue;
        /* These are also natural names for a variable, which harms no harness that lacks a call. */
        g_autofree char *call = g_strdup_printf("\\b%s\\s*\\(", parts[2]);
        if (text_matches(parts[2], "^(times?|clock)$") && !harness_mentions(state->harness, call))
            continue;
        g_autofree char *name = g_path_get_basename(parts[1]);
        g_autoptr(GBytes) object = g_bytes_new_static(name, strlen(name));
        g_autofree char *source = text_capture(object, "^yours-\\d+-(.*)\\.o$");
        return harness_refuse_function(state->harness, source ? source : name, parts[2], error);
    }
    return TRUE;
}

/* The student's order gives the layout that their profile was recorded with. But the harness's
 * library must come before any object of theirs that could stand in for it. */
static void add_in_order(const Relink *state, const GPtrArray *objects, GPtrArray *command)
{
    gboolean has_library = g_str_has_suffix(objects->pdata[objects->len - 1], ".a");
    for (guint i = 0; i < objects->len; i++) {
        if (has_library ||
            !g_ptr_array_find_with_equal_func(state->inputs, objects->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(command, g_strdup(objects->pdata[i]));
    }
    for (guint i = 0; i < state->inputs->len; i++) {
        if (!has_library || !is_staff_object(objects, state->inputs->pdata[i]))
            g_ptr_array_add(command, g_strdup(state->inputs->pdata[i]));
    }
}

static gboolean link_program(const Relink *state, const GPtrArray *objects, GError **error)
{
    g_autoptr(GPtrArray) command = command_in(state->build->folder, state->link);
    add_in_order(state, objects, command);
    g_ptr_array_add(command, g_strdup("-Wl,-y,main"));
    for (Words name = reserved_functions; *name; name++)
        g_ptr_array_add(command, g_strconcat("-Wl,-y,", *name, NULL));
    g_autoptr(Job) step =
        build_step(state->build, finish(command, state->build->artifact), NULL, error);
    if (step && text_has_match(step->err, "multiple definition of .main'|symbol: main$"))
        return harness_refuse_function(state->harness, "your code", "main", error);
    return step && check_definitions(state, objects, step->err, error) &&
           check_definitions(state, objects, step->out, error) &&
           (job_succeeded(step) || build_explain(state->build, step, error));
}

/* For a harness that is in a library, or that was compiled and set aside. */
static const char *main_compiled(const Relink *state, const CompilerCall **compile)
{
    const char *file = NULL;
    for (guint i = state->calls->len; !file && i-- > 0;) {
        const CompilerCall *call = state->calls->pdata[i];
        file = call->links ? NULL : main_of(state, call, compile);
    }
    return file;
}

gboolean relink(Harness *harness, const GPtrArray *calls, GError **error)
{
    Build *build = harness->build;
    g_autofree char *top = g_build_filename(build->folder, "lab", NULL);
    g_autofree char *clean_top = g_build_filename(build->job_folder->path, "clean", NULL);
    g_autoptr(GHashTable) linked = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func(g_free);
    Relink state = {harness, build, calls, NULL, top, clean_top, linked, inputs};
    state.link = find_link(&state);
    const CompilerCall *of_main = NULL;
    const char *file = state.link ? main_of(&state, state.link, &of_main) : NULL;
    if (!file) {
        /* The protected main function may be that of another program. */
        const Build *starter = harness_starter(harness);
        if (harness->is_starter || (starter && !starter->is_relinked))
            return TRUE;
        file = state.link ? main_compiled(&state, &of_main) : NULL;
        if (!file)
            return harness_refuse(harness, error, "it does not compile and link %s",
                                  harness_main(harness));
        g_hash_table_insert(linked, (char *)file, (void *)of_main);
    }
    build->is_relinked = TRUE;
    return gather_inputs(&state, error) && make_clean_copy(&state, error) &&
           compile_harness(&state, of_main, objects, error) && link_program(&state, objects, error);
}
