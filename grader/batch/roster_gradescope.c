/* submission_metadata.yml is read one submission at a time: it holds every result ever posted, and
 * one damaged entry must not cost the others their names. */
#include "grader/base/json.h"
#include "grader/base/text.h"
#include "grader/batch/roster_export.h"

#include <math.h>
#include <yaml.h>

enum { MOST_DEPTH = 5 };

static const char prefix[] = "submission_";

typedef struct {
    yaml_parser_t parser;
    json_t *anchors; /* Ruby names a value that it repeats, across submissions too */
} Reader;

static json_t *read_scalar(const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    if (!tag || !g_str_has_suffix(tag, "binary"))
        return json_text(text);
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(text, &size);
    g_autofree char *decoded = g_strndup((const char *)bytes, size);
    return json_text(decoded);
}

static json_t *read_value(Reader *reader, int depth);

static json_t *read_container(Reader *reader, gboolean is_map, int depth)
{
    json_t *container = is_map ? json_object() : json_array();
    for (json_t *item; (item = read_value(reader, depth + 1)); json_decref(item)) {
        if (is_map)
            json_object_set_new(container, json_as_text(item), read_value(reader, depth + 1));
        else
            json_array_append(container, item);
    }
    return container;
}

static void skip_container(Reader *reader)
{
    yaml_event_t event;
    for (int open = 1;
         open > 0 && yaml_parser_parse(&reader->parser, &event) && event.type != YAML_NO_EVENT;
         yaml_event_delete(&event)) {
        open += event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT;
        open -= event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT;
    }
}

/* NULL at the end of a container, or of all that can be read. */
static json_t *read_value(Reader *reader, int depth)
{
    yaml_event_t event;
    if (!yaml_parser_parse(&reader->parser, &event))
        return NULL;
    json_t *value = NULL;
    gboolean opens =
        event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT;
    const char *anchor = opens || event.type == YAML_SCALAR_EVENT || event.type == YAML_ALIAS_EVENT
                             ? (const char *)event.data.alias.anchor
                             : NULL;
    if (event.type == YAML_STREAM_START_EVENT || event.type == YAML_DOCUMENT_START_EVENT) {
        value = read_value(reader, depth);
    } else if (event.type == YAML_SCALAR_EVENT) {
        value = read_scalar(&event);
    } else if (opens && depth < MOST_DEPTH) {
        value = read_container(reader, event.type == YAML_MAPPING_START_EVENT, depth);
    } else if (opens) {
        skip_container(reader);
        value = json_null();
    } else if (anchor) {
        value = json_object_get(reader->anchors, anchor)
                    ? json_incref(json_object_get(reader->anchors, anchor))
                    : json_null();
    }
    if (anchor && value && depth > 1 && !json_object_get(value, "tests"))
        json_object_set(reader->anchors, anchor, value);
    yaml_event_delete(&event);
    return value;
}

static double number_in(const json_t *object, const char *key, double otherwise)
{
    double number = 0;
    return values_parse_number(json_get_text(object, key), &number) ? number : otherwise;
}

static gint64 time_in(const json_t *stamp, const char *key)
{
    double seconds = number_in(stamp, key, 0);
    return seconds > 0 && seconds < 1e12 ? (gint64)seconds : 0;
}

static void read_adjustments(RosterEntry *entry, const json_t *results)
{
    Adjustments *adjustments = &entry->adjustments;
    const json_t *stamp = json_object_get(json_object_get(results, "extra_data"), "perfgrade");
    adjustments->dates = (Dates){time_in(stamp, "submitted"), time_in(stamp, "due")};
    if (!json_is(stamp, "rate_limited", "true"))
        return;
    adjustments->rate_limited = TRUE;
    adjustments->standing_score =
        isnan(entry->exported) ? number_in(results, "score", 0) : entry->exported;
    JSON_EACH (test, json_object_get(results, "tests")) {
        double score = number_in(test, "score", NAN);
        if (!adjustments->standing_checks)
            adjustments->standing_checks =
                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        if (!isnan(score))
            g_hash_table_insert(adjustments->standing_checks, g_strdup(json_get_text(test, "name")),
                                g_memdup2(&score, sizeof score));
    }
}

static void add_submission(const ExportFolder *export, const char *id, const json_t *details)
{
    g_autofree char *path = g_build_filename(export->folder, id, NULL);
    RosterEntry *entry =
        roster_add(export->roster, id, g_file_test(path, G_FILE_TEST_EXISTS) ? path : NULL);
    JSON_EACH (submitter, json_object_get(details, ":submitters")) {
        const char *name = json_get_text(submitter, ":name");
        const char *email = json_get_text(submitter, ":email");
        if (*name || *email)
            roster_add_member(entry, name, email, json_get_text(submitter, ":sid"), "");
    }
    if (entry->members->len == 0)
        roster_add_member(entry, id, "", "", "");
    entry->exported = number_in(details, ":score", NAN);
    read_adjustments(entry, json_object_get(details, ":results"));
}

static void read_entry(const ExportFolder *export, Span text, json_t *anchors, GHashTable *listed)
{
    g_autofree char *id =
        g_strndup(text.start, strlen(prefix) + strspn(text.start + strlen(prefix), G_CSET_DIGITS));
    if (!g_hash_table_add(listed, g_strdup(id)))
        return;
    Reader reader = {.anchors = anchors};
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text.start, text.length);
    g_autoptr(json_t) parsed = read_value(&reader, 0);
    yaml_parser_delete(&reader.parser);
    add_submission(export, id, json_object_get(parsed, id));
}

static void read_entries(const ExportFolder *export, FILE *file, GHashTable *listed)
{
    g_autoptr(json_t) anchors = json_object();
    g_autoptr(GString) entry = g_string_new("");
    g_autofree char *line = NULL;
    size_t room = 0;
    for (ssize_t length = 0; length >= 0;) {
        length = getline(&line, &room, file);
        gboolean starts = length >= 0 && g_str_has_prefix(line, prefix);
        if ((starts || length < 0) && entry->len > 0) {
            read_entry(export, (Span){entry->str, entry->len}, anchors, listed);
            g_string_truncate(entry, 0);
        }
        if (starts || (length >= 0 && entry->len > 0))
            g_string_append_len(entry, line, length);
    }
}

gboolean roster_read_gradescope(const ExportFolder *export)
{
    static const char metadata[] = "submission_metadata.yml";
    int fd = files_open_beneath(export->folder, metadata);
    FILE *file = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (!file)
        return FALSE;
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    read_entries(export, file, listed);
    fclose(file);
    for (guint i = 0; i < export->names->len; i++) {
        const char *name = export->names->pdata[i];
        if (!g_hash_table_contains(listed, name) && strcmp(name, metadata) != 0)
            roster_add_plain(export, name);
    }
    return TRUE;
}
