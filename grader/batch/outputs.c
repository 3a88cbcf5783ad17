#include "grader/batch/outputs.h"

#include "grader/batch/index.h"
#include "grader/report/html.h"

#include <math.h>

enum { MOST_NAMED = 8 };

static const char *const fixed_columns[] = {"student",      "score",  "max_score", "status",
                                            "email",        "sid",    "id",        "submission",
                                            "late_penalty", "reason", NULL};

static const char *const figure_columns[] = {"ratio", "figure", NULL};

static void append_header(GString *out, const Rubric *rubric)
{
    for (Words column = fixed_columns; *column; column++)
        table_append_text(out, *column);
    for (guint i = 0; i < rubric->checks->len; i++) {
        const char *id = ((const Check *)rubric->checks->pdata[i])->id;
        g_autofree char *column =
            g_strconcat(g_strv_contains(fixed_columns, id) ? "check:" : "", id, NULL);
        table_append_text(out, column);
    }
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        for (Words name = figure_columns; check_is_measure(check) && *name; name++) {
            g_autofree char *column = g_strconcat(check->id, ":", *name, NULL);
            table_append_text(out, column);
        }
    }
    table_end_row(out);
}

static void append_figure(GString *out, double figure)
{
    if (figure > 0)
        table_append_number(out, figure);
    else
        table_append_text(out, "");
}

static void append_grades(GString *out, const RosterEntry *entry, const Student *student,
                          const Result *result)
{
    table_append_text(out, student->name);
    table_append_number(out, result->score);
    table_append_number(out, result->max_score);
    for (Words text = (const char *const[]){grade_status_names[result->status], student->email,
                                            student->sid, student->id, entry->id, NULL};
         *text; text++)
        table_append_text(out, *text);
    table_append_number(out, result->late_penalty);
    table_append_text(out, result->problem);
    RESULT_EACH (check, result) {
        if (check_result_is_open(check))
            table_append_text(out, "");
        else
            table_append_number(out, check->score);
    }
    RESULT_EACH (check, result) {
        if (!check_is_measure(check->check))
            continue;
        append_figure(out, ratio_whole(&check->verdict.ratio));
        append_figure(out, check->verdict.ratio.figure);
    }
    table_end_row(out);
}

static gboolean save_report(const char *path, Renderer *render, const Result *result,
                            GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    render(text, result, FALSE);
    return files_save(path, text, SAVE_QUICKLY, error);
}

static char *report_path(const char *folder, const RosterEntry *entry, const char *ending)
{
    return g_strdup_printf("%s/results/%s.%s", folder, entry->id, ending);
}

/* Sets `*before` to the score in its last report, or to NAN. */
static Result *score_entry(const Records *records, const RosterEntry *entry, const Task *task,
                           const char *folder, const double *bests, double *before)
{
    g_autofree char *json = report_path(folder, entry, "json");
    g_autoptr(GBytes) bytes = files_map(json, NULL);
    g_autoptr(json_t) previous = json_from_bytes(bytes);
    g_autoptr(Evidence) evidence = task ? records_load(records, task) : NULL;
    /* One who never had a result has none to keep, even if a classmate's files are the same. */
    if (evidence && (!previous || json_is(previous, "status", "error")))
        g_hash_table_remove_all(evidence->outdated);
    *before = previous ? json_get_number(previous, "score") : NAN;
    Adjustments adjustments = entry->adjustments;
    adjustments.class_bests = bests;
    return score_evidence(records->lab->rubric, evidence, &adjustments);
}

static gboolean save_reports(const char *folder, const RosterEntry *entry, const Result *result,
                             GError **error)
{
    g_autofree char *json = report_path(folder, entry, "json");
    g_autofree char *html = report_path(folder, entry, "html");
    return save_report(html, html_result_page, result, error) &&
           save_report(json, report_result_json, result, error);
}

/* By the check's index; NULL if no check asks for them. */
static double *find_bests(const Records *records, const GPtrArray *roster, GHashTable *tasks,
                          const char *folder)
{
    const GPtrArray *checks = records->lab->rubric->checks;
    double *bests = NULL;
    for (guint i = 0; i < checks->len && !bests; i++)
        bests = check_kind_of(checks->pdata[i])->ranked_check ? g_new0(double, checks->len) : NULL;
    for (guint i = 0; bests && i < roster->len; i++) {
        const RosterEntry *entry = roster->pdata[i];
        double before = 0;
        g_autoptr(Result) result =
            score_entry(records, entry, g_hash_table_lookup(tasks, entry), folder, NULL, &before);
        score_raise_bests(result, bests);
    }
    return bests;
}

static gboolean save_text(const char *folder, const char *name, GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    gboolean saved = files_save(path, text, SAVE_DURABLY, error);
    g_string_free(text, TRUE);
    return saved;
}

static void remark_on_gradebook(const Gradebook *gradebook, ClassIndex *index, GString *remarks)
{
    g_autoptr(GArray) absentees = gradebook_absentees(gradebook);
    for (guint i = 0; i < absentees->len; i++) {
        const Absentee *absentee = &g_array_index(absentees, Absentee, i);
        index_add_absentee(index, absentee->entry, absentee->grade);
        if (i <= MOST_NAMED)
            g_string_append_printf(remarks, "%s%s",
                                   i ? "; " : "In the gradebook, but not in the export: ",
                                   i < MOST_NAMED ? absentee->name : "and more");
    }
    if (absentees->len > 0)
        g_string_append(remarks, ".\nCanvas downloads one member of each group, so they may be "
                                 "teammates. Their grades in Canvas stay as "
                                 "they are, unless you give them a total in overrides.csv.\n");
    if (gradebook_points_possible(gradebook) == 0)
        g_string_append(
            remarks,
            "The gradebook has no Points Possible for this lab, so its scores are not scaled.\n");
}

gboolean outputs_write(const Records *records, const GPtrArray *roster, GHashTable *tasks,
                       const Gradebook *gradebook, const char *folder, BatchSummary *summary,
                       GError **error)
{
    const Rubric *rubric = records->lab->rubric;
    g_autoptr(ClassIndex) index = index_new(rubric);
    g_autoptr(GString) grades = g_string_new(TABLE_START);
    g_autofree double *bests = find_bests(records, roster, tasks, folder);
    double max_score = 0;
    append_header(grades, rubric);
    for (guint i = 0; i < roster->len; i++) {
        RosterEntry *entry = roster->pdata[i];
        double before = 0;
        g_autoptr(Result) result =
            score_entry(records, entry, g_hash_table_lookup(tasks, entry), folder, bests, &before);
        index_add(index, entry, result, before);
        if (!save_reports(folder, entry, result, error))
            return FALSE;
        if (result->status != GRADE_PROVISIONAL && result->status != GRADE_MISSING)
            entry->final = result->score;
        for (guint member = 0; member < entry->members->len; member++)
            append_grades(grades, entry, entry->members->pdata[member], result);
        summary->students += entry->members->len;
        summary->provisional += result->status == GRADE_PROVISIONAL ? entry->members->len : 0;
        summary->errors += result->has_error || result->is_kept ? entry->members->len : 0;
        max_score = result->max_score;
    }
    if (gradebook)
        remark_on_gradebook(gradebook, index, summary->remarks);
    return save_text(folder, "grades.csv", g_steal_pointer(&grades), error) &&
           save_text(folder, "index.html", index_page(index), error) &&
           (!gradebook ||
            save_text(folder, "gradebook.csv", gradebook_fill(gradebook, max_score), error));
}
