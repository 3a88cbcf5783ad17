/*
 * An id is made from the entry's own name. Names can still collide, so .perfgrade/ids.json lists
 * each id ever given: its holder keeps it, and whoever else wants it gets a hash added.
 */
#include "grader/base/fault.h"
#include "grader/base/json.h"
#include "grader/base/text.h"
#include "grader/batch/roster_export.h"
#include "grader/batch/table.h"

enum { LONGEST_ID = 80, HASH_DIGITS = 8 };

/* An id that was given, or an entry that wants one. All texts are interned. */
typedef struct {
    const char *id;
    const char *name;
    const char *source; /* "" for an id from grades.csv, which does not show it */
    const char *shown;  /* the name as grades.csv gives it back */
    gboolean matched;
} Holder;

static void add_holder(GArray *holders, const char *id, const char *name, const char *source)
{
    g_autofree char *printable = text_printable(name, strlen(name), G_MAXSIZE);
    g_autofree char *shown = g_utf8_normalize(printable, -1, G_NORMALIZE_NFKC);
    Holder holder = {
        g_intern_string(id),
        g_utf8_validate(name, -1, NULL) ? text_intern(g_utf8_normalize(name, -1, G_NORMALIZE_NFC))
                                        : g_intern_string(name),
        g_intern_string(source), g_intern_string(g_strstrip(shown + (*shown == '\''))), FALSE};
    g_array_append_val(holders, holder);
}

/* A folder from before ids.json shows its ids only here. */
static gboolean load_from_grades(const char *file, GArray *given, GError **error)
{
    g_autoptr(Table) table =
        table_read(file, (const char *const[]){"student", "submission", NULL}, NULL, error);
    for (guint row = 0; table && row < table->rows->len; row++) {
        const char *id = table_cell(table, row, "submission");
        const char *number = table_cell(table, row, "id");
        g_autofree char *name =
            g_strconcat(table_cell(table, row, "student"), *number ? "_" : "", number, NULL);
        id += *id == '\'';
        /* Gradescope's ids, and those of students who handed in nothing, cannot move. */
        if (g_regex_match_simple("^(?!submission_\\d+$)[\\w-]+$", id, 0, 0))
            add_holder(given, id, name, "");
    }
    return table != NULL;
}

static gboolean load(const char *file, GArray *given, GError **error)
{
    g_autoptr(json_t) stored = json_load_file(file, 0, NULL);
    gboolean sound = json_get_number(stored, "format") == 1;
    JSON_EACH (item, json_object_get(stored, "ids")) {
        const char *id = json_get_text(item, "id");
        sound &= *id && !strpbrk(id, "/.");
        add_holder(given, id, text_intern(json_to_path(json_object_get(item, "name"))),
                   text_intern(json_to_path(json_object_get(item, "source"))));
    }
    return sound || fault(error, FAULT_STAFF,
                          "%s is damaged; delete it, and the ids are taken from grades.csv", file);
}

static gboolean save(const char *file, const GArray *given, GError **error)
{
    json_t *ids = json_array();
    for (guint i = 0; i < given->len; i++) {
        const Holder *holder = &g_array_index(given, Holder, i);
        json_array_append_new(ids, json_pack("{ss so so}", "id", holder->id, "name",
                                             json_from_path(holder->name), "source",
                                             json_from_path(holder->source)));
    }
    g_autoptr(json_t) stored = json_pack("{si so}", "format", 1, "ids", ids);
    return json_save(file, stored, SAVE_DURABLY, error);
}

typedef gboolean Likeness(const Holder *given, const Holder *other);

static gboolean same_source(const Holder *given, const Holder *other)
{
    return given->source == other->source;
}

static gboolean same_name(const Holder *given, const Holder *other)
{
    return *given->source ? given->name == other->name : given->shown == other->shown;
}

static GPtrArray *unmatched_like(const Holder *given, GArray *holders, Likeness *alike)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; !given->matched && i < holders->len; i++) {
        Holder *other = &g_array_index(holders, Holder, i);
        if (!other->matched && alike(given, other))
            g_ptr_array_add(found, other);
    }
    return found;
}

