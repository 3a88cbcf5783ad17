#include "grader/student/handin.h"

#include "grader/base/fault.h"
#include "grader/base/text.h"
#include "grader/checks/check.h"
#include "grader/intake/intake.h"
#include "grader/intake/lookup.h"
#include "grader/intake/pack.h"

static const Limits cargo_limits = {.seconds = 120,
                                    .memory = 4ULL << 30,
                                    .processes = 1024,
                                    .disk = 4ULL << 30,
                                    .output = 16 << 20};

GStrv handin_wanted(const Rubric *rubric)
{
    g_autoptr(GStrvBuilder) globs = g_strv_builder_new();
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        if (check_kind_of(check)->reads)
            g_strv_builder_addv(globs,
                                (const char **)check_kind_of(check)->reads(check->kind.settings));
    }
    return g_strv_builder_end(globs);
}

/* The settings of a cargo build at the top of the lab; NULL for any other. */
static const Node *crate_settings(const BuildSpec *spec)
{
    return strcmp(spec->dir, ".") == 0 ? node_get(spec->node, "cargo") : NULL;
}

static gboolean is_crate(const Lab *lab, const char *folder)
{
    for (guint i = 0; i < lab->rubric->builds->len; i++) {
        if (crate_settings(lab->rubric->builds->pdata[i]))
            return files_is_beneath(folder, "Cargo.toml");
    }
    return FALSE;
}

/* As the student would run it. --locked keeps it from writing Cargo.lock. */
static Job *ask_cargo(Lab *lab, const char *folder, const char *target, Words arguments,
                      const char *setting)
{
    const RustToolchain *rust = builder_rust(&lab->builder, NULL);
    if (!rust)
        return NULL;
    g_auto(GStrv) start = words_join((const char *const[]){rust->cargo, NULL}, arguments);
    g_auto(GStrv) command =
        words_join((Words)start, (const char *const[]){"--offline", "--color=never", "--target-dir",
                                                       target, NULL});
    g_autofree char *rustc = g_strconcat("RUSTC=", rust->rustc, NULL);
    JobSpec spec = {.policy = JOB_STAFF,
                    .command = (Words)command,
                    .environment = (const char *const[]){rustc, setting, NULL},
                    .directory = folder,
                    .limits = cargo_limits};
    return job_run(lab->jail, &spec, NULL);
}

static char *package(Lab *lab, const char *folder, json_t *notes)
{
    g_autofree char *target = jail_private_path(lab->jail, "package");
    g_autoptr(Job) job = ask_cargo(lab, folder, target,
                                   (const char *const[]){"package", "--locked", "--allow-dirty",
                                                         "--no-verify", "--no-metadata", NULL},
                                   NULL);
    g_autoptr(GPtrArray) crates =
        lookup_matches(target, (const char *const[]){"package/*.crate", NULL});
    if (job && job_succeeded(job) && crates->len == 1)
        return g_build_filename(target, crates->pdata[0], NULL);
    g_autofree char *cause = job ? text_capture(job->err, "^error: (.*)") : NULL;
    if (job)
        json_append_printf(notes,
                           "Checked the folder as it is, since `cargo package` fails: %s. Run "
                           "`cargo build`, and then `cargo package`, to see more",
                           cause ? cause : "it made no single crate");
    return NULL;
}

/* `cargo clean` checks a profile without compiling, here on a folder that does not exist. */
static gboolean knows_profile(Lab *lab, const char *folder, const char *profile,
                              const char *setting)
{
    g_autofree char *nowhere = jail_private_path(lab->jail, "nowhere");
    g_autoptr(Job) job =
        ask_cargo(lab, folder, nowhere,
                  (const char *const[]){"clean", "--locked", "--profile", profile, NULL}, setting);
    return job && job_succeeded(job);
}

static void note_lost_profiles(Lab *lab, const char *folder, const char *tree, json_t *notes)
{
    g_autofree char *no_home = g_strconcat("CARGO_HOME=", lab->jail->root, NULL);
    for (guint i = 0; i < lab->rubric->builds->len; i++) {
        const Node *profile = node_get(crate_settings(lab->rubric->builds->pdata[i]), "profile");
        if (profile && strcmp(profile->text, "release") != 0 &&
            !knows_profile(lab, tree, profile->text, no_home) &&
            knows_profile(lab, folder, profile->text, NULL))
            json_append_printf(notes,
                               "[profile.%s] works here, but is not in what you hand in: it lives "
                               "in ~/.cargo/config.toml or a workspace's root. Add it to this "
                               "crate: printf '\\n[profile.%s]\\ninherits = \"release\"\\ndebug = "
                               "true\\n' >> Cargo.toml",
                               profile->text, profile->text);
    }
}

static char *clean_tree(Lab *lab, const char *prepared, GError **error)
{
    g_autoptr(json_t) unused = json_array();
    return intake_submission(lab->jail, &(Submission){.path = prepared}, lab->starter->tree, unused,
                             error);
}

char *handin_prepare(Lab *lab, const char *folder, json_t *notes)
{
    char *crate = is_crate(lab, folder) ? package(lab, folder, notes) : NULL;
    g_autofree char *tree = clean_tree(lab, crate ? crate : folder, NULL);
    if (tree)
        traps_find(lab, folder, tree, crate != NULL, notes);
    if (tree && crate)
        note_lost_profiles(lab, folder, tree, notes);
    return crate ? crate : g_strdup(folder);
}

gboolean handin_pack(Lab *lab, const char *prepared, const char *path, GError **error)
{
    gboolean as_zip = g_str_has_suffix(path, ".zip");
    if (!g_regex_match_simple("\\.(crate|zip|tgz|tar\\.gz)$", path, G_REGEX_RAW, 0))
        return fault(error, FAULT_STAFF,
                     "--pack takes a name that ends with .tar.gz, .tgz, .zip or .crate");
    if (g_str_has_suffix(prepared, ".crate") && !as_zip) {
        g_autoptr(GBytes) crate = files_map(prepared, error);
        return crate && g_file_set_contents(path, g_bytes_get_data(crate, NULL),
                                            (gssize)g_bytes_get_size(crate), error);
    }
    g_autofree char *tree = clean_tree(lab, prepared, error);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *earlier_archive = tree ? g_build_filename(tree, name, NULL) : NULL;
    if (tree)
        files_remove(earlier_archive);
    return tree && pack_folder(tree, path, as_zip ? PACK_ZIP : PACK_TAR_GZ, error);
}
