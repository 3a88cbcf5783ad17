/* Canvas and Moodle, which say who handed a file in by its name. */
#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/batch/roster_export.h"

#include <fnmatch.h>

/* Anonymous grading has letters for an id, and a typed answer has no number of its own. A name is
 * empty if Canvas kept none of its characters. */
static const char canvas_name[] =
    "^(?<late>LATE_)?(?<name>.*?)(?<late>_LATE|_late)?_(?<user>\\d{1,20}|(?<=anon_)[[:alnum:]]{5})_"
    "(?:(?<number>\\d+)_|(?=(?:text|link)\\.html$))(?<file>.+)$";
static const char moodle_name[] =
    "^(?<name>.+?)_(?<user>\\d{1,20})_assignsubmission_[a-z]+_?(?<file>.*)$";
/* What Canvas adds, before the extension, to a name that the student has uploaded before. */
static const char canvas_suffix[] = "(?<=.)-([1-7]|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})"
                                    "(?=(\\.[A-Za-z]\\w*)*(\\.\\w*)?$)";
static const char date_or_padded_number[] =
    "^[^0-9]*_(20\\d\\d_[01]?\\d_[0-3]?\\d|[0-3]?\\d_[0-3]?\\d_20\\d\\d|"
    "20\\d\\d[01]\\d[0-3]\\d_[0-2]\\d[0-5]\\d(\\d\\d)?|0\\d*_\\d+|\\d+_0\\d*)(\\D|$)";

/* An entry of the export, and the parts of its name. All texts are interned. */
typedef struct {
    const char *entry, *path, *name, *user, *number, *file;
    const char *owner;      /* name and user together */
    const char *unsuffixed; /* `file` without what may be Canvas's suffix */
    gboolean late;
} Upload;

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static const char *part(const GMatchInfo *match, const char *group)
{
    return text_intern(g_match_info_fetch_named(match, group));
}

/* Adds the names that do not fit to `others`. */
static GArray *list_uploads(const ExportFolder *export, const char *naming, GPtrArray *others)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(naming, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GRegex) suffix = g_regex_new(canvas_suffix, G_REGEX_RAW, 0, NULL);
    GArray *uploads = g_array_new(FALSE, FALSE, sizeof(Upload));
    for (guint i = 0; i < export->names->len; i++) {
        char *entry = export->names->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(pattern, entry, 0, &match)) {
            g_ptr_array_add(others, entry);
            continue;
        }
        Upload upload = {.entry = g_intern_string(entry),
                         .path = text_intern(g_build_filename(export->folder, entry, NULL)),
                         .name = part(match, "name"),
                         .user = part(match, "user"),
                         .number = part(match, "number"),
                         .file = part(match, "file"),
                         .late = *part(match, "late") != '\0'};
        upload.owner = text_intern(g_strconcat(upload.name, "_", upload.user, NULL));
        upload.unsuffixed =
            naming == canvas_name
                ? text_intern(g_regex_replace_literal(suffix, upload.file, -1, 0, "", 0, NULL))
                : upload.file;
        g_array_append_val(uploads, upload);
    }
    return uploads;
}

/* The names of the starter's files and the words of the rubric, as globs in lower case. */
static GPtrArray *names_in_lab(const Rubric *rubric)
{
    GPtrArray *names = rubric ? files_list(rubric->starter) : g_ptr_array_new();
    g_autofree char *text = NULL;
    if (rubric && g_file_get_contents(rubric->file, &text, NULL, NULL)) {
        g_autofree GStrv words = g_strsplit_set(text, " \t\r\n,:[]{}\"'", -1);
        for (char **word = words; *word; word++)
            g_ptr_array_add(names, *word);
    }
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = names->pdata[i];
        names->pdata[i] = g_ascii_strdown(strrchr(path, '/') ? strrchr(path, '/') + 1 : path, -1);
    }
    return names;
}

