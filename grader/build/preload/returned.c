/* Preloaded into a test, to tell a `main` that returned 0 from a call of exit(0) within it.
 * PERFGRADE_RETURNED holds the program's path, a newline, and the file to create. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int Main(int, char **, char **);
typedef int Start(Main *, int, char **, void *, void *, void *, void *);

static Main *real_main;
static char mark[PATH_MAX];

static int watched_main(int count, char **words, char **environment)
{
    int status = real_main(count, words, environment);
    if (status == 0)
        close(open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
    return status;
}

static void take_request(void)
{
    char *request = getenv("PERFGRADE_RETURNED");
    char *end = request ? strrchr(request, '\n') : NULL;
    char own[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", own, sizeof own);
    if (!end || length != end - request || memcmp(own, request, (size_t)length) != 0)
        return;
    snprintf(mark, sizeof mark, "%s", end + 1);
    memset(request, 0, strlen(request));
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*)
int __libc_start_main(Main *program, int count, char **words, void *init, void *fini, void *loader,
                      void *stack)
{
    Start *start = (Start *)dlsym(RTLD_NEXT, "__libc_start_main");
    take_request();
    real_main = program;
    return start(*mark ? watched_main : program, count, words, init, fini, loader, stack);
}