/* Namesakes were listed in the export's order. If their number has changed, nothing says who was
 * who, and their ids go to nobody. */
static void give_back(GArray *given, GArray *wanting, Likeness *alike)
{
    for (guint i = 0; i < given->len; i++) {
        const Holder *holder = &g_array_index(given, Holder, i);
        g_autoptr(GPtrArray) before = unmatched_like(holder, given, alike);
        g_autoptr(GPtrArray) now = unmatched_like(holder, wanting, alike);
        for (guint k = 0; before->len == now->len && k < now->len; k++) {
            Holder *earlier = before->pdata[k];
            Holder *entry = now->pdata[k];
            entry->id = earlier->id;
            entry->matched = TRUE;
            *earlier = *entry;
        }
    }
}

static const char *make_id(const Holder *holder, int hash_digits)
{
    g_autofree char *valid = g_utf8_make_valid(holder->name, -1);
    GString *id = g_string_new("");
    const char *at = valid;
    for (; *at && id->len < LONGEST_ID; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        gboolean kept = g_unichar_isalnum(letter) || g_unichar_ismark(letter) || letter == '-';
        g_string_append_unichar(id, kept ? letter : '_');
    }
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, holder->source, -1);
    if (hash_digits || *at || strcmp(valid, holder->name) != 0)
        g_string_append_printf(id, "-%.*s", MAX(hash_digits, HASH_DIGITS), hash);
    return text_intern(g_string_free(id, FALSE));
}

/* Returns how many have or want this id, with `more` added. Some file systems ignore case. */
static guint count_use(GHashTable *uses, const char *id, guint more)
{
    gpointer key = (gpointer)text_intern(g_utf8_casefold(id, -1));
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, key)) + more;
    g_hash_table_insert(uses, key, GUINT_TO_POINTER(count));
    return count;
}

static void give_new(GArray *given, GArray *wanting)
{
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < given->len; i++)
        count_use(uses, g_array_index(given, Holder, i).id, 1);
    for (guint i = 0; i < wanting->len; i++) {
        Holder *holder = &g_array_index(wanting, Holder, i);
        if (!holder->matched)
            count_use(uses, holder->id = make_id(holder, 0), 1);
    }
    for (guint i = 0; i < wanting->len; i++) {
        Holder *holder = &g_array_index(wanting, Holder, i);
        if (holder->matched)
            continue;
        for (int digits = HASH_DIGITS; count_use(uses, holder->id, 0) > 1 && digits < 64; digits++)
            count_use(uses, holder->id = make_id(holder, digits), 1);
        g_array_append_val(given, *holder);
    }
}

gboolean roster_assign_ids(GPtrArray *roster, const char *batch_folder, GError **error)
{
    g_autofree char *file = g_build_filename(batch_folder, ".perfgrade", "ids.json", NULL);
    g_autofree char *grades = g_build_filename(batch_folder, "grades.csv", NULL);
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(Holder));
    g_autoptr(GArray) wanting = g_array_new(FALSE, FALSE, sizeof(Holder));
    if (g_file_test(file, G_FILE_TEST_EXISTS)
            ? !load(file, given, error)
            : g_file_test(grades, G_FILE_TEST_EXISTS) && !load_from_grades(grades, given, error))
        return FALSE;
    for (guint i = 0; i < roster->len; i++) {
        const RosterEntry *entry = roster->pdata[i];
        add_holder(wanting, NULL, entry->id, entry->source);
    }
    give_back(given, wanting, same_source);
    give_back(given, wanting, same_name); /* ada.zip may have been replaced by ada.tar.gz */
    give_new(given, wanting);
    for (guint i = 0; i < roster->len; i++) {
        RosterEntry *entry = roster->pdata[i];
        g_free(entry->id);
        entry->id = g_strdup(g_array_index(wanting, Holder, i).id);
    }
    return save(file, given, error);
}
