#include "grader/build/compiler_calls.h"

#include "grader/base/files.h"
#include "grader/base/host.h"
#include "grader/base/text.h"

#define LOG "commands.log"

/* So that a forged log can neither keep the grader busy nor make a command too long to start. */
enum { LARGEST_LOG = 4 << 20, MOST_CALLS = 2000, MOST_WORDS = 2000, LONGEST_CALL = 100000 };

gboolean compiler_calls_is_source(const char *path)
{
    return text_matches(path, "\\.(c|cc|cpp|cxx|C|c\\+\\+)$");
}

gboolean compiler_calls_is_installed(const Build *build, const char *path)
{
    g_autofree char *plain = g_canonicalize_filename(path, "/nowhere");
    g_autofree char *real = files_real_path(path);
    const char *root = build->builder->jail->root;
    return text_matches(plain, "^/(usr|opt|bin|lib\\w*)/") && !files_relative_to(root, plain) &&
           !files_relative_to(root, real);
}

char *compiler_calls_resolve(const CompilerCall *call, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, call->folder);
    return files_real_path(absolute);
}

gboolean compiler_calls_start(Build *build, GError **error)
{
    g_autofree char *installed = host_installed_path("libexec/perfgrade/perfgrade-record.so");
    g_autofree char *library = g_build_filename(build->job_folder->path, "record.so", NULL);
    g_autofree char *preload = g_strconcat("LD_PRELOAD=", library, NULL);
    g_autofree char *log = g_strconcat("PERFGRADE_COMMANDS=", build->folder, "/" LOG, NULL);
    /* A build may run a sanitized program, which otherwise objects to any preloaded library. */
    g_autofree char *cpu =
        build->spec->cpu ? g_strconcat("PERFGRADE_CPU=", build->spec->cpu, NULL) : NULL;
    build->recording =
        g_strdupv((char *[]){preload, log, "ASAN_OPTIONS=verify_asan_link_order=0", cpu, NULL});
    return files_share(installed, library, error);
}

static void clear_word(void *word)
{
    g_free(((CallWord *)word)->text);
}

static void call_free(void *data)
{
    CompilerCall *call = data;
    g_free(call->program);
    g_free(call->folder);
    g_free(call->output);
    g_array_unref(call->words);
    g_free(call);
}

/* An option and its separate value as one word that means the same. NULL if it takes none. */
static char *join_value(const char *option, const char *value)
{
    if (text_matches(option, "^-([DUILlBTeuxo]|isystem|iquote|idirafter|include|imacros|M[FTQ])$"))
        return g_strconcat(option, value, NULL);
    if (text_matches(option, "^(--param|-mllvm|--sysroot)$"))
        return g_strconcat(option, "=", value, NULL);
    if (strcmp(option, "-target") == 0)
        return g_strconcat("--target=", value, NULL);
    if (text_matches(option, "^-Wl,--?rpath$") && g_str_has_prefix(value, "-Wl,"))
        return g_strconcat(option, value + strlen("-Wl"), NULL);
    if (strcmp(option, "-z") == 0)
        return g_strconcat("-Wl,-z,", value, NULL);
    if (text_matches(option, "^-X(linker|assembler|preprocessor)$"))
        return g_strdup_printf("-W%c,%s", option[2], value);
    return strcmp(option, "-Xclang") == 0 ? g_strconcat("-Xclang=", value, NULL) : NULL;
}

static void add_word(CompilerCall *call, const char *text)
{
    if (strcmp(text, "-c") == 0) {
        call->links = FALSE;
    } else if (g_str_has_prefix(text, "-o")) {
        g_free(call->output);
        call->output = compiler_calls_resolve(call, text + 2);
    } else if (*text == '-' || *text == '@') {
        g_array_append_vals(call->words, &(CallWord){WORD_FLAG, g_strdup(text)}, 1);
    } else {
        gboolean is_source =
            compiler_calls_is_source(text) || text_matches(text, "(?i)\\.(s|f|f\\d\\d)$");
        CallWord word = {is_source ? WORD_SOURCE : WORD_INPUT, compiler_calls_resolve(call, text)};
        g_array_append_val(call->words, word);
    }
}

static CompilerCall *call_new(const Build *build, const char *folder, Words words)
{
    CompilerCall *call = g_new(CompilerCall, 1);
    *call = (CompilerCall){.program = compiler_calls_is_installed(build, *words)
                                          ? g_canonicalize_filename(*words, "/")
                                          : g_path_get_basename(*words),
                           .folder = g_canonicalize_filename(folder, "/"),
                           .words = g_array_new(FALSE, FALSE, sizeof(CallWord)),
                           .links = TRUE};
    g_array_set_clear_func(call->words, clear_word);
    for (words++; *words; words++) {
        g_autofree char *joined = words[1] ? join_value(words[0], words[1]) : NULL;
        add_word(call, joined ? joined : *words);
        words += joined != NULL;
    }
    if (call->links && !call->output)
        call->output = compiler_calls_resolve(call, "a.out");
    return call;
}

static void note_strip(GPtrArray *calls, Words words)
{
    for (guint i = calls->len - MIN(calls->len, COMPILER_CALLS_RECENT); i < calls->len; i++) {
        CompilerCall *call = calls->pdata[i];
        for (Words word = words + 1; call->links && *word; word++) {
            g_autofree char *path = compiler_calls_resolve(call, *word);
            call->stripped |= strcmp(path, call->output) == 0;
        }
    }
}

static void add_call(GPtrArray *calls, const Build *build, const char *folder, Words words)
{
    static const char compiler[] =
        "(^|/)(\\w+-)*(g?cc|[gc]\\+\\+|clang(\\+\\+)?|gfortran)(-[\\d.]+)?$";
    static const char *const no_code[] = {"-E", "-S", "-M", "-MM", "-cc1", "-fsyntax-only", NULL};
    for (Words word = words; *word; word++) {
        if (g_strv_contains(no_code, *word))
            return;
    }
    if (text_matches(*words, "(^|[/-])strip$"))
        note_strip(calls, words);
    else if (text_matches(*words, compiler))
        g_ptr_array_add(calls, call_new(build, folder, words));
}

GPtrArray *compiler_calls_finish(Build *build)
{
    g_clear_pointer(&build->recording, g_strfreev);
    GPtrArray *calls = g_ptr_array_new_with_free_func(call_free);
    g_auto(Descriptor) fd = files_open_beneath(build->folder, LOG);
    g_autoptr(GBytes) log = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
    size_t size = 0;
    const char *text = log ? g_bytes_get_data(log, &size) : NULL;
    if (!text || size == 0 || size > LARGEST_LOG || text[size - 1] != '\0')
        return calls;
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (const char *at = text; at < text + size; at += strlen(at) + 1)
        g_ptr_array_add(fields, (char *)at);
    for (guint64 at = 0, count = 0; at + 2 < fields->len; at += count + 2) {
        if (!g_ascii_string_to_unsigned(fields->pdata[at], 10, 1, fields->len - at - 2, &count,
                                        NULL))
            break;
        g_autofree const char **words = g_new0(const char *, count + 1);
        memcpy((void *)words, (void *)&fields->pdata[at + 2], count * sizeof *words);
        const char *folder = fields->pdata[at + 1];
        const char *last = words[count - 1];
        if (calls->len < MOST_CALLS && count <= MOST_WORDS && strlen(folder) < 512 &&
            last + strlen(last) - folder <= LONGEST_CALL)
            add_call(calls, build, folder, words);
    }
    return calls;
}
