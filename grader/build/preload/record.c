/* Preloaded into a build's programs, to log how compilers were called, by whatever path or wrapper.
 * The build can forge the log, so build/relink.c takes from it only what a student may choose. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* A record is the number of words, the folder, and the words, each ending with NUL. */
__attribute__((constructor)) static void record(int count, char **words)
{
    const char *log = getenv("PERFGRADE_COMMANDS");
    const char *program = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    char folder[PATH_MAX];
    if (!log || !program || !getcwd(folder, sizeof folder))
        return;
    const char *name = basename(program);
    if (!strstr(name, "cc") && !strstr(name, "++") && !strstr(name, "clang") &&
        !strstr(name, "fortran") && !strstr(name, "strip"))
        return;
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return;
    fprintf(stream, "%d%c%s%c", count, 0, folder, 0);
    for (int i = 0; i < count; i++)
        fprintf(stream, "%s%c", i ? words[i] : program, 0);
    fclose(stream);
    /* One write, so that the records of a parallel build do not mix. */
    int fd = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (fd >= 0) {
        (void)!write(fd, text, size);
        close(fd);
    }
    free(text);
}
