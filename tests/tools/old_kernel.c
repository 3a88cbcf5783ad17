/* old-kernel COMMAND...: runs it as on Gradescope, with the calls of Linux 4.14 and no namespaces,
 * mounts or perf events. */
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <unistd.h>

enum { LAST_CALL = 600, WAIT_KILLABLE = 1 << 5 };

int main(int argc, char **argv)
{
    static const int refused[] = {SCMP_SYS(unshare),    SCMP_SYS(setns),
                                  SCMP_SYS(mount),      SCMP_SYS(umount2),
                                  SCMP_SYS(pivot_root), SCMP_SYS(perf_event_open)};
    static const unsigned namespaces[] = {CLONE_NEWNS,  CLONE_NEWCGROUP, CLONE_NEWUTS,
                                          CLONE_NEWIPC, CLONE_NEWUSER,   CLONE_NEWPID,
                                          CLONE_NEWNET};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int status = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    /* statx was the last call to arrive before 4.14. */
    for (int call = SCMP_SYS(statx) + 1; call < LAST_CALL; call++)
        status |= seccomp_rule_add_exact(filter, SCMP_ACT_ERRNO(ENOSYS), call, 0);
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        status |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), refused[i], 0);
    for (size_t i = 0; i < sizeof namespaces / sizeof *namespaces; i++)
        status |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
                                   SCMP_A0(SCMP_CMP_MASKED_EQ, namespaces[i], namespaces[i]));
    /* The sandbox asks for its listener with this flag. */
    status |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(seccomp), 1,
                               SCMP_A1(SCMP_CMP_MASKED_EQ, WAIT_KILLABLE, WAIT_KILLABLE));
    if (argc > 1 && status == 0 && seccomp_load(filter) == 0)
        execvp(argv[1], argv + 1);
    perror("old-kernel");
    return 127;
}
