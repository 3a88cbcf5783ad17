#include "grader/report/index.h"

#include "grader/assets/assets.h"
#include "grader/base/text.h"
#include "grader/report/histogram.h"
#include "grader/report/html.h"

#include <math.h>

enum { COMMONEST = 8, MOST_QUOTED = 3000 };

typedef enum { PENDING_ITEMS, HOST_ERRORS, UNSETTLED, UNMATCHED, CHANGES, LISTS } ListName;

static const char *const list_titles[] = {[PENDING_ITEMS] = "Waiting for points",
                                          [HOST_ERRORS] = "Host errors",
                                          [UNSETTLED] = "Unsettled timings",
                                          [UNMATCHED] = "Not in the gradebook",
                                          [CHANGES] = "Scores that changed"};

typedef struct {
    GString *items;
    unsigned count;
} List;

struct ClassIndex {
    const Rubric *rubric;
    GString *rows;
    List lists[LISTS];
    GArray *scores;
    GArray *speedups;
    double max_score;
    json_t *failures; /* counts, by the check's name and its message */
    json_t *copies;   /* arrays of links, by what they share */
};

void class_row_clear(ClassRow *row)
{
    json_decref(row->result);
    g_free(row->problem);
}

ClassIndex *index_new(const Rubric *rubric)
{
    ClassIndex *index = g_new(ClassIndex, 1);
    *index = (ClassIndex){.rubric = rubric,
                          .rows = g_string_new(""),
                          .scores = g_array_new(FALSE, FALSE, sizeof(double)),
                          .speedups = g_array_new(FALSE, FALSE, sizeof(double)),
                          .failures = json_object(),
                          .copies = json_object()};
    for (size_t i = 0; i < LISTS; i++)
        index->lists[i].items = g_string_new("");
    return index;
}

void index_free(ClassIndex *index)
{
    for (size_t i = 0; i < LISTS; i++)
        g_string_free(index->lists[i].items, TRUE);
    g_string_free(index->rows, TRUE);
    g_array_unref(index->scores);
    g_array_unref(index->speedups);
    json_decref(index->failures);
    json_decref(index->copies);
    g_free(index);
}

static char *link_to(const json_t *entry, const json_t *only_member)
{
    GString *link = g_string_new("");
    html_printf(link, "<a href=\"results/%s.html\">", json_get_text(entry, "id"));
    JSON_EACH (member, json_object_get(entry, "members")) {
        if (!only_member || member == only_member)
            html_printf(link, "%s%s", member_index && !only_member ? ", " : "",
                        json_get_text(member, "name"));
    }
    return g_string_free(g_string_append(link, "</a>"), FALSE);
}

static GString *add_item(ClassIndex *index, ListName name, const char *link)
{
    index->lists[name].count++;
    g_string_append_printf(index->lists[name].items, "<li>%s", link);
    return index->lists[name].items;
}

static void add_pending(ClassIndex *index, const char *link, const json_t *check)
{
    const json_t *data = json_object_get(check, "data");
    g_autoptr(GString) text = g_string_new(json_get_text(data, "text"));
    JSON_EACH (section, json_object_get(data, "sections"))
        g_string_append_printf(text, "%s\n%s\n\n", json_get_text(section, "title"),
                               json_get_text(section, "text"));
    g_autofree char *quoted = text_printable(text->str, text->len, MOST_QUOTED);
    GString *out = add_item(index, PENDING_ITEMS, link);
    html_printf(out, ": <code>%s</code>, %g points. %s", json_get_text(check, "id"),
                json_get_number(check, "max_score"), json_get_text(check, "message"));
    if (*quoted)
        html_printf(out, "<blockquote>%s</blockquote>\n", quoted);
}

