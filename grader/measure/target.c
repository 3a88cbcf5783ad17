#include "grader/measure/target.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/base/json.h"

/* Debian's names, and the kernel's. */
static const char *plain_architecture(const char *name)
{
    if (g_ascii_strcasecmp(name, "amd64") == 0 || g_ascii_strcasecmp(name, "x86-64") == 0)
        return "x86_64";
    return g_ascii_strcasecmp(name, "arm64") == 0 ? "aarch64" : name;
}

static char *find_lack(const Target *target, const json_t *host)
{
    const char *architecture = json_get_text(host, "architecture");
    if (target->architecture &&
        g_ascii_strcasecmp(plain_architecture(target->architecture), architecture) != 0)
        return g_strdup_printf("it is %s, not %s", architecture, target->architecture);
    if (target->cpu && !g_regex_match(target->cpu, json_get_text(host, "cpu"), 0, NULL))
        return g_strdup_printf("its CPU is %s, which does not match %s", json_get_text(host, "cpu"),
                               g_regex_get_pattern(target->cpu));
    if (json_get_number(host, "cores") < target->cores)
        return g_strdup_printf("it gives %.0f of the %u cores", json_get_number(host, "cores"),
                               target->cores);
    g_autofree char *flags = target->flags ? host_cpu_flags() : NULL;
    for (Words flag = target->flags; flag && *flag; flag++) {
        g_autofree char *word = g_strdup_printf(" %s ", *flag);
        if (!strcasestr(flags, word))
            return g_strdup_printf("its CPU lacks %s", *flag);
    }
    return NULL;
}

gboolean target_check_host(const Target *target, GError **error)
{
    g_autoptr(json_t) host = host_describe();
    g_autofree char *lack = find_lack(target, host);
    if (!lack)
        return TRUE;
    fault(error, FAULT_HOST, "This host is not the lab's target machine: %s", lack);
    return fault_hint(error, "Grade on the target, with --on USER@HOST.");
}
