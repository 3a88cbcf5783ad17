#include "grader/base/host.h"

#include "grader/base/fault.h"
#include "grader/base/json.h"
#include "grader/base/text.h"

#include <math.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

double host_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static char *read_setting(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* cgroup 2 keeps "QUOTA PERIOD" in one file, and cgroup 1 in two. */
static double quota_of_group(const char *folder)
{
    g_autofree char *both = read_setting(folder, "cpu.max");
    g_autofree char *quota = read_setting(folder, "cpu.cfs_quota_us");
    g_autofree char *period = read_setting(folder, "cpu.cfs_period_us");
    char *rest = NULL;
    double allowed = g_ascii_strtod(*both ? both : quota, &rest);
    return allowed > 0 ? allowed / g_ascii_strtod(*both ? rest : period, NULL) : INFINITY;
}

static double memory_of_group(const char *folder)
{
    g_autofree char *newer = read_setting(folder, "memory.max");
    g_autofree char *older = read_setting(folder, "memory.limit_in_bytes");
    double bytes = g_ascii_strtod(*newer ? newer : older, NULL);
    return bytes > 0 ? bytes : INFINITY;
}

typedef double QuotaReader(const char *folder);

static double quota_along(const char *mount, const char *group, QuotaReader *read_quota)
{
    g_autofree char *folder = g_build_filename("/sys/fs/cgroup", mount, group, NULL);
    g_autofree char *parent = g_path_get_dirname(group);
    double above = strcmp(parent, group) == 0 ? INFINITY : quota_along(mount, parent, read_quota);
    return fmin(read_quota(folder), above);
}

static double quota_of(const char *controller, QuotaReader *read_quota)
{
    g_autofree char *memberships = read_setting("/proc/self", "cgroup");
    g_auto(GStrv) lines = g_strsplit(memberships, "\n", -1);
    double quota = INFINITY;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) < 3)
            continue;
        g_auto(GStrv) controllers = g_strsplit(fields[1], ",", -1);
        if (!*fields[1] || g_strv_contains((const char *const *)controllers, controller))
            quota = fmin(quota, quota_along(*fields[1] ? controller : "", fields[2], read_quota));
    }
    return quota;
}

static char *capture_in(const char *file, const char *pattern)
{
    g_autofree char *content = read_setting("/proc", file);
    g_autoptr(GBytes) text = g_bytes_new_static(content, strlen(content));
    return text_capture(text, pattern);
}

static double number_in(const char *file, const char *pattern)
{
    g_autofree char *number = capture_in(file, pattern);
    return number ? g_ascii_strtod(number, NULL) : 0;
}

guint64 host_free_memory(void)
{
    return (guint64)fmin(1024 * number_in("meminfo", "^MemAvailable: *(\\d+)"),
                         quota_of("memory", memory_of_group));
}

guint64 host_free_disk(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 ? (guint64)disk.f_bavail * disk.f_frsize : 0;
}

unsigned host_idle_cores(void)
{
    double others = fmax(number_in("loadavg", " (\\d+)/") - 1, 0);
    return (unsigned)fmax((double)sysconf(_SC_NPROCESSORS_ONLN) - others, 0);
}

static cpu_set_t allowed_cpus(void)
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
}

unsigned host_cores(void)
{
    cpu_set_t allowed = allowed_cpus();
    return (unsigned)fmax(1,
                          fmin(CPU_COUNT(&allowed), floor(quota_of("cpu", quota_of_group) + 0.01)));
}

/* The lowest number among the hardware threads of `cpu`'s core. */
static size_t physical_core(size_t cpu)
{
    g_autofree char *folder = g_strdup_printf("/sys/devices/system/cpu/cpu%zu/topology", cpu);
    g_autofree char *siblings = read_setting(folder, "thread_siblings_list");
    return *siblings ? g_ascii_strtoull(siblings, NULL, 10) : cpu;
}

gboolean host_has_cores(unsigned count, GError **error)
{
    if (count <= 1 || count <= host_cores())
        return TRUE;
    fault(error, FAULT_HOST, "This needs %u cores, and this host gives perfgrade %u", count,
          host_cores());
    return fault_hint(error, "Grade on a host with more cores, or raise its CPU quota.");
}

cpu_set_t host_pick_cores(unsigned count)
{
    cpu_set_t cpus;
    cpu_set_t allowed = allowed_cpus();
    cpu_set_t cores_taken;
    CPU_ZERO(&cpus);
    CPU_ZERO(&cores_taken);
    /* Start where the scheduler put us, which spreads graders that run side by side. */
    size_t first = (size_t)MAX(sched_getcpu(), 0);
    for (size_t step = 0; step < (size_t)2 * CPU_SETSIZE && CPU_COUNT(&cpus) < (int)count; step++) {
        size_t cpu = (first + step) % CPU_SETSIZE;
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        size_t core = physical_core(cpu);
        if (step >= CPU_SETSIZE || !CPU_ISSET(core, &cores_taken))
            CPU_SET(cpu, &cpus);
        CPU_SET(core, &cores_taken);
    }
    return cpus;
}

char *host_cpu_flags(void)
{
    g_autofree char *flags = capture_in("cpuinfo", "^(?:flags|Features)\\s*: (.*)$");
    return g_strdup_printf(" %s ", flags ? flags : "");
}

json_t *host_describe(void)
{
    struct utsname system;
    uname(&system);
    g_autofree char *model = capture_in("cpuinfo", "^model name\\s*: (.*)$");
    g_autofree char *distribution = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    return json_pack("{so so si so* so}", "architecture", json_text(system.machine), "cpu",
                     json_text(model ? model : "unknown CPU"), "cores", (int)host_cores(), "system",
                     json_text(distribution), "kernel", json_text(system.release));
}

char *host_installed_path(const char *relative)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path = g_build_filename(program ? program : "", "..", "..", relative, NULL);
    return g_canonicalize_filename(path, "/");
}
