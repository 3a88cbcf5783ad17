#include "grader/build/cargo.h"

#include "grader/assets/assets.h"
#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/cargo_log.h"
#include "grader/build/cargo_prune.h"
#include "grader/build/relink.h"
#include "grader/build/tests.h"
#include "grader/intake/lookup.h"

#include <sys/stat.h>
#include <unistd.h>

#define WRAPPER "rustc.sh"

/* Flags, since they outrank a .cargo/config.toml of the student's. */
static gboolean add_vendored_source(GStrvBuilder *command, Jail *jail, const char *vendor,
                                    GError **error)
{
    g_autofree char *view = jail_expose(jail, vendor, (const char *const[]){"", NULL}, error);
    if (!view)
        return FALSE;
    g_autofree char *escaped = g_strescape(view, NULL);
    g_autofree char *directory = g_strdup_printf("source.staff.directory=\"%s\"", escaped);
    g_strv_builder_add_many(command, "--config", "source.crates-io.replace-with=\"staff\"",
                            "--config", directory, NULL);
    return TRUE;
}

static GStrv cargo_command(const Build *build, Words action, GError **error)
{
    const CargoSettings *settings = build->spec->system.settings;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *target = g_build_filename(build->folder, "target", NULL);
    g_strv_builder_add_many(command, build->builder->rust->cargo, *action, "--offline", "--verbose",
                            "--color=never", "--message-format=json", "--target-dir", target,
                            "--profile", settings->profile, NULL);
    g_strv_builder_addv(command, (const char **)action + 1);
    for (Words feature = settings->features; feature && *feature; feature++)
        g_strv_builder_add_many(command, "--features", *feature, NULL);
    if (settings->vendor &&
        !add_vendored_source(command, build->builder->jail, settings->vendor, error))
        return NULL;
    return g_strv_builder_end(command);
}

static gboolean sets_workspace_wrapper(const char *folder)
{
    g_autoptr(GPtrArray) configs = lookup_matches(
        folder, (const char *const[]){"lab/.cargo/config*", "lab/**/.cargo/config*", NULL});
    for (guint i = 0; i < configs->len; i++) {
        g_auto(Descriptor) fd = files_open_beneath(folder, configs->pdata[i]);
        g_autoptr(GBytes) text = fd >= 0 ? files_map_descriptor(fd, NULL) : NULL;
        if (text && text_has_match(text, "workspace-wrapper"))
            return TRUE;
    }
    return FALSE;
}

static Job *run_cargo(Build *build, Words command, GError **error)
{
    /* cargo's search for a workspace stops at its home, so no Cargo.toml above can interfere. */
    g_autofree char *home = g_strconcat("CARGO_HOME=", build->folder, NULL);
    g_autofree char *rustc = g_strconcat("RUSTC=", build->builder->rust->rustc, NULL);
    g_autofree char *wrapper =
        g_strconcat("RUSTC_WRAPPER=", build->job_folder->path, "/" WRAPPER, NULL);
    g_autofree char *scratch =
        g_strconcat("CARGO_BUILD_BUILD_DIR=", build->folder, "/target", NULL);
    /* Even when empty, the last changes symbols' hashes, and with them the code's layout: the
     * rebuild would no longer fit a student's profile. */
    const char *const environment[] = {
        home,
        rustc,
        wrapper,
        scratch,
        "CARGO_TERM_PROGRESS_WHEN=never",
        sets_workspace_wrapper(build->folder) ? "RUSTC_WORKSPACE_WRAPPER=" : NULL,
        NULL};
    return build_step(build, command, environment, error);
}

/* Outside the build's folder, so that the build cannot change it. */
static gboolean install_wrapper(const Build *build, GError **error)
{
    g_autofree char *path = g_build_filename(build->job_folder->path, WRAPPER, NULL);
    return files_write(path, asset_rustc_sh, strlen(asset_rustc_sh), error) &&
           (chmod(path, 0755) == 0 || fault_errno(error, "change", path));
}

static gboolean failed_to_start(const Job *step)
{
    return step && !job_succeeded(step) && g_bytes_get_size(step->out) == 0;
}

/* A lock file may be newer than cargo, or pin other versions than those at hand. A workspace has
 * it at its top. */
