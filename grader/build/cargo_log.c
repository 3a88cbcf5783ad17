#include "grader/build/cargo_log.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"

enum { QUOTED_LINES = 20, LOGGED_BYTES = 24 << 10 };

static json_t *read_record(Span line)
{
    return line.length < (1 << 20) ? json_loadb(line.start, line.length, 0, NULL) : NULL;
}

/* Only the first record that is `wanted`, so that a flood of warnings costs no memory. */
static json_t *find_record(GBytes *log, gboolean (*wanted)(const json_t *, const void *),
                           const void *data)
{
    LineReader lines = text_lines(log);
    for (Span line; text_next_line(&lines, &line);) {
        g_autoptr(json_t) record = read_record(line);
        if (wanted(record, data))
            return g_steal_pointer(&record);
    }
    return NULL;
}

static const char *kind_of(const json_t *record)
{
    const json_t *kinds = json_object_get(json_object_get(record, "target"), "kind");
    const char *kind = json_as_text(json_array_get(kinds, 0));
    return text_matches(kind, "lib$|^proc-macro$") ? "lib" : kind;
}

static gboolean is_target(const json_t *record, const void *data)
{
    const Build *build = data;
    const CargoSettings *settings = build->spec->system.settings;
    const json_t *target = json_object_get(record, "target");
    if (!json_is(record, "reason", "compiler-artifact") ||
        strcmp(kind_of(record), settings->kind ? settings->kind : "bin") != 0)
        return FALSE;
    if (!build_is_library(build->spec))
        return !settings->name || json_is(target, "name", settings->name);
    /* Its dependencies are libraries too. */
    return g_strcmp0(files_relative_to(build->project, json_get_text(record, "manifest_path")),
                     "Cargo.toml") == 0;
}

static gboolean is_message(const json_t *record, const void *level)
{
    return json_is(record, "reason", "compiler-message") &&
           json_is(json_object_get(record, "message"), "level", level);
}

static void read_codegen_option(Build *build, GString *debug_flags, const char *option)
{
    g_autofree char *plain = g_strdup(option);
    g_strdelimit(plain, "_", '-');
    if (g_str_has_prefix(plain, "opt-level=")) {
        g_free(build->optimisation);
        build->optimisation = g_strdup(strchr(plain, '=') + 1);
    } else if (g_str_has_prefix(plain, "debuginfo=") || g_str_has_prefix(plain, "strip=")) {
        g_string_append_printf(debug_flags, "%s-C %s", debug_flags->len ? " " : "", plain);
    }
}

/* cargo's own record is blind to rustflags and strip. rustc's command line is not; its last word
 * on an option wins. */
static void read_rustc_flags(Build *build, const char *line)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        return;
    g_autoptr(GString) debug_flags = g_string_new("");
    for (char **word = words; *word; word++) {
        if ((strcmp(*word, "-C") == 0 || strcmp(*word, "--codegen") == 0) && word[1])
            read_codegen_option(build, debug_flags, *++word);
        else if (g_str_has_prefix(*word, "-C"))
            read_codegen_option(build, debug_flags, *word + strlen("-C"));
        else if (g_str_has_prefix(*word, "--codegen="))
            read_codegen_option(build, debug_flags, *word + strlen("--codegen="));
        else if (strcmp(*word, "-g") == 0)
            read_codegen_option(build, debug_flags, "debuginfo=2");
        else if (strcmp(*word, "-O") == 0)
            read_codegen_option(build, debug_flags, "opt-level=2");
    }
    g_free(build->debug_flags);
    build->debug_flags = g_strdup(debug_flags->str);
}

static char *find_rustc_line(const char *program, const char *option, GBytes *log)
{
    g_autofree char *crate = g_strdelimit(g_strdup(program), "-", '_');
    g_autofree char *name = g_regex_escape_string(crate, -1);
    g_autofree char *pattern =
        g_strdup_printf("^ *Running `(.* --crate-name %s .* %s .*)`$", name, option);
    return text_capture(log, pattern);
}

json_t *cargo_log_test_programs(const Build *build, const Job *step)
{
    json_t *programs = json_array();
    LineReader lines = text_lines(step->out);
    for (Span line; text_next_line(&lines, &line);) {
        g_autoptr(json_t) record = read_record(line);
        const json_t *target = json_object_get(record, "target");
        const char *name = json_get_text(target, "name");
        const char *path = json_get_text(record, "executable");
        const char *source = files_relative_to(build->project, json_get_text(target, "src_path"));
        if (!source || !files_relative_to(build->folder, path) ||
            !json_get_flag(json_object_get(record, "profile"), "test"))
            continue;
        /* With `harness = false`, `main` is anybody's. */
        g_autofree char *call = find_rustc_line(name, "--test", step->err);
        if (call || json_get_flag(record, "fresh"))
            json_array_append_new(programs,
                                  json_pack("{ss ss ss ss}", "kind", kind_of(record), "target",
                                            name, "source", source, "path", path));
    }
    return programs;
}

