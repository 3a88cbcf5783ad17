/* Finds the link in a build's calls, and which of its words to keep. */
#include "grader/build/relink.h"

#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/relink_steps.h"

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
    else if (relink_shapes_code(flag) || is_plain_link_option(flag) ||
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
            if (!relink_compile_own(state, call, source, error))
                return FALSE;
        } else {
            g_ptr_array_add(state->inputs, g_strdup(word->text));
        }
    }
    if (state->link->stripped)
        g_ptr_array_add(state->inputs, g_strdup("-s"));
    return check_inputs(state, error);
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
    return gather_inputs(&state, error) && relink_make_clean_copy(&state, error) &&
           relink_compile_harness(&state, of_main, objects, error) &&
           relink_link_program(&state, objects, error);
}
