#include "sandbox/filter.h"

#include "sandbox/conditions.h"
#include "sandbox/landlock.h"
#include "sandbox/listener.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux 5.19: once the supervisor has a call, only a fatal signal interrupts it. */
enum { WAIT_KILLABLE = 1 << 5 };

static unsigned conditions(const Settings *settings, const SandboxLayers *layers)
{
    return (settings->processes ? PROCESSES : 0) | (layers->listener ? LISTENING : 0) |
           (settings->policy == POLICY_DIAGNOSE ? DIAGNOSING : 0) |
           (settings->policy == POLICY_BUILD ? BUILDING : 0) | (layers->uid ? OWN_UID : 0) |
           (layers->uid || layers->landlock_abi >= LANDLOCK_ABI_SIGNALS ? SIGNALS_SCOPED : 0) |
           (layers->uid || layers->landlock_abi >= LANDLOCK_ABI_TRUNCATE ? TRUNCATION_SCOPED : 0);
}

/* A timed run is stopped only for calls that fail anyway, unless its paths must be redirected. */
static uint32_t action_for(Question question, const Settings *settings, const SandboxLayers *layers)
{
    const uint32_t ask = SECCOMP_RET_USER_NOTIF;
    bool redirects = layers->listener && layers->scratch == SCRATCH_REDIRECTED;
    bool watches = layers->listener && settings->policy == POLICY_DIAGNOSE;
    switch (question) {
    case ASK_PROCESS: return layers->listener ? ask : SECCOMP_RET_ERRNO | ENOSYS;
    case ASK_SIGNAL: return ask;
    case ASK_SOCKET: return layers->listener ? ask : SECCOMP_RET_ERRNO | EACCES;
    case ASK_NETWORK: return settings->ranks ? SECCOMP_RET_ALLOW : SECCOMP_RET_ERRNO | ENOSYS;
    case ASK_GROUP: return settings->ranks ? ask : SECCOMP_RET_ALLOW;
    case ASK_ATTRIBUTES: return layers->listener ? ask : SECCOMP_RET_ERRNO;
    case ASK_CHANGE: return redirects || watches ? ask : SECCOMP_RET_ALLOW;
    default: return redirects ? ask : SECCOMP_RET_ALLOW;
    }
}

static int install(const Settings *settings, const SandboxLayers *layers)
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
        else if (code[i].code == (BPF_RET | BPF_K) &&
                 (code[i].k & SECCOMP_RET_ACTION_FULL) == SECCOMP_RET_TRACE)
            code[i].k = action_for(code[i].k & SECCOMP_RET_DATA, settings, layers);
    }
    struct sock_fprog program = {compiled->len, code};
    if (!layers->listener)
        return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                        SECCOMP_FILTER_FLAG_NEW_LISTENER | WAIT_KILLABLE, &program);
}

bool filter_install(const Settings *settings, const SandboxLayers *layers, int channel)
{
    SandboxLayers tried = *layers;
    tried.listener = settings->policy == POLICY_RUN || settings->policy == POLICY_DIAGNOSE ||
                     layers->scratch == SCRATCH_REDIRECTED;
    int listener = tried.listener ? install(settings, &tried) : -1;
    if (listener >= 0)
        return listener_send_descriptor(channel, listener, SENT_LISTENER);
    tried.listener = false;
    return !settings->ranks && install(settings, &tried) == 0;
}