/* Whether the lab, or another file of the student's, knows the file by its name with the suffix. */
static gboolean is_own_name(const Upload *upload, const GPtrArray *files, const GPtrArray *known)
{
    g_autofree char *whole = g_ascii_strdown(upload->file, -1);
    g_autofree char *unsuffixed = g_ascii_strdown(upload->unsuffixed, -1);
    gboolean lab_wants_unsuffixed = FALSE;
    for (guint i = 0; i < known->len; i++) {
        if (fnmatch(known->pdata[i], whole, 0) == 0 && fnmatch(known->pdata[i], unsuffixed, 0) != 0)
            return TRUE;
        lab_wants_unsuffixed |= strcmp(known->pdata[i], unsuffixed) == 0;
    }
    for (guint i = 0; !lab_wants_unsuffixed && i < files->len; i++) {
        const Upload *other = files->pdata[i];
        g_autoptr(GBytes) text = other == upload ? NULL : files_map(other->path, NULL);
        if (text && g_bytes_get_size(text) > 0 &&
            memmem(g_bytes_get_data(text, NULL), g_bytes_get_size(text), upload->file,
                   strlen(upload->file)))
            return TRUE;
    }
    return FALSE;
}

static void add_note(RosterEntry *entry, const char *file, const char *fate, const char *other)
{
    g_autofree char *note = g_strjoin(" ", file, fate, other, NULL);
    g_ptr_array_add(entry->notes, text_printable(note, strlen(note), G_MAXSIZE));
}

/* A download holds one attempt, but a TA may unpack a later one over it. */
static void drop_earlier_attempts(RosterEntry *entry, GPtrArray *files)
{
    for (guint i = files->len; i-- > 0;) {
        const Upload *upload = files->pdata[i];
        for (guint k = 0; k < files->len; k++) {
            const Upload *other = files->pdata[k];
            if (strverscmp(other->number, upload->number) > 0 &&
                (other->file == upload->file ||
                 (other->late != upload->late && other->unsuffixed == upload->file))) {
                add_note(entry, upload->entry, "was left out for the newer", other->entry);
                g_ptr_array_remove_index(files, i);
                break;
            }
        }
    }
}

static const char *choose_name(RosterEntry *entry, const Upload *upload, const GPtrArray *files,
                               const GPtrArray *known)
{
    if (upload->file == upload->unsuffixed || is_own_name(upload, files, known))
        return upload->file;
    for (guint i = 0; i < files->len; i++) {
        const Upload *other = files->pdata[i];
        if (other != upload &&
            (other->unsuffixed == upload->unsuffixed || other->file == upload->unsuffixed)) {
            add_note(entry, upload->file, "kept its name, since there is also", other->file);
            return upload->file;
        }
    }
    add_note(entry, upload->file, "was read without Canvas's suffix, as", upload->unsuffixed);
    return upload->unsuffixed;
}

static gboolean exists_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* A folder with no `name` gives its content. What would replace another file keeps its long name.
 */
static gboolean stage(RosterEntry *entry, const Upload *upload, const char *name, GError **error)
{
    if (g_file_test(upload->path, G_FILE_TEST_IS_SYMLINK))
        return fault(error, FAULT_STAFF, "%s is a link; put the file itself there", upload->path);
    gboolean is_folder = g_file_test(upload->path, G_FILE_TEST_IS_DIR);
    gboolean clashes = (*name || !is_folder) && exists_in(entry->path, name);
    g_autoptr(GPtrArray) children = files_children(upload->path);
    for (guint i = 0; !*name && i < children->len; i++)
        clashes |= exists_in(entry->path, children->pdata[i]);
    if (clashes)
        add_note(entry, upload->entry, "kept its long name, so as not to replace a file", NULL);
    g_autofree char *target = g_build_filename(entry->path, clashes ? upload->entry : name, NULL);
    return is_folder ? files_copy_tree(upload->path, target, FILES_COPY, error)
                     : files_copy(upload->path, target, error);
}

