/* The file "switches" beside this launcher lists the guards to turn off, and may hold "abi=N" to
 * make the kernel seem to have an older Landlock. */
#include "sandbox/breach.h"
#include "sandbox/confine.h"
#include "sandbox/disk.h"
#include "sandbox/filter.h"
#include "sandbox/landlock.h"
#include "sandbox/mounts.h"
#include "sandbox/privilege.h"
#include "sandbox/ranks.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static char switches[256];

__attribute__((constructor)) static void read_switches(void)
{
    char path[4096];
    int folder = (int)(program_invocation_short_name - program_invocation_name);
    snprintf(path, sizeof path, "%.*sswitches", folder, program_invocation_name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(switches, sizeof switches, file))
        abort();
    fclose(file);
}

static bool is_off(const char *guard)
{
    return strstr(switches, guard) != NULL;
}

#define WRAP(type, name, ...) \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

WRAP(bool, privilege_drop_to, uid_t uid)
{
    return is_off("uid") || __real_privilege_drop_to(uid);
}

WRAP(bool, privilege_close_descriptors, int kept)
{
    return is_off("descriptors") || __real_privilege_close_descriptors(kept);
}

WRAP(int, landlock_usable_abi, void)
{
    const char *setting = strstr(switches, "abi=");
    int real = __real_landlock_usable_abi();
    int wanted = setting ? (int)strtol(setting + strlen("abi="), NULL, 10) : real;
    if (wanted < LANDLOCK_ABI_USABLE)
        return 0;
    return wanted < real ? wanted : real;
}

WRAP(bool, landlock_confine, const Settings *settings, int abi)
{
    return is_off("landlock") || __real_landlock_confine(settings, abi);
}

WRAP(bool, filter_install, const Settings *settings, const SandboxLayers *layers, int channel)
{
    return is_off("seccomp") || __real_filter_install(settings, layers, channel);
}

/* As on Ubuntu 24.04, the attempt fails late. */
WRAP(bool, mounts_enter, Settings *settings)
{
    return __real_mounts_enter(settings) && !is_off("namespaces");
}

WRAP(bool, ranks_enter_network, int channel)
{
    return is_off("network") || __real_ranks_enter_network(channel);
}

WRAP(void, ranks_answer, const Call *call, pid_t group)
{
    if (is_off("families") && call->stopped.data.nr == SYS_socket)
        call_let_through(call);
    else
        __real_ranks_answer(call, group);
}

WRAP(SandboxLayers, confine_layers, const Settings *settings)
{
    SandboxLayers layers = __real_confine_layers(settings);
    if (is_off("scratch"))
        layers.scratch = SCRATCH_SHARED;
    return layers;
}

WRAP(void, disk_sweep, const Settings *settings, const SandboxLayers *layers)
{
    if (!is_off("sweep"))
        __real_disk_sweep(settings, layers);
}

WRAP(bool, breach_of_limits, const Settings *settings, const Census *census, SandboxReport *report)
{
    return !is_off("limits") && __real_breach_of_limits(settings, census, report);
}

WRAP(bool, breach_of_disk, const Settings *settings, const Census *census, SandboxReport *report)
{
    return !is_off("limits") && __real_breach_of_disk(settings, census, report);
}

WRAP(int, kill, pid_t pid, int number)
{
    return is_off("reaping") && pid < 0 && number == SIGKILL ? 0 : __real_kill(pid, number);
}
