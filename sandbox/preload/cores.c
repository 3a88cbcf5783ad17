/* Preloaded where the host's list of cores cannot be replaced, so that a program which sizes its
 * thread pool from libc counts only the cores that it may use. */
#include <sched.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's other name */
long __sysconf(int name);

int get_nprocs(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus)
                                                         : (int)__sysconf(_SC_NPROCESSORS_ONLN);
}

long sysconf(int name)
{
    return name == _SC_NPROCESSORS_ONLN ? get_nprocs() : __sysconf(name);
}
