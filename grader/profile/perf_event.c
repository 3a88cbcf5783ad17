#include "grader/profile/perf_event.h"

static const char *without_core(const char *event)
{
    static const char *const units[] = {"cpu_", "armv", "apple_"};
    const char *slash = strchr(event, '/');
    for (size_t i = 0; slash && i < G_N_ELEMENTS(units); i++) {
        if (g_str_has_prefix(event, units[i]))
            return slash;
    }
    return event;
}

gboolean perf_event_is_same(const char *a, const char *b)
{
    return strcmp(without_core(a), without_core(b)) == 0;
}
