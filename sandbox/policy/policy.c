/*
 * The system-call policy. This program runs when perfgrade is built, and writes the filters as C:
 * compiling one with libseccomp would cost each launch more than all else together.
 *
 * Whatever is not listed answers ENOSYS, the one error on which libc falls back. That covers
 * clone3, io_uring, keyrings, namespaces, mounts, SysV IPC, POSIX queues, asynchronous I/O and
 * every call that is yet to be invented. A call of another architecture kills the process.
 */
#include "sandbox/conditions.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* A group applies when all of its conditions hold. */
#define NOT(condition) (CONDITION_COMBINATIONS * (condition))
enum {
    ALWAYS = 0,
    THREADS_ONLY = NOT(PROCESSES),
    SIGNALS_OPEN = NOT(SIGNALS_SCOPED),
    SHARED_UID_BUILD = NOT(OWN_UID) | BUILDING,
    SHARED_UID_RUN = NOT(OWN_UID | BUILDING),
};

/* Matches when (argument & mask) == value. With no mask it always matches. */
typedef struct {
    unsigned argument;
    uint32_t mask;
    uint32_t value;
} Match;

typedef struct {
    unsigned when;
    uint32_t action;
    const int *calls;
    size_t call_count;
    const Match *matches; /* any one of them */
    size_t match_count;
} Group;

#define LIST(type, ...) (const type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define CALLS(...) LIST(int, __VA_ARGS__)
#define IF(...) LIST(Match, __VA_ARGS__)
#define ANY IF({0})
/* Versions of clang-format disagree here. */
// clang-format off
#define IS(argument, value) {argument, UINT32_MAX, (uint32_t)(value)}
#define HAS(argument, bit) {argument, bit, bit}
#define LACKS(argument, bit) {argument, bit, 0}
#define OPENS(argument, flags) {argument, O_ACCMODE | O_TRUNC, flags}
// clang-format on
#define S(name) SCMP_SYS(name)
#define ALLOW SCMP_ACT_ALLOW
#define PRETEND SCMP_ACT_ERRNO(0)
#define ASK(question) SCMP_ACT_TRACE(ASK_##question)

enum {
    NAMESPACES = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER |
                 CLONE_NEWPID | CLONE_NEWNET,
    LEAK_CHECKER = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED,
    AS_BINARY_TREE = 2,
    SOCKET_TYPE = 0xf,
    SIGNAL_BITS = 0x3f,
    RISKY_MODE = S_ISUID | S_ISGID | S_IWGRP | S_IWOTH,
};

#define KEEPS_OWNER_ACCESS(n) IF({n, S_IRWXU | RISKY_MODE, S_IRWXU})
#define ANY_OTHER_MODE(n) \
    IF(LACKS(n, S_IRUSR), LACKS(n, S_IWUSR), LACKS(n, S_IXUSR), HAS(n, S_ISUID), HAS(n, S_ISGID), \
       HAS(n, S_IWGRP), HAS(n, S_IWOTH))
#define OPENS_TO_WRITE(n) \
    IF(OPENS(n, O_WRONLY), OPENS(n, O_RDWR), OPENS(n, O_WRONLY | O_TRUNC), \
       OPENS(n, O_RDWR | O_TRUNC))

