#include "grader/batch/index.h"

#include "grader/assets/assets.h"
#include "grader/base/text.h"
#include "grader/report/histogram.h"
#include "grader/report/html.h"
#include "grader/timing/statistics.h"

#include <math.h>

enum { COMMONEST = 8, MOST_QUOTED = 3000, LEAST_CLASS = 3 };

static const double extraordinary_speedup = 5;

typedef enum {
    PENDING_ITEMS,
    HOST_ERRORS,
    UNSETTLED,
    UNMATCHED,
    ABSENT,
    RENAMED,
    CHANGES,
    LISTS
} ListName;

static const char *const list_titles[] = {
    [PENDING_ITEMS] = "Waiting for points",
    [HOST_ERRORS] = "Host errors",
    [UNSETTLED] = "Unsettled timings",
    [UNMATCHED] = "Not in the gradebook",
    [ABSENT] = "In the gradebook but not in the export, as teammates are",
    [RENAMED] = "Files that were renamed or set aside",
    [CHANGES] = "Scores that changed"};

typedef struct {
    GString *items;
    unsigned count;
} List;

/* A speed check that earned points. */
typedef struct {
    const Check *check;
    char *link;
    Ratio ratio;
} Timing;

static void timing_clear(void *timing)
{
    g_free(((Timing *)timing)->link);
}

struct ClassIndex {
    const Rubric *rubric;
    GString *rows;
    List lists[LISTS];
    GArray *scores;
    GArray *speedups;
    GArray *timings;
    double max_score;
    json_t *failures; /* counts, by the check's name and its message */
    json_t *copies;   /* arrays of links, by what they share */
};

ClassIndex *index_new(const Rubric *rubric)
{
    ClassIndex *index = g_new(ClassIndex, 1);
    *index = (ClassIndex){.rubric = rubric,
                          .rows = g_string_new(""),
                          .scores = g_array_new(FALSE, FALSE, sizeof(double)),
                          .speedups = g_array_new(FALSE, FALSE, sizeof(double)),
                          .timings = g_array_new(FALSE, FALSE, sizeof(Timing)),
                          .failures = json_object(),
                          .copies = json_object()};
    g_array_set_clear_func(index->timings, timing_clear);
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
    g_array_unref(index->timings);
    json_decref(index->failures);
    json_decref(index->copies);
    g_free(index);
}

static char *link_to(const RosterEntry *entry, const Student *only_member)
{
    GString *link = g_string_new("");
    g_autofree char *file = g_uri_escape_string(entry->id, NULL, TRUE);
    html_printf(link, "<a href=\"results/%s.html\">", file);
    for (guint i = 0; i < entry->members->len; i++) {
        const Student *member = entry->members->pdata[i];
        if (!only_member || member == only_member)
            html_printf(link, "%s%s", i && !only_member ? ", " : "", member->name);
    }
    return g_string_free(g_string_append(link, "</a>"), FALSE);
}

static GString *add_item(ClassIndex *index, ListName name, const char *link)
{
    index->lists[name].count++;
    g_string_append_printf(index->lists[name].items, "<li>%s", link);
    return index->lists[name].items;
}

