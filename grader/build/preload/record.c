/* Preloaded into a build's programs, to log how compilers were called, by whatever path or wrapper.
 * The build can forge the log, so build/relink.c takes from it only what a student may choose. */
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

/* Starts the compiler again if it is asked for this host's CPU, and the build is for another. */
static void replace_native(const char *program, int count, char **words)
{
    static char flag[64];
    const char *cpu = getenv("PERFGRADE_CPU");
    int found = 0;
    for (int i = 1; cpu && strcmp(cpu, "native") != 0 && i < count; i++) {
        if (strcmp(words[i], "-march=native") == 0) {
            snprintf(flag, sizeof flag, "-march=%s", cpu);
            words[i] = flag;
            found = 1;
        }
    }
    if (found)
        execv(program, words);
}

/* Compilers read more words from @FILE, which a build tool may remove once they end. */
static int write_word(FILE *stream, const char *word)
{
    enum { LARGEST_FILE = 100000 };
    FILE *file = *word == '@' ? fopen(word + 1, "re") : NULL;
    if (!file) {
        fprintf(stream, "%s%c", word, 0);
        return 1;
    }
    int count = 0;
    int quote = 0;
    int in_word = 0;
    for (int c, size = 0; size < LARGEST_FILE && (c = getc(file)) > 0; size++) {
        if (!quote && isspace(c)) {
            count += in_word && putc(0, stream) == 0;
            in_word = 0;
            continue;
        }
        in_word = 1;
        if (c == quote || (!quote && (c == '"' || c == '\'')))
            quote = quote ? 0 : c;
        else if (c != '\\' || (c = getc(file)) > 0)
            putc(c, stream);
        else
            break;
    }
    fclose(file);
    return count + (in_word && putc(0, stream) == 0);
}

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
    replace_native(program, count, words);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return;
    int written = 0;
    for (int i = 0; i < count; i++)
        written += write_word(stream, i ? words[i] : program);
    fclose(stream);
    char head[PATH_MAX + 16];
    int head_size = snprintf(head, sizeof head, "%d%c%s%c", written, 0, folder, 0);
    /* One write, so that the records of a parallel build do not mix. */
    int fd = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (fd >= 0) {
        (void)!writev(fd, (struct iovec[]){{head, (size_t)head_size}, {text, size}}, 2);
        close(fd);
    }
    free(text);
}
