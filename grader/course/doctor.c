#include "grader/course/doctor.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/build/rust.h"
#include "grader/jail/boundary.h"
#include "grader/timing/noise.h"
#include "sandbox/landlock.h"

static const struct {
    const char *name;
    const char *if_missing;
} programs[] = {
    {"cc", "short"},       {"c++", "absent"},      {"make", "absent"},  {"cmake", "absent"},
    {"python3", "absent"}, {"valgrind", "absent"}, {"gprof", "absent"}, {"perf", "absent"},
};

static const double noisy_pair_error = 0.1;

static void add(json_t *findings, const char *id, const char *status, const char *message,
                const char *hint)
{
    json_array_append_new(findings,
                          json_pack("{ss ss so so*}", "id", id, "status", status, "message",
                                    json_text(message), "hint", json_text(hint)));
}

static void add_outcome(json_t *findings, const char *id, const char *if_failed,
                        const char *success, const GError *failure)
{
    if (failure)
        add(findings, id, if_failed, failure->message, fault_get_hint(failure));
    else
        add(findings, id, "ok", success, NULL);
}

static void examine_tools(Jail *jail, json_t *findings)
{
    g_autoptr(GError) no_rust = NULL;
    g_autoptr(RustToolchain) rust = rust_find(jail, &no_rust);
    add_outcome(findings, "cargo", "absent", rust ? rust->version : NULL, no_rust);
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autoptr(GError) missing = NULL;
        g_autofree char *path = jail_find_program(jail, programs[i].name, &missing);
        add_outcome(findings, programs[i].name, programs[i].if_missing, path, missing);
    }
}

static void examine_landlock(const SandboxLayers *layers, json_t *findings)
{
    g_autofree char *abi = g_strdup_printf("ABI %d", layers->landlock_abi);
    if (layers->landlock_abi == 0)
        add(findings, "landlock", "absent", "Only file modes can hide secrets, and only under root",
            "Boot Linux 5.19 or later with landlock in its lsm= list, or keep labs in folders of "
            "mode 700.");
    else if (layers->landlock_abi < LANDLOCK_ABI_SIGNALS && !layers->uid)
        add(findings, "landlock", "ok", abi,
            "Programs cannot signal their own children before Linux 6.12, unless you grade as "
            "root.");
    else
        add(findings, "landlock", "ok", abi, NULL);
}

static void examine_sandbox(Jail *jail, json_t *findings)
{
    g_autoptr(GError) open = NULL;
    boundary_prove(jail, &open);
    const SandboxLayers *layers = &jail->layers;
    if (layers->seccomp)
        add(findings, "seccomp", "ok", "No network, and no system call that a lab does not need",
            NULL);
    else
        add(findings, "seccomp", "short", "The sandbox does not start",
            "Use a real Linux kernel: WSL2 or a VM, not WSL1 or an emulator.");
    if (layers->uid)
        add(findings, "uid", "ok", "Each job gets a uid of its own", NULL);
    else
        add(findings, "uid", "absent", "Jobs run under your uid",
            "Grade a class with sudo, for a second layer.");
    examine_landlock(layers, findings);
    add_outcome(findings, "boundary", "short",
                "The sandbox tried to read the grader's files and memory, and could not", open);
}

static json_t *examine_noise(const Jail *jail, json_t *findings)
{
    g_autoptr(GError) failure = NULL;
    json_t *noise = noise_measure(jail, &failure);
    double pair_error = json_get_number(noise, "pair_error");
    g_autofree char *message =
        g_strdup_printf("A program timed against itself: %.3fx; nine pairs in ten within %.1f%%",
                        json_get_number(noise, "speedup"), 100 * pair_error);
    if (noise && pair_error > noisy_pair_error)
        add(findings, "noise", "ok", message,
            "This host is noisy. Scores stay fair, but take longer to settle.");
    else
        add_outcome(findings, "noise", "short", message, failure);
    return noise;
}

json_t *doctor_examine(GError **error)
{
    g_autoptr(Jail) jail = jail_new(error);
    if (!jail)
        return NULL;
    json_t *findings = json_array();
    examine_tools(jail, findings);
    examine_sandbox(jail, findings);
    return json_pack("{so so* so so}", "host", host_describe(), "noise",
                     examine_noise(jail, findings), "sandbox", boundary_describe(jail), "findings",
                     findings);
}
