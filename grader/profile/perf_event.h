/* The names that perf gives to events. */
#pragma once

#include <glib.h>

/* A CPU with several kinds of core counts an event once for each, as cpu_atom/cycles/ and
 * cpu_core/cycles/. Those are the same event. */
gboolean perf_event_is_same(const char *a, const char *b);