// clang-format off
static const Group groups[] = {
    /* The process's own memory, threads, signal handlers and clocks. */
    {ALWAYS, ALLOW, CALLS(
        S(brk), S(mmap), S(munmap), S(mremap), S(mprotect), S(madvise), S(msync), S(mincore),
        S(remap_file_pages), S(pkey_alloc), S(pkey_free), S(pkey_mprotect), S(get_robust_list),
        S(futex_waitv), S(membarrier), S(get_mempolicy), S(set_mempolicy), S(mbind),
        S(futex), S(set_tid_address), S(set_robust_list), S(rseq), S(arch_prctl), S(personality),
        S(sched_yield), S(exit), S(exit_group), S(execveat), S(wait4), S(waitid),
        S(signalfd), S(rt_sigprocmask), S(rt_sigreturn), S(rt_sigpending), S(rt_sigsuspend),
        S(rt_sigtimedwait), S(sigaltstack), S(signalfd4), S(pause), S(restart_syscall),
        S(clock_gettime), S(clock_getres), S(clock_nanosleep), S(nanosleep), S(gettimeofday),
        S(time), S(times), S(alarm), S(setitimer), S(getitimer), S(timer_create),
        S(timer_settime), S(timer_gettime), S(timer_delete), S(timerfd_create),
        S(timerfd_settime), S(timerfd_gettime), S(timer_getoverrun), S(setrlimit), S(umask)), ANY},
    /* Questions that change nothing. */
    {ALWAYS, ALLOW, CALLS(
        S(getpid), S(getppid), S(gettid), S(getpgrp), S(getsid), S(getuid),
        S(geteuid), S(getgid), S(getegid), S(getgroups), S(getresuid), S(getresgid), S(getcpu),
        S(getrlimit), S(getrusage), S(getpriority), S(getrandom), S(uname), S(sysinfo), S(getcwd),
        S(sched_getaffinity), S(sched_getparam), S(sched_getscheduler),
        S(sched_get_priority_max), S(sched_get_priority_min), S(sched_getattr),
        S(sched_rr_get_interval), S(ioprio_get), S(capget)), ANY},
    /* Descriptors that the process holds. */
    {ALWAYS, ALLOW, CALLS(
        S(read), S(readv), S(pread64), S(preadv), S(write), S(writev), S(pwrite64), S(pwritev),
        S(lseek), S(close), S(dup), S(dup2), S(dup3), S(pipe), S(pipe2), S(eventfd2), S(poll),
        S(ppoll), S(select), S(pselect6), S(epoll_create), S(epoll_create1), S(epoll_ctl),
        S(epoll_wait), S(epoll_pwait), S(sendfile), S(splice), S(copy_file_range), S(fadvise64),
        S(flock), S(fsync), S(fdatasync), S(ftruncate), S(fstat), S(fstatfs), S(getdents),
        S(getdents64), S(preadv2), S(pwritev2), S(readahead), S(vmsplice), S(tee), S(eventfd),
        S(sync_file_range), S(close_range), S(epoll_pwait2), S(sendmmsg), S(recvmmsg),
        S(fchdir), S(sendto), S(recvfrom), S(sendmsg), S(recvmsg), S(shutdown), S(getsockopt),
        S(setsockopt), S(getsockname), S(getpeername)), ANY},
    /* It counts against the disk limit, as any file without a name does. */
    {ALWAYS, ALLOW, CALLS(S(memfd_create)), ANY},
    /* Paths, which the uid and Landlock decide. */
    {ALWAYS, ALLOW, CALLS(S(chdir), S(symlink), S(symlinkat)), ANY},
    {ALWAYS, ASK(CHANGE), CALLS(S(creat), S(mkdir), S(mkdirat), S(execve)), ANY},
    {ALWAYS, ASK(PATH), CALLS(
        S(stat), S(lstat), S(statfs), S(access), S(faccessat), S(faccessat2), S(readlink),
        S(readlinkat), S(rmdir), S(unlink), S(unlinkat), S(rename), S(renameat), S(renameat2),
        S(link), S(linkat), S(mknod), S(mknodat), S(statx)), ANY},
    /* libc spells fstat with an empty path. */
    {ALWAYS, ALLOW, CALLS(S(newfstatat)), IF(HAS(3, AT_EMPTY_PATH))},
    {ALWAYS, ASK(PATH), CALLS(S(newfstatat)), IF(LACKS(3, AT_EMPTY_PATH))},
    /* listener.c tells why. SIGCHLD is 17, and these match every other number. */
    {ALWAYS, ASK(PATH), CALLS(S(rt_sigaction)), IF({0, SIGNAL_BITS, SIGCHLD})},
    {ALWAYS, ALLOW, CALLS(S(rt_sigaction)), IF(
        LACKS(0, 1), HAS(0, 2), HAS(0, 4), HAS(0, 8), LACKS(0, 16), HAS(0, 32))},

    /* Without F_SETOWN and FIOSETOWN, which send signals, and leases, which stall others. */
    {ALWAYS, ALLOW, CALLS(S(fcntl)), IF(
        IS(1, F_DUPFD), IS(1, F_DUPFD_CLOEXEC), IS(1, F_GETFD), IS(1, F_SETFD), IS(1, F_GETFL),
        IS(1, F_SETFL), IS(1, F_GETLK), IS(1, F_SETLK), IS(1, F_SETLKW), IS(1, F_OFD_GETLK),
        IS(1, F_OFD_SETLK), IS(1, F_OFD_SETLKW), IS(1, F_GETPIPE_SZ), IS(1, F_SETPIPE_SZ),
        IS(1, F_ADD_SEALS), IS(1, F_GET_SEALS))},
    {ALWAYS, ALLOW, CALLS(S(ioctl)), IF(
        IS(1, TCGETS), IS(1, TIOCGWINSZ), IS(1, TIOCGPGRP), IS(1, FIONBIO), IS(1, FIONREAD),
        IS(1, FIOCLEX), IS(1, FIONCLEX))},
    /* Without PR_SET_PDEATHSIG and PR_SET_DUMPABLE, which would hide it from the supervisor. */
    {ALWAYS, ALLOW, CALLS(S(prctl)), IF(
        IS(0, PR_SET_NAME), IS(0, PR_GET_NAME), IS(0, PR_GET_DUMPABLE), IS(0, PR_SET_PTRACER),
        IS(0, PR_SET_TIMERSLACK), IS(0, PR_GET_TIMERSLACK), IS(0, PR_SET_THP_DISABLE),
        IS(0, PR_GET_THP_DISABLE), IS(0, PR_CAPBSET_READ), IS(0, PR_GET_NO_NEW_PRIVS))},
    {ALWAYS, ALLOW, CALLS(S(prlimit64)), IF(IS(0, 0), IS(0, OWN_PID))},

    /* No network and no local sockets. cargo needs pairs; a datagram pair could reach others. */
    {ALWAYS, ASK(SOCKET), CALLS(S(socket)), ANY},
    {ALWAYS, ALLOW, CALLS(S(socketpair)), IF(
        {1, SOCKET_TYPE, SOCK_STREAM}, {1, SOCKET_TYPE, SOCK_SEQPACKET})},
    /* MPI ranks have a network of their own: see ranks.h. */
    {ALWAYS, ASK(NETWORK), CALLS(S(bind), S(listen), S(connect), S(accept), S(accept4)), ANY},
    {ALWAYS, ASK(NETWORK), CALLS(S(ioctl)), IF(
        IS(1, SIOCGIFCONF), IS(1, SIOCGIFFLAGS), IS(1, SIOCGIFADDR), IS(1, SIOCGIFNETMASK),
        IS(1, SIOCGIFMTU), IS(1, SIOCGIFHWADDR), IS(1, SIOCGIFINDEX), IS(1, SIOCGIFNAME))},
    {ALWAYS, ASK(GROUP), CALLS(S(getpgid)), ANY},
    /* It would fill the disk between two polls. libc then writes the blocks itself. */
    {ALWAYS, SCMP_ACT_ERRNO(EOPNOTSUPP), CALLS(S(fallocate)), ANY},
    /* As on a file system that has no extended attributes, which every copying tool expects. */
    {ALWAYS, SCMP_ACT_ERRNO(EOPNOTSUPP), CALLS(
        S(getxattr), S(lgetxattr), S(fgetxattr), S(listxattr), S(llistxattr), S(flistxattr),
        S(setxattr), S(lsetxattr), S(fsetxattr), S(removexattr), S(lremovexattr),
        S(fremovexattr)), ANY},
    /* Hosts differ in how much may be locked, and a sync would stall the neighbours. */
    {ALWAYS, PRETEND, CALLS(
        S(mlock), S(mlock2), S(munlock), S(mlockall), S(munlockall), S(sync), S(syncfs)), ANY},
    /* The tree stays one process group, which one signal stops, on the cores that it was given. */
    {ALWAYS, PRETEND, CALLS(
        S(setsid), S(setpgid), S(sched_setaffinity), S(sched_setscheduler), S(sched_setparam),
        S(setpriority), S(sched_setattr), S(ioprio_set)), ANY},
    /* posix_spawn resets its ids. With no_new_privs there are no others to take. */
    {ALWAYS, PRETEND, CALLS(
        S(setresuid), S(setresgid), S(chown), S(fchown), S(lchown), S(fchownat)), ANY},

    {PROCESSES, ALLOW, CALLS(S(fork), S(vfork)), ANY},
    {PROCESSES, ALLOW, CALLS(S(clone)), IF(LACKS(0, NAMESPACES))},
    {THREADS_ONLY, ALLOW, CALLS(S(clone)), IF({0, NAMESPACES | CLONE_THREAD, CLONE_THREAD})},
    {THREADS_ONLY, ASK(PROCESS), CALLS(S(fork), S(vfork)), ANY},
    {THREADS_ONLY, ASK(PROCESS), CALLS(S(clone)), IF(LACKS(0, CLONE_THREAD | CLONE_UNTRACED))},
    /* LeakSanitizer stops the program from a helper task. */
    {DIAGNOSING | THREADS_ONLY, ALLOW, CALLS(S(clone)), IF(IS(0, LEAK_CHECKER))},
    {DIAGNOSING, ALLOW, CALLS(S(ptrace)), ANY},

    {SIGNALS_SCOPED, ALLOW, CALLS(
        S(tkill), S(tgkill), S(rt_sigqueueinfo), S(rt_tgsigqueueinfo)), ANY},
    {SIGNALS_SCOPED, ASK(GROUP), CALLS(S(kill)), ANY},
    {SIGNALS_OPEN, ALLOW, CALLS(S(tgkill)), IF(IS(0, OWN_PID))},
    {SIGNALS_OPEN | LISTENING, ASK(SIGNAL), CALLS(S(kill)), ANY},
    {SIGNALS_OPEN | NOT(LISTENING), ALLOW, CALLS(S(kill)), IF(
        IS(0, 0), IS(0, OWN_PID), IS(0, OWN_GROUP))},

    {ALWAYS, ASK(CHANGE), CALLS(S(open)), OPENS_TO_WRITE(1)},
    {ALWAYS, ASK(CHANGE), CALLS(S(openat)), OPENS_TO_WRITE(2)},
    {ALWAYS, ASK(PATH), CALLS(S(open)), IF(OPENS(1, O_RDONLY))},
    {ALWAYS, ASK(PATH), CALLS(S(openat)), IF(OPENS(2, O_RDONLY))},
    {TRUNCATION_SCOPED, ASK(PATH), CALLS(S(open)), IF(OPENS(1, O_RDONLY | O_TRUNC))},
    {TRUNCATION_SCOPED, ASK(PATH), CALLS(S(openat)), IF(OPENS(2, O_RDONLY | O_TRUNC))},
    {TRUNCATION_SCOPED, ASK(PATH), CALLS(S(truncate)), ANY},

    /* Landlock guards neither modes nor times. Under the user's own uid the supervisor changes a
     * run's, and a build sets only the modes of programs and folders, which lock nobody out. */
    {OWN_UID, ALLOW, CALLS(S(fchmod), S(utime), S(utimes)), ANY},
    {OWN_UID, ASK(PATH), CALLS(S(chmod), S(fchmodat), S(utimensat)), ANY},
    {SHARED_UID_RUN, ASK(ATTRIBUTES), CALLS(S(chmod), S(fchmod), S(fchmodat), S(utimensat)), ANY},
    {SHARED_UID_RUN, PRETEND, CALLS(S(utime), S(utimes)), ANY},
    {SHARED_UID_BUILD, ALLOW, CALLS(S(utime), S(utimes), S(utimensat)), ANY},
    {SHARED_UID_BUILD, ALLOW, CALLS(S(chmod), S(fchmod)), KEEPS_OWNER_ACCESS(1)},
    {SHARED_UID_BUILD, PRETEND, CALLS(S(chmod), S(fchmod)), ANY_OTHER_MODE(1)},
    {SHARED_UID_BUILD, ALLOW, CALLS(S(fchmodat)), KEEPS_OWNER_ACCESS(2)},
    {SHARED_UID_BUILD, PRETEND, CALLS(S(fchmodat)), ANY_OTHER_MODE(2)},
};
// clang-format on

