#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/build.h"
#include "grader/intake/lookup.h"

#include <sys/stat.h>

typedef struct {
    Words run;
    const char *artifact;
} CommandSettings;

static gboolean has_rust(Builder *builder)
{
    if (builder->starter_rust == RUST_NOT_SOUGHT) {
        g_autoptr(GPtrArray) sources =
            lookup_matches(builder->starter, (const char *const[]){"**/*.rs", NULL});
        builder->starter_rust = sources->len > 0 ? RUST_PRESENT : RUST_ABSENT;
    }
    return builder->starter_rust == RUST_PRESENT;
}

static const char *toolchain(Builder *builder)
{
    const RustToolchain *rust = has_rust(builder) ? builder_rust(builder, NULL) : NULL;
    return rust ? rust->version : "";
}

/* Rust may lie in a home folder, which is not on a build's PATH. A script may call it too. */
static gboolean run_command(Build *build, Words words, GError **error)
{
    gboolean is_rust = text_matches(*words, "^(cargo|rustc)$");
    if (!is_rust && !*toolchain(build->builder))
        return build_require_step(build, words, error);
    const RustToolchain *rust = builder_rust(build->builder, error);
    if (!rust)
        return FALSE;
    g_autofree char *folder = g_path_get_dirname(rust->rustc);
    g_autofree char *path =
        g_strconcat("PATH=", folder, ":", build->builder->jail->search_path, NULL);
    g_autofree char *home = g_strconcat("CARGO_HOME=", build->folder, NULL);
    const char *program = strcmp(*words, "cargo") == 0 ? rust->cargo : rust->rustc;
    g_auto(GStrv) command =
        words_join((const char *const[]){is_rust ? program : *words, NULL}, words + 1);
    g_autoptr(Job) step =
        build_step(build, (Words)command,
                   (const char *const[]){path, home, "CARGO_NET_OFFLINE=true", NULL}, error);
    return step && (job_succeeded(step) || build_explain(build, step, error));
}

/* An archive may have lost a script's mode. */
static gboolean accept_source(const Build *build, const char *name, GError **error)
{
    g_auto(Descriptor) fd = files_open_beneath(build->project, name);
    if (fd >= 0)
        fchmod(fd, 0755);
    return fd >= 0 ||
           fault_of_student(error, &(Failure){.cause = CAUSE_MISSING_FILE, .subject = name});
}

static gboolean run(Build *build, const void *data, GError **error)
{
    const CommandSettings *settings = data;
    g_autofree char *given = g_build_filename(build->spec->dir, settings->artifact, NULL);
    g_autofree char *in_starter = g_canonicalize_filename(given, build->builder->starter);
    gboolean is_source = !settings->run || g_file_test(in_starter, G_FILE_TEST_IS_REGULAR);
    build->artifact = g_build_filename(build->project, settings->artifact, NULL);
    if (!is_source)
        files_remove(build->artifact); /* one that was handed in proves nothing */
    return (!settings->run || run_command(build, settings->run, error)) &&
           (!is_source || accept_source(build, settings->artifact, error));
}

static char *program_name(const void *settings)
{
    return g_path_get_basename(((const CommandSettings *)settings)->artifact);
}

static char *debug_fix(const void *settings G_GNUC_UNUSED)
{
    return g_strdup("Compile with `-O2 -g`, and do not use `-s` or `strip`.");
}

const BuildSystem command_system = {
    .schema =
        {
            .key = "command",
            .fields =
                (const Field[]){
                    FIELD(CommandSettings, run, read_command, OPTIONAL),
                    FIELD(CommandSettings, artifact, read_path, REQUIRED),
                    {0},
                },
            .size = sizeof(CommandSettings),
        },
    .run = run,
    .toolchain = toolchain,
    .program_name = program_name,
    .debug_fix = debug_fix,
    .settings_files = (const char *const[]){NULL},
};
