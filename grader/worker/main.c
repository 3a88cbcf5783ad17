/* perfgrade-worker TASK REQUEST: parses untrusted bytes, inside the sandbox. See jail/worker.h. */
#include "grader/base/fault.h"
#include "grader/build/dwarf.h"
#include "grader/intake/archive.h"
#include "grader/intake/repository.h"
#include "grader/jail/boundary.h"
#include "grader/profile/task.h"
#include "grader/timing/noise.h"
#include "grader/writeup/sections.h"

#include <locale.h>

static const struct {
    const char *name;
    WorkerTask *run;
} tasks[] = {
    {"probe", boundary_probe_task}, {"unpack", archive_unpack_task}, {"git", repository_task},
    {"dwarf", dwarf_units_task},    {"profile", profile_task},       {"writeup", sections_task},
    {"noise", noise_task},
};

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* libarchive converts names to the locale's encoding */
    for (size_t i = 0; argc == 3 && i < G_N_ELEMENTS(tasks); i++) {
        if (strcmp(argv[1], tasks[i].name) != 0)
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(json_t) request = json_load_file(argv[2], JSON_DECODE_ANY, NULL);
        g_autoptr(json_t) reply = tasks[i].run(request, &error);
        if (!reply)
            reply = fault_to_json(error);
        return json_dumpf(reply, stdout, JSON_COMPACT) == 0 && fflush(stdout) == 0 ? 0 : 1;
    }
    g_printerr("perfgrade-worker is run by perfgrade, not by hand.\n");
    return 2;
}