static int add_rule(scmp_filter_ctx filter, uint32_t action, int call, Match match)
{
    struct scmp_arg_cmp comparison = {match.argument, SCMP_CMP_MASKED_EQ, match.mask, match.value};
    return seccomp_rule_add_array(filter, action, call, match.mask ? 1 : 0, &comparison);
}

static int add_group(scmp_filter_ctx filter, const Group *group)
{
    int status = 0;
    for (size_t call = 0; call < group->call_count && status == 0; call++) {
        /* Negative numbers are calls that this architecture does not have. */
        for (size_t i = 0; group->calls[call] >= 0 && i < group->match_count && status == 0; i++)
            status = add_rule(filter, group->action, group->calls[call], group->matches[i]);
    }
    return status;
}

static bool compile(unsigned conditions, FILE *program)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    unsigned holding = conditions | NOT(~conditions % CONDITION_COMBINATIONS);
    int status = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRAP) |
                 seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, AS_BINARY_TREE);
    for (size_t i = 0; i < sizeof groups / sizeof *groups && status == 0; i++) {
        if ((groups[i].when & holding) == groups[i].when)
            status = add_group(filter, &groups[i]);
    }
    if (status == 0)
        status = seccomp_export_bpf(filter, fileno(program));
    seccomp_release(filter);
    return status == 0;
}

static bool print_filter(unsigned conditions)
{
    FILE *program = tmpfile();
    if (!program)
        return false;
    struct sock_filter code[BPF_MAXINSNS];
    size_t length = compile(conditions, program) && fseek(program, 0, SEEK_SET) == 0
                        ? fread(code, sizeof *code, BPF_MAXINSNS, program)
                        : 0;
    printf("{%zu, (struct sock_filter[]){\n", length);
    for (size_t i = 0; i < length; i++)
        printf("{%u, %u, %u, %uU},\n", code[i].code, code[i].jt, code[i].jf, code[i].k);
    puts("}},");
    return fclose(program) == 0 && length > 0;
}

int main(int argc, char **argv)
{
    bool written = argc == 2 && freopen(argv[1], "w", stdout);
    puts("#include \"sandbox/conditions.h\"\nconst struct sock_fprog compiled_filters[] = {");
    for (unsigned conditions = 0; written && conditions < CONDITION_COMBINATIONS; conditions++)
        written = print_filter(conditions);
    puts("};");
    return written && fflush(stdout) == 0 ? 0 : 1;
}
