/* Each worker is this file, with TASK naming its function. A program for each task starts in a
 * fraction of the time that one with all their libraries would. See jail/worker.h. */
#include "grader/base/fault.h"
#include "grader/jail/worker.h"

#include <locale.h>

WorkerTask TASK;

int main(int argc, char **argv)
{
    if (argc != 2) {
        g_printerr("%s is run by perfgrade, not by hand.\n", argv[0]);
        return 2;
    }
    setlocale(LC_CTYPE, "C.UTF-8"); /* libarchive converts names to the locale's encoding */
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) request = json_load_file(argv[1], JSON_DECODE_ANY, NULL);
    g_autoptr(json_t) reply = TASK(request, &error);
    if (!reply)
        reply = fault_to_json(error);
    return json_dumpf(reply, stdout, JSON_COMPACT) == 0 && fflush(stdout) == 0 ? 0 : 1;
}
