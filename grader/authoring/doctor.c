#include "grader/authoring/doctor.h"

#include "grader/authoring/findings.h"
#include "grader/base/host.h"
#include "grader/build/rust.h"
#include "grader/jail/boundary.h"
#include "grader/timing/noise.h"
#include "grader/workload/mpi.h"
#include "sandbox/landlock.h"

static const struct {
    const char *name;
    const char *if_missing;
} programs[] = {
    {"cc", FINDING_SHORT},     {"c++", FINDING_ABSENT},     {"make", FINDING_ABSENT},
    {"cmake", FINDING_ABSENT}, {"python3", FINDING_ABSENT}, {"valgrind", FINDING_ABSENT},
    {"gprof", FINDING_ABSENT}, {"perf", FINDING_ABSENT},
};

static const double noisy_pair_error = 0.1;

static void examine_tools(Jail *jail, json_t *findings)
{
    g_autoptr(GError) no_rust = NULL;
    g_autoptr(RustToolchain) rust = rust_find(jail, NULL, &no_rust);
    findings_add_outcome(findings, "cargo", FINDING_ABSENT, rust ? rust->version : NULL, no_rust);
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autoptr(GError) missing = NULL;
        g_autofree char *path = jail_find_program(jail, programs[i].name, &missing);
        findings_add_outcome(findings, programs[i].name, programs[i].if_missing, path, missing);
    }
}

static void examine_landlock(const SandboxLayers *layers, json_t *findings)
{
    g_autofree char *abi = g_strdup_printf("ABI %d", layers->landlock_abi);
    if (layers->landlock_abi == 0)
        findings_add(
            findings, "landlock", FINDING_ABSENT,
            "Boot Linux 5.19 or later with landlock in its lsm= list, or keep labs in folders of "
            "mode 700.",
            "Only file modes can hide secrets, and only under root");
    else if (layers->landlock_abi < LANDLOCK_ABI_SIGNALS && !layers->uid)
        findings_add(
            findings, "landlock", FINDING_OK,
            "Programs cannot signal their own children before Linux 6.12, unless you grade as "
            "root.",
            "%s", abi);
    else
        findings_add(findings, "landlock", FINDING_OK, NULL, "%s", abi);
}

static void examine_sandbox(Jail *jail, json_t *findings)
{
    g_autoptr(GError) open = NULL;
    boundary_prove(jail, &open);
    const SandboxLayers *layers = &jail->layers;
    if (layers->seccomp)
        findings_add(findings, "seccomp", FINDING_OK, NULL,
                     "No network, and no system call that a lab does not need");
    else
        findings_add(findings, "seccomp", FINDING_SHORT,
                     "Use a real Linux kernel: WSL2 or a VM, not WSL1 or an emulator.",
                     "The sandbox does not start");
    if (layers->uid)
        findings_add(findings, "uid", FINDING_OK, NULL, "Each job gets a uid of its own");
    else
        findings_add(findings, "uid", FINDING_ABSENT,
                     "Grade a class with sudo, for a second layer.", "Jobs run under your uid");
    examine_landlock(layers, findings);
    findings_add_outcome(findings, "boundary", FINDING_SHORT,
                         "The sandbox tried to read the grader's files and memory, and could not",
                         open);
}

static void examine_mpi(Jail *jail, json_t *findings)
{
    g_autoptr(GError) failure = NULL;
    mpi_probe(jail, &failure);
    findings_add_outcome(findings, "mpi", FINDING_ABSENT, "Ranks get a network of their own",
                         failure);
}

static json_t *examine_noise(json_t *findings)
{
    g_autoptr(GError) failure = NULL;
    json_t *noise = noise_measure(&failure);
    double pair_error = json_get_number(noise, "pair_error");
    g_autofree char *message =
        g_strdup_printf("A program timed against itself: %.3fx; nine pairs in ten within %.1f%%",
                        json_get_number(noise, "speedup"), 100 * pair_error);
    if (noise && pair_error > noisy_pair_error)
        findings_add(findings, "noise", FINDING_OK,
                     "This host is noisy. Scores stay fair, but take longer to settle.", "%s",
                     message);
    else
        findings_add_outcome(findings, "noise", FINDING_SHORT, message, failure);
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
    examine_mpi(jail, findings);
    return json_pack("{so so* so so}", "host", host_describe(), "noise", examine_noise(findings),
                     "sandbox", boundary_describe(jail), "findings", findings);
}
