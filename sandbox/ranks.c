#include "sandbox/ranks.h"

#include "sandbox/listener.h"

#include <errno.h>
#include <linux/netlink.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* MPICH shares memory only if it gets a Unix datagram socket, with which to wake other ranks. A
 * real one could send to any path, so it gets one end of a stream that nobody reads. */
static int idle_socket = -1;

/* Both ends come, and both stay open. */
void ranks_adopt_socket(int fd)
{
    idle_socket = fd;
}

static bool send_idle_socket(int channel)
{
    int ends[2];
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 &&
           listener_send_descriptor(channel, ends[1], SENT_RANKS_SOCKET) &&
           listener_send_descriptor(channel, ends[0], SENT_RANKS_SOCKET);
}

bool ranks_enter_network(int channel)
{
    /* Launchers look up the host's name, and its usual address is not in this network. */
    static const char name[] = "localhost";
    if (unshare(CLONE_NEWNET | CLONE_NEWUTS) != 0 || sethostname(name, strlen(name)) != 0)
        return false;
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return fd >= 0 && ioctl(fd, SIOCSIFFLAGS, &loopback) == 0 && send_idle_socket(channel);
}

/* Whether that network confines such a socket. It does not confine Unix sockets by path. */
static bool may_open(int family, int protocol)
{
    if (family == AF_NETLINK) /* libc lists the interfaces so */
        return protocol == NETLINK_ROUTE;
    return (family == AF_INET || family == AF_INET6) &&
           (protocol == 0 || protocol == IPPROTO_TCP || protocol == IPPROTO_UDP);
}

/* Through a descriptor, so that no other process can have taken the id since it was checked. */
static long signal_member(pid_t member, int number, pid_t group)
{
    int fd = (int)syscall(SYS_pidfd_open, member, 0);
    if (fd < 0)
        return -ESRCH;
    bool is_sent =
        getpgid(member) == group && syscall(SYS_pidfd_send_signal, fd, number, NULL, 0) == 0;
    close(fd);
    return is_sent ? 0 : -ESRCH;
}

bool ranks_answers(const Call *call)
{
    const struct seccomp_data *data = &call->stopped.data;
    int target = (int)data->args[0];
    return data->nr == SYS_socket || data->nr == SYS_getpgid ||
           (data->nr == SYS_kill && target < -1 && target != INT_MIN);
}

/* setpgid only pretends, so a launcher that ended a rank's real group would end itself, before it
 * had said why. Each process therefore seems to lead a group of one. */
void ranks_answer(const Call *call, pid_t group)
{
    const struct seccomp_data *data = &call->stopped.data;
    int first = (int)data->args[0];
    if (data->nr == SYS_getpgid)
        call_answer(call, first > 0 ? first : (long)call->stopped.pid);
    else if (data->nr == SYS_kill)
        call_answer(call, signal_member(-first, (int)data->args[1], group));
    else if (may_open(first, (int)data->args[2]))
        call_let_through(call);
    else if (first == AF_UNIX && (int)data->args[1] == SOCK_DGRAM)
        call_answer_with_descriptor(call, idle_socket, false);
    else /* MPI libraries try other kinds and do without, so this is not reported */
        call_answer(call, -EACCES);
}
