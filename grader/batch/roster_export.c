/* Finds out which kind an export is, and reads it. */
#include "grader/batch/roster_export.h"

#include "grader/base/fault.h"
#include "grader/intake/intake.h"

enum { MOST_WRAPPERS = 3 };

/* In the order of how sure their evidence is. */
static const char *const kinds[] = {"gradescope", "moodle", "canvas", "folder", NULL};
static ExportReader *const readers[] = {roster_read_gradescope, roster_read_moodle,
                                        roster_read_canvas};

void roster_add_plain(const ExportFolder *export, const char *name)
{
    g_autofree char *path = g_build_filename(export->folder, name, NULL);
    g_autoptr(GRegex) ending = g_regex_new(ARCHIVE_ENDING, G_REGEX_RAW, 0, NULL);
    g_autofree char *student = g_regex_replace_literal(ending, name, -1, 0, "", 0, NULL);
    RosterEntry *entry = roster_add(export->roster, student, path);
    roster_add_member(entry, student, "", "", "");
    g_free(entry->source);
    entry->source = g_strdup(name);
}

static GPtrArray *entries_of(const char *folder, const char *skipped)
{
    GPtrArray *names = files_children(folder);
    for (guint i = names->len; i-- > 0;) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name == '.' || strcmp(name, "__MACOSX") == 0 || strcmp(name, "Thumbs.db") == 0 ||
            files_relative_to(path, skipped))
            g_ptr_array_remove_index(names, i);
    }
    return names;
}

/* Only a lone folder that holds a known export is a wrapper, not a lone student. */
static gboolean read_known(ExportFolder export, const char *folder, int wrappers)
{
    const char *from = export.request->from;
    g_autoptr(GPtrArray) names = entries_of(folder, export.request->skipped);
    export.folder = folder;
    export.names = names;
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if ((!from || strcmp(from, kinds[i]) == 0) && readers[i](&export))
            return TRUE;
    }
    g_autofree char *only =
        names->len == 1 ? g_build_filename(folder, names->pdata[0], NULL) : NULL;
    return only && wrappers < MOST_WRAPPERS && read_known(export, only, wrappers + 1);
}

/* Zipping a folder wraps it in its own name. */
static void read_plain(ExportFolder export, const char *folder, gboolean was_zipped)
{
    g_autoptr(GPtrArray) names = entries_of(folder, export.request->skipped);
    g_autofree char *only =
        was_zipped && names->len == 1 ? g_build_filename(folder, names->pdata[0], NULL) : NULL;
    if (only && g_file_test(only, G_FILE_TEST_IS_DIR)) {
        read_plain(export, only, FALSE);
        return;
    }
    export.folder = folder;
    for (guint i = 0; i < names->len; i++)
        roster_add_plain(&export, names->pdata[i]);
}

GPtrArray *roster_read(const RosterRequest *request, GError **error)
{
    gboolean zipped = !g_file_test(request->export, G_FILE_TEST_IS_DIR);
    g_autofree char *folder = zipped ? g_build_filename(request->staging, "export", NULL)
                                     : files_real_path(request->export);
    g_autoptr(GPtrArray) roster = roster_new();
    g_autoptr(GError) failure = NULL;
    ExportFolder export = {.request = request, .roster = roster, .error = &failure};
    files_remove(request->staging);
    if (request->from && !g_strv_contains(kinds, request->from))
        fault(&failure, FAULT_STAFF, "--from takes gradescope, canvas, moodle or folder, not `%s`",
              request->from);
    else if (zipped && !intake_bulk(request->jail, request->export, folder, FALSE, &failure) &&
             fault_kind(failure) == FAULT_STUDENT)
        failure->code = FAULT_STAFF;
    gboolean may_be_plain = !request->from || strcmp(request->from, "folder") == 0;
    if (!failure && !read_known(export, folder, 0) && may_be_plain)
        read_plain(export, folder, zipped);
    if (!failure && roster->len == 0)
        fault(&failure, FAULT_STAFF, "%s holds no submissions%s%s", request->export,
              may_be_plain ? "" : " in the form of --from ", may_be_plain ? "" : request->from);
    if (!failure && roster_assign_ids(roster, request->folder, &failure))
        return g_steal_pointer(&roster);
    fault_repeat(error, failure);
    return NULL;
}
