/* The steps between fork and exec. */
#pragma once

#include "sandbox/report.h"
#include "sandbox/settings.h"

/* Memory that the child shares with the supervisor until exec, so the command cannot reach it. */
typedef struct {
    const char *failed_step;
    int failed_errno;
    bool exec_failed;
    bool lacks_namespace; /* the child has ended, and another must do without */
    double started_at;    /* monotonic seconds; set last, just before exec */
    double setup_cpu_seconds;
    uint64_t setup_written_bytes; /* the sandbox's own cost, which nobody is charged */
} Handover;

/* The layers that a command with these settings gets on this host. */
SandboxLayers confine_layers(const Settings *settings);

_Noreturn void confine_and_execute(Settings *settings, const SandboxLayers *layers,
                                   pid_t supervisor, int channel, volatile Handover *handover);
