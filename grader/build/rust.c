#include "grader/build/rust.h"

#include "grader/base/fault.h"

#include <string.h>

void rust_free(RustToolchain *rust)
{
    g_free(rust->cargo);
    g_free(rust->rustc);
    g_free(rust->version);
    g_free(rust);
}

/* From the top folder, where no student's rust-toolchain.toml can choose the compiler. */
static char *ask(const char *program, const char *question, const char *toolchain)
{
    g_autofree char *answer = NULL;
    int status = 0;
    char *command[] = {(char *)program, (char *)question, NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "RUSTUP_AUTO_INSTALL", "0", TRUE);
    if (toolchain)
        environment = g_environ_setenv(environment, "RUSTUP_TOOLCHAIN", toolchain, TRUE);
    if (!program ||
        !g_spawn_sync("/", command, environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &answer,
                      NULL, &status, NULL) ||
        status != 0)
        return NULL;
    return g_strstrip(g_steal_pointer(&answer));
}

static char *find_sysroot(const char *wanted, GError **error)
{
    g_autofree char *on_path = g_find_program_in_path("rustc");
    g_autofree char *from_rustup = g_build_filename(g_get_home_dir(), ".cargo/bin/rustc", NULL);
    const char *rustc = on_path ? on_path : from_rustup;
    char *sysroot = wanted ? ask(rustc, "--print=sysroot", wanted) : NULL;
    sysroot = sysroot ? sysroot : ask(rustc, "--print=sysroot", NULL);
    if (!sysroot) {
        fault(error, FAULT_HOST, "Rust is not installed on this host");
        fault_hint(error, "Install it with: %s",
                   on_path ? "rustup default stable" : "sudo apt-get install cargo");
    }
    return sysroot;
}

static gboolean check_version(RustToolchain *rust, GError **error)
{
    g_autofree char *line = ask(rust->cargo, "--version", NULL);
    g_auto(GStrv) words = g_strsplit(line ? line : "", " ", 3);
    rust->version = g_strdup(g_strv_length(words) > 1 ? words[1] : "0");
    if (strverscmp(rust->version, RUST_OLDEST_CARGO) >= 0)
        return TRUE;
    fault(error, FAULT_HOST,
          "perfgrade needs cargo " RUST_OLDEST_CARGO " or later, and this host has %s",
          line ? line : "one that does not start");
    return fault_hint(error, "Update it with: rustup update");
}

gboolean rust_is_version(const RustToolchain *rust, const char *wanted)
{
    return !wanted || (g_str_has_prefix(rust->version, wanted) &&
                       !g_ascii_isdigit(rust->version[strlen(wanted)]));
}

RustToolchain *rust_find(Jail *jail, const char *wanted, GError **error)
{
    static const char *const parts[] = {"bin", "lib", "libexec", NULL};
    g_autofree char *sysroot = find_sysroot(wanted, error);
    g_autofree char *linker = sysroot ? jail_find_program(jail, "cc", error) : NULL;
    g_autofree char *view = linker ? jail_expose(jail, sysroot, parts, error) : NULL;
    if (!view)
        return NULL;
    g_autoptr(RustToolchain) rust = g_new0(RustToolchain, 1);
    g_autofree char *own_cargo = g_build_filename(view, "bin", "cargo", NULL);
    rust->rustc = g_build_filename(view, "bin", "rustc", NULL);
    rust->cargo = g_file_test(own_cargo, G_FILE_TEST_EXISTS)
                      ? g_steal_pointer(&own_cargo)
                      : jail_find_program(jail, "cargo", error);
    return rust->cargo && check_version(rust, error) ? g_steal_pointer(&rust) : NULL;
}