gboolean cargo_log_read(Build *build, const CargoSettings *settings, const Job *step)
{
    g_autoptr(json_t) record = find_record(step->out, is_target, build);
    if (!record)
        return FALSE;
    const char *source = json_get_text(json_object_get(record, "target"), "src_path");
    const json_t *files = json_object_get(record, "filenames");
    build->artifact =
        g_strdup(build_is_library(build->spec) ? json_as_text(json_array_get(files, 0))
                                               : json_get_text(record, "executable"));
    build->main_source = g_strdup(files_relative_to(build->project, source));
    build->optimisation = g_strdup(json_get_text(json_object_get(record, "profile"), "opt_level"));
    build->target = g_strdup(json_get_text(json_object_get(record, "target"), "name"));
    const char *option =
        settings->test || settings->bench ? "(?:--test|--cfg test)" : "--crate-type bin";
    g_autofree char *call = find_rustc_line(
        build->target, build_is_library(build->spec) ? "--crate-type (?!bin)\\S+" : option,
        step->err);
    if (call)
        read_rustc_flags(build, call);
    GString *calls = g_string_new("");
    LineReader lines = text_lines(step->err);
    for (Span line; text_next_line(&lines, &line);) {
        if (g_strstr_len(line.start, (gssize)line.length, " --crate-name "))
            g_string_append_printf(calls, "%.*s\n", (int)line.length, line.start);
    }
    build->compiler_log = g_string_free(calls, FALSE);
    return TRUE;
}

char *cargo_profile_lines(const char *profile)
{
    if (strcmp(profile, "release") == 0)
        return g_strdup("[profile.release]\ndebug = true");
    if (strcmp(profile, "dev") == 0)
        return g_strdup("[profile.dev]\nopt-level = 3\ndebug = true");
    return g_strdup_printf("[profile.%s]\ninherits = \"release\"\ndebug = true", profile);
}

static gboolean mentions(const GError *error, const char *pattern)
{
    return g_regex_match_simple(pattern, error->message, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

static gboolean advise_on_crate(const Build *build, GError **error)
{
    g_autoptr(GBytes) text = g_bytes_new_static((*error)->message, strlen((*error)->message));
    g_autofree char *crate = text_capture(
        text, "(?:package named|package name:|requirement|failed to get) `(\\w[\\w-]*)");
    g_autofree char *user =
        text_capture(text, "(?:required by|dependency of) package `(\\w[\\w-]*) v\\S+ \\(");
    g_autofree char *pattern = g_strdup_printf(
        "^(?:\\[dependencies\\.|\\[dependencies\\]\\s*\\n(?:[^[\\n].*\\n|\\n)*?)%s[ =.\\]]",
        crate ? crate : "");
    g_auto(Descriptor) fd = files_open_beneath(build->project, "Cargo.toml");
    g_autoptr(GBytes) manifest = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
    /* Only for a plain dependency of the top crate is this the whole command. */
    if (crate && user && manifest && text_has_match(manifest, pattern))
        return fault_hint(error,
                          "The grader builds offline, and does not have this crate. Ask the course "
                          "staff for it, or stop using it and run: cargo remove %s",
                          crate);
    return fault_hint(error,
                      "The grader builds offline, and does not have this crate. Ask the course "
                      "staff for it, or stop using it and take it out of Cargo.toml.");
}

static gboolean advise(const Build *build, const char *profile, GError **error)
{
    g_autofree char *lines = cargo_profile_lines(profile);
    if (mentions(*error, "profile `.*` is (not defined|missing)|debug = \"|`profile\\."))
        return fault_hint(error, "The Cargo.toml that you hand in needs these lines:\n%s", lines);
    if (mentions(*error, "no matching package|offline(?! --verbose)|failed to select a version"))
        return advise_on_crate(build, error);
    if (mentions(*error, "edition|lock file version|requires rustc"))
        return fault_hint(error,
                          "The grader has cargo %s, which is too old for this. Use the "
                          "starter's `edition` and `rust-version`.",
                          build->builder->rust->version);
    if (mentions(*error, "no (bin|test|bench|example|library) target"))
        return fault_hint(error, "Keep the program's name as it is in the starter's Cargo.toml.");
    return FALSE;
}

static void log_messages(GString *log, GBytes *records)
{
    size_t most = log->len + LOGGED_BYTES;
    LineReader lines = text_lines(records);
    for (Span line; log->len < most && text_next_line(&lines, &line);) {
        g_autoptr(json_t) record = read_record(line);
        const char *rendered = json_get_text(json_object_get(record, "message"), "rendered");
        g_autofree char *text = text_printable(rendered, strlen(rendered), most - log->len);
        g_string_append(log, text);
    }
}

gboolean cargo_log_explain(const Build *build, const char *profile, const Job *step, GError **error)
{
    log_messages(build->log, step->out);
    g_autoptr(json_t) record = find_record(step->out, is_message, "error");
    if (!record) {
        build_explain(build, step, error);
        return advise(build, profile, error);
    }
    const char *rendered = json_get_text(json_object_get(record, "message"), "rendered");
    g_autoptr(GBytes) text = g_bytes_new_static(rendered, strlen(rendered));
    g_autofree char *excerpt = text_excerpt(text, "\\A", QUOTED_LINES);
    build_fail(build, CAUSE_COMPILE_ERROR, excerpt, error);
    return fault_hint(error,
                      "Fix this first error; `cargo build --profile %s` shows them all. The "
                      "grader has cargo %s.",
                      profile, build->builder->rust->version);
}
