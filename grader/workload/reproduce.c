#include "grader/workload/reproduce.h"

#include "grader/base/text.h"
#include "grader/workload/mpi.h"
#include "grader/workload/placeholders.h"

enum { MOST_QUOTED_BYTES = 2000 };

static void append_quoted(GString *command, const char *word)
{
    g_autofree char *quoted = text_shell_word(word);
    g_string_append(command, quoted);
}

/* {starter} is the student's own folder. */
static void append_words(GString *command, const Run *run, Words words)
{
    g_auto(GStrv) filled = placeholders_fill(words, run->context.workload, run->context.seed, NULL);
    for (char **word = filled; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "{starter}", -1);
        g_string_append(command, **word ? " " : " ''");
        for (char **part = parts; *part; part++) {
            g_string_append(command, part == parts ? "" : "\"$lab\"");
            if (**part)
                append_quoted(command, *part);
        }
    }
}

/* Only what a seed decides: the next grading has another. */
static gboolean append_files(GString *command, const Run *run)
{
    g_autoptr(GPtrArray) files = files_list(run->inputs);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(run->inputs, files->pdata[i], NULL);
        g_autoptr(GBytes) content = files_map(path, NULL);
        if (!content || strchr(files->pdata[i], '/') ||
            command->len + g_bytes_get_size(content) > MOST_QUOTED_BYTES)
            return FALSE;
        g_autofree char *text =
            text_printable(text_lines(content).at, g_bytes_get_size(content), MOST_QUOTED_BYTES);
        if (strlen(text) != g_bytes_get_size(content) ||
            memcmp(text, text_lines(content).at, strlen(text)) != 0)
            return FALSE;
        g_autoptr(GString) format = g_string_new(text);
        g_string_replace(format, "\\", "\\\\", 0);
        g_string_replace(format, "\n", "\\n", 0);
        g_string_append(command, " && printf %b ");
        append_quoted(command, format->len ? format->str : "\\c");
        g_string_append(command, " > ");
        append_quoted(command, files->pdata[i]);
    }
    return TRUE;
}

static gboolean append_inputs(GString *command, const Run *run)
{
    const Generator *generator = &run->context.workload->generate;
    g_autofree char *words = generator->run ? g_strjoinv(" ", (char **)generator->run) : NULL;
    if (!words)
        return TRUE;
    if (strstr(words, "{rubric}") || (strchr(*generator->run, '/') && !strchr("/{", *words)))
        return strstr(words, "{seed}") && append_files(command, run);
    g_autofree char *dir = g_shell_quote(generator->dir);
    gboolean has_dir = strcmp(generator->dir, ".") != 0;
    g_string_append(command, " &&");
    if (has_dir)
        g_string_append_printf(command, " (mkdir -p %s && cd %s &&", dir, dir);
    append_words(command, run, generator->run);
    g_string_append(command, has_dir ? ")" : "");
    return TRUE;
}

char *reproduce_command(const Run *run)
{
    const Workload *workload = run->context.workload;
    g_autoptr(GString) command = g_string_new("(lab=$PWD && cd \"$(mktemp -d)\"");
    if (workload->hidden || !append_inputs(command, run))
        return NULL;
    g_string_append(command, words_count(workload->env) ? " && env" : " &&");
    append_words(command, run, workload->env);
    if (workload->ranks) {
        g_autofree char *launcher = mpi_plain_launcher(run);
        g_string_append_printf(command, " %s", launcher);
    }
    append_words(command, run, workload->under);
    g_autofree char *program = g_strconcat("{starter}/", run->program, NULL);
    append_words(command, run, (const char *const[]){program, NULL});
    append_words(command, run, workload->args);
    if (workload->standard_input)
        append_quoted(g_string_append(command, " < "), workload->standard_input);
    return g_strconcat(command->str, ")", NULL);
}
