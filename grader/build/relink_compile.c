/* The part of relink.h that compiles. */
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/includes.h"
#include "grader/build/overlay.h"
#include "grader/build/relink_steps.h"

GPtrArray *relink_command_in(const char *folder, const CompilerCall *call)
{
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    const char *start[] = {"env", "-C", folder, call->program};
    for (size_t i = 0; i < G_N_ELEMENTS(start); i++)
        g_ptr_array_add(command, g_strdup(start[i]));
    return command;
}

Words relink_finish_command(GPtrArray *command, const char *output)
{
    g_ptr_array_add(command, g_strdup("-o"));
    g_ptr_array_add(command, g_strdup(output));
    g_ptr_array_add(command, NULL);
    return (Words)command->pdata;
}

gboolean relink_shapes_code(const char *flag)
{
    return text_matches(flag, "^-(O|g|m|f|std=|stdlib=|-param=|-target=|U[A-Z_]+$|"
                              "(ansi|pthread|pg?|-coverage)$)") &&
           !text_matches(flag, "^-(mllvm|mfentry-name|f.*(plugin|charset|module|pch|underscore|"
                               "instrument-func|preprocessed|directives)|fuse-ld=.*/)");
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

gboolean relink_compile_own(Relink *state, const CompilerCall *call, const char *source,
                            GError **error)
{
    g_autoptr(GPtrArray) command = relink_command_in(call->folder, call);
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
    return build_require_step(state->build, relink_finish_command(command, object), error);
}

gboolean relink_make_clean_copy(const Relink *state, GError **error)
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
    g_autoptr(GPtrArray) command = relink_command_in(project, call);
    FOR_WORDS(word, call)
    {
        if (text_matches(word->text, "^-fprofile-(instr-|sample-)?use=[^/]"))
            g_ptr_array_add(command,
                            g_strdup_printf("%.*s=%s/%s", (int)strcspn(word->text, "="), word->text,
                                            call->folder, strchr(word->text, '=') + 1));
        else if (relink_shapes_code(word->text))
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
    return build_step(state->build, relink_finish_command(command, object), NULL, error);
}

static void fill_place(const Relink *state, const char *file, const char *object)
{
    g_autofree char *place = g_strconcat(PLACE, file, NULL);
    for (guint at; g_ptr_array_find_with_equal_func(state->inputs, place, g_str_equal, &at);) {
        g_free(state->inputs->pdata[at]);
        state->inputs->pdata[at] = g_strdup(object);
    }
}

gboolean relink_compile_harness(const Relink *state, const CompilerCall *of_main,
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
