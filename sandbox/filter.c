#include "sandbox/filter.h"

#include "sandbox/conditions.h"
#include "sandbox/landlock.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>

static unsigned conditions(const Settings *settings, const SandboxLayers *layers)
{
    return (settings->processes ? PROCESSES : 0) |
           (settings->policy == POLICY_DIAGNOSE ? DIAGNOSING : 0) |
           (settings->policy == POLICY_BUILD ? BUILDING : 0) | (layers->uid ? OWN_UID : 0) |
           (layers->uid || layers->landlock_abi >= LANDLOCK_ABI_SIGNALS ? SIGNALS_SCOPED : 0) |
           (layers->uid || layers->landlock_abi >= LANDLOCK_ABI_TRUNCATE ? TRUNCATION_SCOPED : 0);
}

bool filter_install(const Settings *settings, const SandboxLayers *layers)
{
    const struct sock_fprog *compiled = &compiled_filters[conditions(settings, layers)];
    struct sock_filter code[BPF_MAXINSNS];
    uint32_t pid = (uint32_t)getpid();
    for (size_t i = 0; i < compiled->len; i++) {
        code[i] = compiled->filter[i];
        if (code[i].k == OWN_PID)
            code[i].k = pid;
        else if (code[i].k == OWN_GROUP)
            code[i].k = -pid;
    }
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){compiled->len, code}) ==
           0;
}
