#include "grader/authoring/doctor.h"

#include "grader/cli/cli.h"

static int run(const Call *call, GError **error)
{
    g_autoptr(json_t) examination = doctor_examine(error);
    return examination ? cli_emit_findings(call, examination, error) : EXIT_HOST;
}

const Command doctor_command = {
    .name = "doctor",
    .arguments = "",
    .summary = "Show this host's tools, sandbox layers and timing noise.",
    .formats = finding_formats,
    .run = run,
};