/* Figures differ from one student to the next, and the failure is still the same. */
static void count_failure(ClassIndex *index, const char *name, const char *message)
{
    g_autofree char *first_line = g_strndup(message, strcspn(message, "\n"));
    g_autoptr(GRegex) figures = g_regex_new(" \\(.*|\\b\\d+\\.\\d+|(?<=has )\\d+", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(figures, first_line, -1, 0, "…", 0, NULL);
    g_autofree char *key = g_strdup_printf("%s: %s", name, plain);
    json_object_set_new(
        index->failures, key,
        json_integer(json_integer_value(json_object_get(index->failures, key)) + 1));
}

static void note_content(ClassIndex *index, const char *what, const char *digest, const char *link)
{
    g_autofree char *key = g_strdup_printf("%s\n%s", what, digest);
    if (!json_object_get(index->copies, key))
        json_object_set_new(index->copies, key, json_array());
    json_t *links = json_object_get(index->copies, key);
    if (*digest &&
        strcmp(json_as_text(json_array_get(links, json_array_size(links) - 1)), link) != 0)
        json_array_append_new(links, json_string(link));
}

static void examine_checks(ClassIndex *index, const ClassRow *row, const char *link)
{
    JSON_EACH (check, json_object_get(row->result, "checks")) {
        const json_t *data = json_object_get(check, "data");
        gboolean earns = json_get_number(check, "score") > 0;
        if (json_is(check, "status", "pending"))
            add_pending(index, link, check);
        if (json_is(check, "status", "failed"))
            count_failure(index, json_get_text(check, "name"), json_get_text(check, "message"));
        if (json_is_false(json_object_get(data, "settled")) && !json_get_flag(check, "overridden"))
            html_printf(add_item(index, UNSETTLED, link), ": %s\n",
                        json_get_text(check, "message"));
        if (earns && json_object_get(data, "digest"))
            note_content(index, "The same profile", json_get_text(data, "digest"), link);
        if (earns && json_object_get(data, "series"))
            note_content(index, "The same optimised source", row->sources, link);
    }
}

/* NAN if there is nothing to compare with. */
static double change_of(ClassIndex *index, const ClassRow *row, const char *link)
{
    const json_t *before = json_object_get(row->previous ? row->previous : row->entry,
                                           row->previous ? "score" : "exported");
    double change =
        before ? json_get_number(row->result, "score") - json_number_value(before) : NAN;
    if (fabs(change) >= 0.005)
        html_printf(add_item(index, CHANGES, link), ": %g %s, now %g\n", json_number_value(before),
                    row->previous ? "in the last run" : "in the export",
                    json_get_number(row->result, "score"));
    return change;
}

static const json_t *first_speedup(const json_t *result)
{
    JSON_EACH (check, json_object_get(result, "checks")) {
        if (json_is(check, "kind", "speed") && json_get_number(check, "max_score") > 0)
            return json_object_get(check, "data");
    }
    return NULL;
}

static void append_row(ClassIndex *index, const ClassRow *row, const json_t *member, double change)
{
    GString *out = index->rows;
    g_autofree char *link = link_to(row->entry, member);
    const json_t *speed = first_speedup(row->result);
    g_string_append_printf(out, "<tr><td>%s", link);
    html_printf(out,
                " <span hidden>%s %s</span><td class=\"%s status\" title=\"%s\">%s<td "
                "class=\"number\">%g<td class=\"number\">",
                json_get_text(member, "email"), json_get_text(member, "sid"), row->status,
                row->problem, row->status, json_get_number(row->result, "score"));
    if (fabs(change) >= 0.005)
        html_printf(out, "%+.2f", change);
    g_string_append(out, "<td class=\"number\">");
    if (speed)
        html_printf(out, "%.2f%s", json_get_number(speed, "speedup"),
                    json_get_flag(speed, "at_least") ? "+" : "");
    for (guint i = 0; i < index->rubric->checks->len; i++) {
        const json_t *check =
            report_find_check(row->result, ((const Check *)index->rubric->checks->pdata[i])->id);
        html_printf(out, "<td class=\"number %s\">", json_get_text(check, "status"));
        if (check && !report_is_open(check))
            html_printf(out, "%g", json_get_number(check, "score"));
        else
            g_string_append_c(out, '?');
    }
    g_string_append_c(out, '\n');
}

void index_add(ClassIndex *index, const ClassRow *row)
{
    g_autofree char *link = link_to(row->entry, NULL);
    double score = json_get_number(row->result, "score");
    double speedup = json_get_number(first_speedup(row->result), "speedup");
    double change = change_of(index, row, link);
    index->max_score = json_get_number(row->result, "max_score");
    examine_checks(index, row, link);
    if (row->erred)
        html_printf(add_item(index, HOST_ERRORS, link), ": %s%s\n", row->problem,
                    strcmp(row->status, "kept") == 0 ? " (the earlier result stands)" : "");
    else if (strcmp(row->status, "rejected") == 0)
        count_failure(index, "Rejected", row->problem);
    if (json_get_flag(row->entry, "not_in_gradebook"))
        add_item(index, UNMATCHED, link);
    if (speedup > 0)
        g_array_append_val(index->speedups, speedup);
    JSON_EACH (member, json_object_get(row->entry, "members")) {
        g_array_append_val(index->scores, score);
        append_row(index, row, member, change);
    }
}

static void append_list(GString *out, const char *title, const List *list)
{
    if (list->count == 0)
        return;
    html_printf(out, "<details><summary>%s: %u</summary>\n", title, list->count);
    g_string_append_printf(out, "<ul>%s</ul></details>\n", list->items->str);
}

static void append_attention(GString *out, const ClassIndex *index)
{
    g_autoptr(GString) items = g_string_new("");
    List copies = {items, 0};
    const char *key;
    json_t *links;
    json_object_foreach (index->copies, key, links) {
        JSON_EACH (link, json_array_size(links) > 1 ? links : NULL) {
            if (link_index == 0)
                g_string_append_printf(items, "<li>%.*s", (int)strcspn(key, "\n"), key);
            g_string_append_printf(items, "%s %s", link_index ? ";" : ":", json_as_text(link));
        }
        copies.count += json_array_size(links) > 1;
    }
    g_string_append(out, "<section><h2>Needs a person</h2>\n");
    size_t before = out->len;
    for (size_t i = 0; i < CHANGES; i++)
        append_list(out, list_titles[i], &index->lists[i]);
    append_list(out, "Identical across groups", &copies);
    g_string_append(out, out->len == before ? "<p>Nothing.</p></section>\n"
                                            : "<p class=\"faint\">Give points in overrides.csv, "
                                              "and run the same command again.</p></section>\n");
}

static void append_failures(GString *out, const ClassIndex *index)
{
    g_autoptr(json_t) left = json_copy(index->failures);
    g_string_append(out, "<section><h2>The commonest failures</h2><table>\n");
    for (int shown = 0; shown < COMMONEST && json_object_size(left) > 0; shown++) {
        const char *commonest = "";
        const char *key;
        json_t *count;
        json_object_foreach (left, key, count)
            commonest =
                json_integer_value(count) > json_integer_value(json_object_get(left, commonest))
                    ? key
                    : commonest;
        html_printf(out, "<tr><td class=\"number\">%.0f<td>%s\n", json_get_number(left, commonest),
                    commonest);
        json_object_del(left, commonest);
    }
    g_string_append(out, json_object_size(index->failures) ? "</table></section>\n"
                                                           : "</table><p>None.</p></section>\n");
}

GString *index_page(const ClassIndex *index)
{
    GString *out = g_string_new("");
    html_begin(out, index->rubric->name, asset_index_css, asset_index_js);
    html_printf(out,
                "<header><h1>%s</h1> <span class=\"faint\">%u students</span></header>\n<div "
                "class=\"pair\">\n",
                index->rubric->name, index->scores->len);
    histogram_append(out, "Scores", index->scores, SCALE_LINEAR, index->max_score);
    histogram_append(out, "Speedups, or their lower bounds", index->speedups, SCALE_RATIO, 0);
    g_string_append(out, "</div>\n");
    append_attention(out, index);
    append_failures(out, index);
    g_string_append(out, "<section><h2>Changes</h2>\n");
    append_list(out, list_titles[CHANGES], &index->lists[CHANGES]);
    g_string_append(out, index->lists[CHANGES].count ? "</section>\n" : "<p>None.</p></section>\n");
    g_string_append(out, "<input type=\"search\" placeholder=\"Search by name, email or status\" "
                         "aria-label=\"Search\">\n<div class=\"wide\"><table id=\"class\">\n"
                         "<thead><tr><th>Student<th>Status<th class=\"number\">Score<th "
                         "class=\"number\">Change<th class=\"number\">Speedup");
    for (guint i = 0; i < index->rubric->checks->len; i++)
        html_printf(out, "<th class=\"number\">%s",
                    ((const Check *)index->rubric->checks->pdata[i])->id);
    g_string_append(g_string_append(g_string_append(out, "</thead>\n<tbody>\n"), index->rows->str),
                    "</tbody></table></div>\n");
    html_end(out);
    return out;
}
