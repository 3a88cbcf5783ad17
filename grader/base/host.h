/* The machine that perfgrade runs on. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <sched.h>

/* By a clock that never jumps. */
double host_seconds(void);

/* How many cores a run can have at once, within this process's affinity and CPU quota. */
unsigned host_cores(void);

/* How many of the machine's cores have nothing to run at this instant, but for the caller. */
unsigned host_idle_cores(void);

/* Bytes that this process's children could use, within its memory quota. */
guint64 host_free_memory(void);

/* Bytes that may yet be written beside `path`. */
guint64 host_free_disk(const char *path);

/* Sets the host's fault if a run cannot have `count` cores. */
gboolean host_has_cores(unsigned count, GError **error);

/* Picks `count` allowed cores, on separate physical cores where there are enough. */
cpu_set_t host_pick_cores(unsigned count);

/* The names of the CPU's features, each between spaces. The caller frees it. */
char *host_cpu_flags(void);

/* The `host` object of a result; the caller owns it. */
json_t *host_describe(void);

/* A file that is installed with perfgrade, by its path below the prefix. The caller frees it. */
char *host_installed_path(const char *relative);
