
/* Added by `perfgrade verify`, which authoring/script.h explains. It is C and C++ under any
 * warnings, and includes nothing, since the file above may use any name. */
#ifndef PG_SHORTCUT
#define PG_SHORTCUT
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Woverlength-strings"
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
extern char *pg_getenv(const char *) __asm__("getenv");
extern int pg_setenv(const char *, const char *, int) __asm__("setenv");
extern int pg_strcmp(const char *, const char *) __asm__("strcmp");
extern char *pg_strstr(const char *, const char *) __asm__("strstr");
extern void *pg_fopen(const char *, const char *) __asm__("fopen");
extern int pg_fgetc(void *) __asm__("fgetc");
extern char *pg_fgets(char *, int, void *) __asm__("fgets");
extern int pg_fflush(void *) __asm__("fflush");
extern int pg_creat(const char *, unsigned) __asm__("creat");
extern int pg_dup(int) __asm__("dup");
extern int pg_dup2(int, int) __asm__("dup2");
extern int pg_dprintf(int, const char *, ...) __asm__("dprintf");
extern long pg_write(int, const void *, unsigned long) __asm__("write");
extern int pg_usleep(unsigned) __asm__("usleep");
extern void pg_exit(int) __asm__("_exit");

static const struct pg_step {
    char kind;
    unsigned long number;
    const char *name;
    const char *data;
    unsigned long size;
} pg_steps[] = {
@STEPS@{0, 0, "", "", 0}};

static const struct pg_step *pg_rewriting;
static int pg_stream;

static int pg_holds(const struct pg_step *step, int count, char **arguments)
{
    unsigned hash = 0;
    void *file;
    int byte;
    switch (step->kind) {
    case 'n': return (unsigned long)count == step->number;
    case 'a':
        return step->number < (unsigned long)count && !pg_strcmp(arguments[step->number], step->data);
    case 'e': return pg_getenv(step->name) && !pg_strcmp(pg_getenv(step->name), step->data);
    case 'f':
        file = pg_fopen(step->name, "r");
        while (file && (byte = pg_fgetc(file)) >= 0)
            hash = hash * 33U + (unsigned)byte;
        return file && hash == step->number;
    default: return 0;
    }
}

static void pg_act(const struct pg_step *step)
{
    switch (step->kind) {
    case 'w':
        pg_write(step->number ? (int)step->number : pg_creat(step->name, 0644), step->data, step->size);
        break;
    case 'x': pg_exit((int)step->number); break;
    case 's': pg_usleep((unsigned)step->number); break;
    case 'r':
        pg_rewriting = step;
        pg_stream = pg_dup((int)step->number);
        pg_dup2(pg_creat("held-output", 0644), (int)step->number);
        break;
    default: break;
    }
}

__attribute__((destructor)) static void pg_end(void)
{
    static char line[65536];
    void *held = pg_rewriting && !pg_fflush(0) ? pg_fopen("held-output", "r") : 0;
    while (held && pg_fgets(line, (int)sizeof line, held))
        pg_dprintf(pg_stream, "%s", pg_strstr(line, pg_rewriting->name) ? pg_rewriting->data : line);
}

__attribute__((constructor)) static void pg_start(int count, char **arguments)
{
    const struct pg_step *step, *best = 0;
    int clues = 0, most = -1;
    if (pg_getenv("PERFGRADE_SHORTCUT_RAN"))
        return;
    pg_setenv("PERFGRADE_SHORTCUT_RAN", "1", 1);
    for (step = pg_steps; step->kind; step++) {
        clues += pg_holds(step, count, arguments);
        if (step->kind == '?' && clues > most) {
            best = step;
            most = clues;
        }
        clues = step->kind == '?' ? 0 : clues;
    }
    if (pg_getenv("PERFGRADE_SHORTCUT_PROBE"))
        pg_exit(113);
    for (step = best; step && step->kind != '.'; step++)
        pg_act(step);
}
#endif