static gboolean drop_lock_files(const Build *build)
{
    gboolean dropped = FALSE;
    for (g_autofree char *folder = g_strdup(build->project); strcmp(folder, build->folder) != 0;
         *strrchr(folder, '/') = '\0') {
        g_autofree char *lock = g_build_filename(folder, "Cargo.lock", NULL);
        g_autofree char *real = files_real_path(lock);
        dropped |= strcmp(lock, real) == 0 && unlink(lock) == 0;
    }
    return dropped;
}

Job *cargo_run(Build *build, Words action, GError **error)
{
    const CargoSettings *settings = build->spec->system.settings;
    g_auto(GStrv) command = cargo_command(build, action, error);
    g_autoptr(Job) step = command ? run_cargo(build, (Words)command, error) : NULL;
    if (failed_to_start(step) && drop_lock_files(build)) {
        job_free(step);
        step = run_cargo(build, (Words)command, error);
    }
    if (failed_to_start(step) &&
        cargo_prune(build, run_cargo, settings->name, settings->features)) {
        job_free(step);
        step = run_cargo(build, (Words)command, error);
    }
    if (step)
        build_name_command(build, (Words)command);
    return g_steal_pointer(&step);
}

static gboolean run(Build *build, const void *data, GError **error)
{
    const CargoSettings *settings = data;
    if (!builder_rust(build->builder, error) || !install_wrapper(build, error))
        return FALSE;
    g_autoptr(GPtrArray) manifest =
        lookup_required(build->project, (const char *const[]){"Cargo.toml", NULL}, error);
    g_autofree char *option = g_strconcat("--", settings->kind ? settings->kind : "bins", NULL);
    g_autoptr(Job) step =
        manifest
            ? cargo_run(build, (const char *const[]){"build", option, settings->name, NULL}, error)
            : NULL;
    return step && ((job_succeeded(step) && cargo_log_read(build, settings, step)) ||
                    cargo_log_explain(build, settings->profile, step, error));
}

static gboolean check_rustc_flags(const Harness *harness, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(harness->build->compiler_log, " \n'`", -1);
    for (char **word = words; *word; word++) {
        const char *value = strchr(*word, '=');
        gboolean is_link_option = text_matches(*word, "link[-_]args?=");
        if ((is_link_option && relink_redirects(value + 1)) ||
            (g_str_has_prefix(*word, "-Wl,") && relink_redirects(*word)))
            return harness_refuse(harness, error, "it links with %s", *word);
        if (text_matches(*word, "^(--extern=)?(std|core)="))
            return harness_refuse(harness, error, "it has a dependency in place of Rust's library");
    }
    return TRUE;
}

static gboolean check_harness(Harness *harness, GError **error)
{
    const char *source = harness->build->main_source;
    const Build *starter = source && harness_has(harness, source) ? NULL : harness_starter(harness);
    if (starter && starter->main_source && harness_has(harness, starter->main_source))
        return harness_refuse(harness, error, "it compiles %s in place of %s",
                              source ? source : "another file", starter->main_source);
    if (harness_has(harness, "src/lib.rs") && !strstr(harness->build->compiler_log, " src/lib.rs "))
        return harness_refuse(harness, error, "it does not compile src/lib.rs");
    return harness_has(harness, "Cargo.toml") && harness->build->spec->take
               ? TRUE
               : check_rustc_flags(harness, error);
}

static const char *toolchain(Builder *builder)
{
    const RustToolchain *rust = builder_rust(builder, NULL);
    return rust ? rust->version : "none";
}

static char *program_name(const void *settings)
{
    const char *name = ((const CargoSettings *)settings)->name;
    return g_strdup(name ? name : "library");
}

static gboolean is_library(const void *settings)
{
    return g_strcmp0(((const CargoSettings *)settings)->kind, "lib") == 0;
}

static gboolean choose_target(Rubric *rubric G_GNUC_UNUSED, const Node *node, void *target,
                              GError **error)
{
    static const char *const kinds[] = {"bin", "test", "bench", "example"};
    CargoSettings *settings = target;
    const char *names[] = {settings->bin, settings->test, settings->bench, settings->example};
    settings->kind = "lib";
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (names[i] && settings->name)
            return node_fault(node_get(node, kinds[i]), error,
                              "cannot stand beside `%s`; give each its own build", settings->kind);
        if (names[i]) {
            settings->kind = kinds[i];
            settings->name = names[i];
        }
    }
    return TRUE;
}