static void add_student(const ExportFolder *export, GPtrArray *files, const GPtrArray *known)
{
    const Upload *first = files->pdata[0];
    g_autofree char *folder =
        g_build_filename(export->request->staging, "students", first->owner, NULL);
    RosterEntry *entry = roster_add(export->roster, first->owner, folder);
    roster_add_member(entry, *first->name ? first->name : first->user, "", "", first->user);
    drop_earlier_attempts(entry, files);
    if (g_mkdir_with_parents(folder, 0755) != 0)
        fault_errno(export->error, "create", folder);
    for (guint i = 0; !*export->error && i < files->len; i++)
        stage(entry, files->pdata[i], choose_name(entry, files->pdata[i], files, known),
              export->error);
}

static gboolean add_students(const ExportFolder *export, GArray *uploads, const GPtrArray *others)
{
    g_autoptr(GPtrArray) known = names_in_lab(export->request->rubric);
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    for (guint i = 0; !*export->error && i < uploads->len; i++) {
        const char *owner = g_array_index(uploads, Upload, i).owner;
        if (!g_hash_table_add(added, (gpointer)owner))
            continue;
        g_autoptr(GPtrArray) files = g_ptr_array_new();
        for (guint k = i; k < uploads->len; k++) {
            if (g_array_index(uploads, Upload, k).owner == owner)
                g_ptr_array_add(files, &g_array_index(uploads, Upload, k));
        }
        add_student(export, files, known);
    }
    for (guint i = 0; i < others->len; i++)
        roster_add_plain(export, others->pdata[i]);
    return TRUE;
}

/* Names such as ada_429_4_lab.zip fit Canvas's pattern too. Sets `doubt` if it could be either. */
static gboolean is_from_canvas(const GArray *uploads, guint others, const Upload **doubt)
{
    const Upload *unlike_canvas = NULL;
    guint impossible = 0;
    gboolean has_loose_files = FALSE;
    gboolean has_several_each = FALSE;
    for (guint i = 0; i < uploads->len; i++) {
        const Upload *upload = &g_array_index(uploads, Upload, i);
        gboolean is_folder = g_file_test(upload->path, G_FILE_TEST_IS_DIR);
        gboolean has_no_user_id = matches(date_or_padded_number, upload->entry);
        has_loose_files |= !is_folder && !matches(ARCHIVE_ENDING, upload->file);
        /* Canvas writes only files, with names in lower case and numbers of their own. */
        if (is_folder || strpbrk(upload->name, G_CSET_A_2_Z " ."))
            unlike_canvas = upload;
        for (guint k = 0; k < uploads->len; k++) {
            const Upload *other = &g_array_index(uploads, Upload, k);
            has_no_user_id |= other->user == upload->user && other->name != upload->name;
            has_several_each |= k != i && other->owner == upload->owner;
            if (k != i && *upload->number && other->number == upload->number)
                unlike_canvas = upload;
        }
        impossible += has_no_user_id ? 1 : 0;
        *doubt = has_no_user_id ? upload : *doubt;
    }
    if (2 * impossible > uploads->len || (uploads->len <= others && !has_several_each))
        return FALSE;
    if (!*doubt && uploads->len <= others)
        *doubt = &g_array_index(uploads, Upload, 0);
    if (!*doubt && !has_loose_files)
        *doubt = unlike_canvas;
    return TRUE;
}

gboolean roster_read_canvas(const ExportFolder *export)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(GArray) uploads = list_uploads(export, canvas_name, others);
    const Upload *doubt = NULL;
    if (uploads->len == 0 ||
        (!export->request->from && !is_from_canvas(uploads, others->len, &doubt)))
        return FALSE;
    if (!doubt)
        return add_students(export, uploads, others);
    fault(export->error, FAULT_STAFF,
          "It is ambiguous whether %s is a download from Canvas, or has one entry a student: `%s` "
          "may or may not be a file of Canvas's user %s",
          export->request->export, doubt->entry, doubt->user);
    fault_hint(export->error, "Say which it is with --from gradescope|canvas|moodle|folder.");
    return TRUE;
}

gboolean roster_read_moodle(const ExportFolder *export)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(GArray) uploads = list_uploads(export, moodle_name, others);
    return uploads->len > 0 && add_students(export, uploads, others);
}