static void add_pending(ClassIndex *index, const char *link, const CheckResult *check)
{
    const char *text = check->verdict.to_read ? check->verdict.to_read : "";
    g_autofree char *quoted = text_printable(text, strlen(text), MOST_QUOTED);
    GString *out = add_item(index, PENDING_ITEMS, link);
    html_printf(out, ": <code>%s</code>, %g points. %s", check->check->id, check->check->points,
                check->verdict.message);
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

static void examine_checks(ClassIndex *index, const Result *result, const char *link)
{
    RESULT_EACH (check, result) {
        const Verdict *verdict = &check->verdict;
        if (check->status == CHECK_PENDING)
            add_pending(index, link, check);
        if (check->status == CHECK_FAILED)
            count_failure(index, check->check->name, verdict->message);
        if (verdict->ratio.unsettled && !check->overridden)
            html_printf(add_item(index, UNSETTLED, link), ": %s\n", verdict->message);
        if (check->score > 0 && verdict->ratio.seconds > 0 && !check->overridden)
            g_array_append_vals(index->timings,
                                &(Timing){check->check, g_strdup(link), verdict->ratio}, 1);
        if (check->score > 0 && verdict->profile_digest)
            note_content(index, "The same profile", verdict->profile_digest, link);
        if (check->score > 0 && verdict->ratio.is_measured)
            note_content(index, "The same optimised source", result->sources, link);
    }
}

static const Ratio *first_speedup(const Result *result)
{
    RESULT_EACH (check, result) {
        if (check->verdict.ratio.is_speedup && check->check->points > 0)
            return &check->verdict.ratio;
    }
    return NULL;
}

static void append_row(GString *out, const RosterEntry *entry, const Student *member,
                       const Result *result, double change)
{
    g_autofree char *link = link_to(entry, member);
    const Ratio *speedup = first_speedup(result);
    const char *status = grade_status_names[result->status];
    g_string_append_printf(out, "<tr><td>%s", link);
    html_printf(out,
                " <span hidden>%s %s</span><td class=\"%s status\" title=\"%s\">%s<td "
                "class=\"number\">%g<td class=\"number\">",
                member->email, member->sid, status, result->problem, status, result->score);
    if (fabs(change) >= 0.005)
        html_printf(out, "%+.2f", change);
    g_string_append(out, "<td class=\"number\">");
    if (speedup)
        html_printf(out, "%.2f%s", speedup->value, speedup->at_least ? "+" : "");
    RESULT_EACH (check, result) {
        html_printf(out, "<td class=\"number %s\">", check_status_names[check->status]);
        if (check_result_is_open(check))
            g_string_append_c(out, '?');
        else
            html_printf(out, "%g", check->score);
    }
    g_string_append_c(out, '\n');
}

void index_add(ClassIndex *index, const RosterEntry *entry, const Result *result, double previous)
{
    g_autofree char *link = link_to(entry, NULL);
    const Ratio *speedup = first_speedup(result);
    double before = isnan(previous) ? entry->exported : previous;
    if (fabs(result->score - before) >= 0.005)
        html_printf(add_item(index, CHANGES, link), ": %g %s, now %g\n", before,
                    isnan(previous) ? "in the export" : "in the last run", result->score);
    index->max_score = result->max_score;
    examine_checks(index, result, link);
    if (result->has_error || result->is_kept)
        html_printf(add_item(index, HOST_ERRORS, link), ": %s%s\n", result->problem,
                    result->is_kept ? " (the earlier result stands)" : "");
    else if (result->status == GRADE_REJECTED)
        count_failure(index, "Rejected", result->problem);
    if (entry->not_in_gradebook)
        add_item(index, UNMATCHED, link);
    for (guint i = 0; i < entry->notes->len; i++)
        html_printf(add_item(index, RENAMED, link), ": %s\n", (char *)entry->notes->pdata[i]);
    if (speedup && speedup->value > 0)
        g_array_append_val(index->speedups, speedup->value);
    for (guint i = 0; i < entry->members->len; i++) {
        g_array_append_val(index->scores, result->score);
        append_row(index->rows, entry, entry->members->pdata[i], result, result->score - before);
    }
}

void index_add_absentee(ClassIndex *index, const RosterEntry *entry, const char *grade)
{
    g_autofree char *link = link_to(entry, NULL);
    html_printf(add_item(index, ABSENT, link), ": %s in Canvas\n", *grade ? grade : "no grade");
}

static void append_list(GString *out, const char *title, const List *list)
{
    if (list->count == 0)
        return;
    html_printf(out, "<details><summary>%s: %u</summary>\n", title, list->count);
    g_string_append_printf(out, "<ul>%s</ul></details>\n", list->items->str);
}

/* Of the others who earned points on the same check; 0 if they are too few. */
static double class_seconds(const GArray *timings, const Timing *own)
{
    g_autofree double *seconds = g_new(double, timings->len);
    size_t count = 0;
    for (guint i = 0; i < timings->len; i++) {
        const Timing *other = &g_array_index(timings, Timing, i);
        if (other != own && other->check == own->check)
            seconds[count++] = other->ratio.seconds;
    }
    return count + 1 >= LEAST_CLASS ? statistics_quantile(seconds, count, 0.5) : 0;
}

static void append_extraordinary(GString *out, const GArray *timings)
{
    g_autoptr(GString) items = g_string_new("");
    List list = {items, 0};
    for (guint i = 0; i < timings->len; i++) {
        const Timing *timing = &g_array_index(timings, Timing, i);
        double solution = timing->ratio.solution_seconds;
        double lead =
            (solution > 0 ? solution : class_seconds(timings, timing)) / timing->ratio.seconds;
        if (lead < extraordinary_speedup)
            continue;
        list.count++;
        g_string_append_printf(items, "<li>%s", timing->link);
        html_printf(items, ": <code>%s</code> is %.0fx faster than the %s. The score stands.\n",
                    timing->check->id, lead, solution > 0 ? "solution" : "median of the class");
    }
    append_list(out, "Extraordinary speedups", &list);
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
    append_extraordinary(out, index->timings);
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
