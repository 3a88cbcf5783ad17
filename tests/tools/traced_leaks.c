/* Linked into sanitized programs. LeakSanitizer traces its own process, so it fails under strace.
 * An option in the environment would not reach the workers, which start with an empty one. */

#include <stdio.h>
#include <string.h>

int __lsan_is_turned_off(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return 0;
    int traced = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        traced |= strstr(line, "TracerPid:") && strcmp(line, "TracerPid:\t0\n") != 0;
    fclose(status);
    return traced;
}