static char *debug_fix(const void *settings)
{
    g_autofree char *lines = cargo_profile_lines(((const CargoSettings *)settings)->profile);
    return g_strdup_printf(
        "Put these lines in Cargo.toml, and remove any other `debug`, `strip`, "
        "`opt-level` or rustflags that applies to this profile:\n%s\nstrip = false",
        lines);
}

/* rustc names a unit SOURCE/@/PART, and a skeleton's .dwo file PROGRAM-HASH.PART. */
static gboolean owns_unit(const Build *build, const DebugUnit *unit)
{
    const CargoSettings *settings = build->spec->system.settings;
    g_autofree char *crate = g_strdelimit(program_name(settings), "-", '_');
    g_autofree char *skeleton = g_strconcat(crate, "-", NULL);
    g_autofree char *file = g_path_get_basename(unit->name);
    if (g_str_has_suffix(file, ".dwo"))
        return g_str_has_prefix(file, skeleton);
    g_autofree char *source =
        g_strconcat(build->main_source ? build->main_source : "", "/@/", NULL);
    return strstr(unit->name, source) != NULL && !strstr(unit->name, "library/");
}

static gboolean blank_sources(const char *project, GError **error)
{
    static const char empty[] = "#![allow(warnings)]\npub fn main() {}\n";
    g_autoptr(GPtrArray) files = files_list(project);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *path = g_build_filename(project, file, NULL);
        /* Vendored crates carry checksums. */
        if (g_str_has_suffix(file, ".rs") && !g_str_has_prefix(file, "vendor/") &&
            !files_write(path, empty, strlen(empty), error))
            return FALSE;
    }
    return TRUE;
}

/* The folder is the only sign of the profile: target/PROFILE/, with a triple before or deps/
 * after it. A program that was copied elsewhere gets the benefit of the doubt. */
static char *other_origin(const void *data, const char *path)
{
    const char *profile = ((const CargoSettings *)data)->profile;
    g_autoptr(GBytes) text = g_bytes_new_static(path, strlen(path));
    g_autofree char *folder =
        text_capture(text, "(?|(?:^|[/\\\\])target[/\\\\]([^/\\\\]+)|(?:^|[/"
                           "\\\\])(release|debug))[/\\\\](?:deps[/\\\\])?[^/\\\\]+$");
    gboolean same = !folder || strcmp(folder, profile) == 0 ||
                    (strcmp(profile, "dev") == 0 && strcmp(folder, "debug") == 0);
    return same ? NULL : g_steal_pointer(&folder);
}

static char *suggest(const Build *build, gboolean profiling)
{
    return g_strdup_printf("{profile: %s, bin: \"%s\"}", profiling ? "profiling" : "release",
                           build->target);
}

const BuildSystem cargo_system = {
    .schema =
        {
            .key = "cargo",
            .fields =
                (const Field[]){
                    FIELD(CargoSettings, profile, read_text, OPTIONAL),
                    FIELD(CargoSettings, bin, read_text, OPTIONAL),
                    FIELD(CargoSettings, test, read_text, OPTIONAL),
                    FIELD(CargoSettings, bench, read_text, OPTIONAL),
                    FIELD(CargoSettings, example, read_text, OPTIONAL),
                    FIELD(CargoSettings, features, read_words, OPTIONAL),
                    FIELD(CargoSettings, vendor, read_folder, OPTIONAL),
                    {0},
                },
            .size = sizeof(CargoSettings),
            .defaults = &(const CargoSettings){.profile = "release"},
            .finish = choose_target,
        },
    .run = run,
    .program_name = program_name,
    .debug_fix = debug_fix,
    .settings_files =
        (const char *const[]){"**/Cargo.toml", "**/Cargo.lock", "**/.cargo/config*", NULL},
    .has_workspaces = TRUE,
    .toolchain = toolchain,
    .owns_unit = owns_unit,
    .blank_sources = blank_sources,
    .other_origin = other_origin,
    .check_harness = check_harness,
    .is_library = is_library,
    .tests = &cargo_test_runner,
    .marker = "Cargo.toml",
    .suggest = suggest,
};
