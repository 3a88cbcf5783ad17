#include "grader/authoring/bundle.h"

#include "grader/assets/assets.h"
#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/measure/copy.h"
#include "grader/measure/remote.h"
#include "grader/rubric/document.h"

#include <sys/stat.h>

enum { SETUP_SECONDS = 3600, QUOTED_LINES = 15 };

static const char entry_point[] = "#!/bin/sh\nexec /usr/local/bin/perfgrade gradescope\n";

/* Beyond what setup.sh always installs, by a word that gives each away in the rubric. */
static const struct {
    const char *pattern;
    const char *packages;
} implied_packages[] = {{"valgrind|\"count\": \\{", "valgrind"},
                        {"clang", "clang libomp-dev"},
                        {"gfortran", "gfortran"},
                        {"\"ranks\":", "openmpi-bin libopenmpi-dev mpich libmpich-dev"},
                        {"(?i)\"tsan\"", "libomp-dev"},
                        {"\"(ssh|host_key)\"", "openssh-client"},
                        {"\"(LC_\\w+|LANG)\"", "locales-all"}};

static char *list_packages(const Rubric *rubric)
{
    g_autoptr(json_t) document = document_from_node(rubric->node, NULL);
    g_autofree char *text = json_dumps(document, 0);
    GString *packages = g_string_new("");
    for (Words package = rubric->packages; package && *package; package++)
        g_string_append_printf(packages, " %s", *package);
    for (size_t i = 0; i < G_N_ELEMENTS(implied_packages); i++) {
        if (g_regex_match_simple(implied_packages[i].pattern, text, G_REGEX_RAW, 0))
            g_string_append_printf(packages, " %s", implied_packages[i].packages);
    }
    return g_strchug(g_string_free(packages, FALSE));
}

/* The rubric's, or else the one that the lab was tried with here; "" for a lab with no Rust. */
static const char *rust_version(Lab *lab, GError **error)
{
    for (guint i = 0; !lab->rubric->rust && i < lab->rubric->builds->len; i++) {
        const BuildSpec *spec = lab->rubric->builds->pdata[i];
        const BuildSystem *system = build_system_of(spec);
        if (!system->toolchain || !*system->toolchain(&lab->builder))
            continue;
        const RustToolchain *rust = builder_rust(&lab->builder, error);
        if (rust && strchr(rust->version, '-'))
            fault(error, FAULT_STAFF,
                  "This host's Rust is %s; give a stable version under `rust` in the rubric",
                  rust->version);
        return rust && !strchr(rust->version, '-') ? rust->version : NULL;
    }
    return lab->rubric->rust ? lab->rubric->rust : "";
}

static gboolean write_script(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return files_write(path, text, strlen(text), error) &&
           (chmod(path, 0755) == 0 || fault_errno(error, "change", path));
}

gboolean bundle_write(Lab *lab, const char *path, PackFormat format, GError **error)
{
    const char *rust = rust_version(lab, error);
    if (!rust)
        return FALSE;
    g_autofree char *folder = jail_private_path(lab->jail, "bundle");
    g_autofree char *source = host_installed_path("share/perfgrade/source");
    g_autofree char *source_copy = g_build_filename(folder, ".perfgrade", "source", NULL);
    g_autofree char *packages = list_packages(lab->rubric);
    g_autoptr(json_t) pinned = *rust ? json_pack("{ss}", "rust", rust) : NULL;
    g_autoptr(GString) setup = g_string_new(asset_setup_sh);
    g_string_replace(setup, "@PACKAGES@", packages, 1);
    g_string_replace(setup, "@RUST@", rust, 1);
    return copy_lab(lab, folder, TRUE, pinned, error) &&
           files_copy_tree(source, source_copy, FILES_FOLLOW_LINKS, error) &&
           write_script(folder, "setup.sh", setup->str, error) &&
           write_script(folder, "run_autograder", entry_point, error) &&
           pack_folder(folder, path, format, error);
}

static char *make_key(const char *path, GError **error)
{
    char *command[] = {"ssh-keygen", "-q",        "-t", "ed25519",    "-N", "",
                       "-C",         "perfgrade", "-f", (char *)path, NULL};
    char *derive[] = {"ssh-keygen", "-y", "-f", (char *)path, NULL};
    char *public = NULL;
    int status = 0;
    if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
        !g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                      error))
        return NULL;
    if (g_spawn_sync(NULL, derive, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &public, NULL, &status,
                     error) &&
        g_spawn_check_wait_status(status, error))
        return g_strstrip(public);
    g_free(public);
    return NULL;
}

static char *describe_target(const Job *setup, const char *destination, GError **error)
{
    g_autofree char *host_key =
        job_succeeded(setup) ? text_capture(setup->out, "^host key: (.*)") : NULL;
    if (!host_key) {
        g_autofree char *shortfall = text_capture(setup->out, "^(short .*\\n.*)");
        g_autofree char *excerpt = text_excerpt(setup->err, NULL, QUOTED_LINES);
        fault(error, FAULT_HOST, "Setting up %s failed\n%s", destination,
              shortfall ? shortfall : excerpt);
        fault_hint(error,
                   "`ssh %s sudo true` must work without a question. Run it once by hand, to check "
                   "the host's key.",
                   destination);
        return NULL;
    }
    const char *scheme = g_str_has_prefix(destination, "ssh://") ? "ssh://" : "";
    const char *host =
        strchr(destination, '@') ? strrchr(destination, '@') + 1 : destination + strlen(scheme);
    return g_strdup_printf("target:\n  ssh: %sperfgrade@%s\n  key: target_key\n  host_key: %s\n",
                           scheme, host, host_key);
}

char *bundle_set_up_target(Lab *lab, const char *destination, GError **error)
{
    g_autofree char *key = g_build_filename(lab->rubric->folder, "target_key", NULL);
    g_autofree char *archive = jail_private_path(lab->jail, "bundle");
    g_autofree char *public = make_key(key, error);
    if (!public || !bundle_write(lab, archive, PACK_TAR_GZ, error))
        return NULL;
    g_autofree char *quoted = g_shell_quote(public);
    g_autofree char *command =
        g_strdup_printf("d=$(mktemp -d) && trap 'rm -rf \"$d\"' EXIT && tar xzf - -C \"$d\" && $([ "
                        "\"$(id -u)\" = 0 ] || echo sudo -n) bash \"$d/setup.sh\" target %s",
                        quoted);
    progress_show("Setting up %s, which takes a few minutes", destination);
    Target administrator = {.ssh_config = lab->rubric->target.ssh_config};
    g_autoptr(Job) setup =
        remote_run(lab->jail, &administrator, destination, command, archive, SETUP_SECONDS, error);
    progress_clear();
    return setup ? describe_target(setup, destination, error) : NULL;
}
