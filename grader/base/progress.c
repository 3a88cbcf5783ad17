#include "grader/base/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_CELLS = 20, USUAL_COLUMNS = 80 };

static void draw(const char *bar, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);

static void draw(const char *bar, const char *format, va_list arguments)
{
    struct winsize terminal;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0 || !g_strcmp0(g_getenv("TERM"), "dumb"))
        return;
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *line = g_strconcat(bar, text, NULL);
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    glong columns = terminal.ws_col ? terminal.ws_col : USUAL_COLUMNS;
    const char *end = g_utf8_offset_to_pointer(valid, MIN(g_utf8_strlen(valid, -1), columns - 1));
    fprintf(stderr, "\r%.*s\033[K", (int)(end - valid), valid);
}

void progress_show(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    draw("", format, arguments);
    va_end(arguments);
}

void progress_show_bar(double share_done, const char *format, ...)
{
    g_autoptr(GString) bar = g_string_new("");
    for (int cell = 0; cell < BAR_CELLS; cell++)
        g_string_append(bar, cell + 0.5 < share_done * BAR_CELLS ? "█" : "░");
    g_string_append_c(bar, ' ');
    va_list arguments;
    va_start(arguments, format);
    draw(bar->str, format, arguments);
    va_end(arguments);
}

void progress_clear(void)
{
    progress_show("%s", "");
}

void progress_silence(void)
{
    g_setenv("TERM", "dumb", TRUE);
}
