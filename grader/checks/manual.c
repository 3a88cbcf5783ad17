/* An item for a person. It stays pending until a TA gives it points. */
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/checks/check.h"
#include "grader/intake/lookup.h"

enum { MOST_TEXT = 30000 };

typedef struct {
    const char *instructions;
    Words file;
} ManualSettings;

static json_t *measure(Project *submission, const void *data, GError **error)
{
    g_autoptr(GPtrArray) files =
        lookup_matches(submission->tree, ((const ManualSettings *)data)->file);
    if (files->len == 0)
        return json_object();
    g_autofree char *path = g_build_filename(submission->tree, files->pdata[0], NULL);
    g_autoptr(GBytes) content = files_map(path, error);
    if (!content)
        return NULL;
    g_autoptr(GBytes) start =
        g_bytes_new_from_bytes(content, 0, MIN(g_bytes_get_size(content), 4 * MOST_TEXT));
    g_autofree char *text = text_decode(start);
    g_autofree char *shown = text_printable(text, strlen(text), MOST_TEXT);
    return json_pack("{so ss}", "file", json_text(files->pdata[0]), "text", shown);
}

static void score(const void *data, const json_t *evidence, Verdict *verdict)
{
    const ManualSettings *settings = data;
    verdict->pending = TRUE;
    verdict->to_read = g_strdup(json_get_text(evidence, "text"));
    verdict->data = json_copy((json_t *)evidence);
    verdict_set(verdict, 0, "The course staff will grade this%s%s",
                settings->instructions ? ": " : "",
                settings->instructions ? settings->instructions : "");
}

const CheckKind manual_check = {
    .schema =
        {
            .key = "manual",
            .fields =
                (const Field[]){
                    FIELD(ManualSettings, instructions, read_text, SCORING),
                    FIELD(ManualSettings, file, read_paths, OPTIONAL),
                    {0},
                },
            .size = sizeof(ManualSettings),
            .defaults = &(const ManualSettings){.file = (const char *const[]){"WRITEUP.md", NULL}},
        },
    .measure = measure,
    .score = score,
};
