/* The part of relink.h that links, and checks who defines what. */
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/build/relink_steps.h"
#include "grader/build/reserved.h"

static gboolean is_staff_object(const GPtrArray *objects, const char *file)
{
    g_autofree char *archive = g_strndup(file, strcspn(file, "("));
    return g_ptr_array_find_with_equal_func((GPtrArray *)objects, archive, g_str_equal, NULL) &&
           (g_str_has_suffix(archive, ".a") || !strchr(file, '('));
}

/* It repeats the definitions of the objects that it was made from. */
static gboolean is_lto_output(const Relink *state, const char *file)
{
    g_autofree char *archive = g_strndup(file, strcspn(file, "("));
    for (guint i = 0; i < state->inputs->len; i++) {
        if (g_str_has_prefix(file, state->inputs->pdata[i]))
            return FALSE;
    }
    return !g_file_test(archive, G_FILE_TEST_EXISTS) && text_matches(file, "ltrans|lto|<internal>");
}

/* The linker sees each definition, even one that is hidden, weak, inlined later or stripped. */
static gboolean check_definitions(const Relink *state, const GPtrArray *objects, GBytes *trace,
                                  GError **error)
{
    g_autoptr(GRegex) pattern = g_regex_new("^(?:\\S*\\bld[.\\w]*: )?(.*?)(?: \\(symbol from "
                                            "plugin\\))?: (?:shared |common )?definition of (.+)",
                                            G_REGEX_RAW, 0, NULL);
    LineReader lines = text_lines(trace);
    for (Span line; text_next_line(&lines, &line);) {
        g_autofree char *text = g_strndup(line.start, line.length);
        g_auto(GStrv) parts = g_regex_split(pattern, text, 0);
        if (g_strv_length(parts) < 3 || compiler_calls_is_installed(state->build, parts[1]) ||
            is_staff_object(objects, parts[1]) || is_lto_output(state, parts[1]))
            continue;
        /* These are also natural names for a variable, which harms no harness that lacks a call. */
        g_autofree char *call = g_strdup_printf("\\b%s\\s*\\(", parts[2]);
        if (text_matches(parts[2], "^(times?|clock)$") && !harness_mentions(state->harness, call))
            continue;
        g_autofree char *name = g_path_get_basename(parts[1]);
        g_autoptr(GBytes) object = g_bytes_new_static(name, strlen(name));
        g_autofree char *source = text_capture(object, "^yours-\\d+-(.*)\\.o$");
        return harness_refuse_function(state->harness, source ? source : name, parts[2], error);
    }
    return TRUE;
}

/* The student's order gives the layout that their profile was recorded with. But the harness's
 * library must come before any object of theirs that could stand in for it. */
static void add_in_order(const Relink *state, const GPtrArray *objects, GPtrArray *command)
{
    gboolean has_library = g_str_has_suffix(objects->pdata[objects->len - 1], ".a");
    for (guint i = 0; i < objects->len; i++) {
        if (has_library ||
            !g_ptr_array_find_with_equal_func(state->inputs, objects->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(command, g_strdup(objects->pdata[i]));
    }
    for (guint i = 0; i < state->inputs->len; i++) {
        if (!has_library || !is_staff_object(objects, state->inputs->pdata[i]))
            g_ptr_array_add(command, g_strdup(state->inputs->pdata[i]));
    }
}

gboolean relink_link_program(const Relink *state, const GPtrArray *objects, GError **error)
{
    g_autoptr(GPtrArray) command = relink_command_in(state->build->folder, state->link);
    add_in_order(state, objects, command);
    g_ptr_array_add(command, g_strdup("-Wl,-y,main"));
    for (Words name = reserved_functions; *name; name++)
        g_ptr_array_add(command, g_strconcat("-Wl,-y,", *name, NULL));
    g_autoptr(Job) step = build_step(
        state->build, relink_finish_command(command, state->build->artifact), NULL, error);
    if (step && text_has_match(step->err, "multiple definition of .main'|symbol: main$"))
        return harness_refuse_function(state->harness, "your code", "main", error);
    return step && check_definitions(state, objects, step->err, error) &&
           check_definitions(state, objects, step->out, error) &&
           (job_succeeded(step) || build_explain(state->build, step, error));
}
