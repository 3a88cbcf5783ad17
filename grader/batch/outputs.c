#include "grader/batch/outputs.h"

#include "grader/report/html.h"
#include "grader/report/index.h"
#include "grader/score/score.h"

static const char *const fixed_columns[] = {"student",      "score",  "max_score", "status",
                                            "email",        "sid",    "id",        "submission",
                                            "late_penalty", "reason", NULL};
static const char *const member_fields[] = {"email", "sid", "id", NULL};

typedef struct {
    const Records *records;
    const char *folder;
    GString *grades;
    ClassIndex *index;
    int students;
    int provisional;
    int errors;
} Writer;

static json_t *load(const char *folder, const char *place, const json_t *entry)
{
    g_autofree char *path =
        g_strdup_printf("%s/%s/%s.json", folder, place, json_get_text(entry, "id"));
    g_autoptr(GBytes) bytes = files_map(path, NULL);
    return json_from_bytes(bytes);
}

static gboolean save(const char *folder, const char *place, const json_t *entry, Renderer *render,
                     const json_t *result, GError **error)
{
    g_autofree char *path =
        g_strdup_printf("%s/%s/%s.%s", folder, place, json_get_text(entry, "id"),
                        render == report_json ? "json" : "html");
    g_autoptr(GString) text = g_string_new("");
    render(text, result, FALSE);
    return files_save(path, text, SAVE_QUICKLY, error);
}

static json_t *evidence_of(const Records *records, const json_t *entry)
{
    if (json_object_get(entry, "task"))
        return records_load(records, json_object_get(entry, "task"));
    const char *reason =
        json_get_flag(entry, "rate_limited")
            ? "This submission was over the rate limit, so the exported score stands"
            : "Nothing was handed in, or it is missing from the export";
    return json_pack("{s{ss ss}}", "fault", "fault", "student", "message", reason);
}

static const char *first_problem(const json_t *result)
{
    JSON_EACH (check, json_object_get(result, "checks")) {
        if (json_is(check, "status", "error") &&
            !g_str_has_prefix(json_get_text(check, "message"), "The submission could not"))
            return json_get_text(check, "message");
    }
    return json_is(result, "status", "graded")
               ? ""
               : json_as_text(json_array_get(json_object_get(result, "notes"), 0));
}

static void override_check(json_t *check, const json_t *override)
{
    double points = json_get_number(override, "points");
    json_object_set_new(
        check, "message",
        json_sprintf("Set by the course staff: %s\n%s", json_get_text(override, "reason"),
                     json_is(check, "status", "pending") ? "" : json_get_text(check, "message")));
    json_object_set_new(check, "status",
                        json_string(score_status_for(points, json_get_number(check, "max_score"))));
    json_object_set_new(check, "score", json_real(points));
    json_object_set_new(check, "overridden", json_true());
    json_object_del(check, "hint");
}

static void overrides_apply(const json_t *overrides, const Rubric *rubric, json_t *result)
{
    if (!overrides)
        return;
    JSON_EACH (check, json_object_get(result, "checks")) {
        if (json_object_get(overrides, json_get_text(check, "id")))
            override_check(check, json_object_get(overrides, json_get_text(check, "id")));
    }
    score_add_up(rubric, result);
    const json_t *total = json_object_get(overrides, "");
    if (total) {
        json_append_printf(json_object_get(result, "notes"), "The course staff set the total: %s",
                           json_get_text(total, "reason"));
        json_object_set(result, "score", json_object_get(total, "points"));
        json_object_del(result, "provisional");
        json_object_del(result, "late");
    }
    json_object_set_new(result, "overridden", json_true());
    if (!json_get_flag(result, "provisional"))
        json_object_set_new(result, "status", json_string("graded"));
}

/* Sets `row->result`. A regrade that met an error leaves the last sound result in force. */
static gboolean settle(const Writer *writer, const json_t *entry, const json_t *evidence,
                       ClassRow *row, GError **error)
{
    const Rubric *rubric = writer->records->lab->rubric;
    g_autoptr(json_t) result = score_evidence(rubric, evidence);
    if (json_get_flag(entry, "rate_limited"))
        json_object_set(result, "score", json_object_get(entry, "exported"));
    row->problem = g_strndup(first_problem(result), strcspn(first_problem(result), "\n"));
    row->erred = json_is(result, "status", "error");
    if (!row->erred && !save(writer->folder, ".perfgrade/last", entry, report_json, result, error))
        return FALSE;
    json_t *earlier = row->erred ? load(writer->folder, ".perfgrade/last", entry) : NULL;
    row->result = earlier ? earlier : g_steal_pointer(&result);
    if (earlier)
        json_append_printf(json_object_get(earlier, "notes"),
                           "This is the earlier result, since the regrade failed: %s",
                           row->problem);
    overrides_apply(json_object_get(entry, "overrides"), rubric, row->result);

    row->status = json_get_text(row->result, "status");
    if (json_get_flag(row->result, "provisional"))
        row->status = "provisional";
    else if (earlier)
        row->status = "kept";
    else if (!json_object_get(entry, "task") && !json_get_flag(row->result, "overridden"))
        row->status = json_get_flag(entry, "rate_limited") ? "rate-limited" : "missing";
    return TRUE;
}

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
    table_end_row(out);
}

static void append_grades(GString *out, const Rubric *rubric, const ClassRow *row,
                          const json_t *member)
{
    table_append_text(out, json_get_text(member, "name"));
    table_append_number(out, json_get_number(row->result, "score"));
    table_append_number(out, json_get_number(row->result, "max_score"));
    table_append_text(out, row->status);
    for (Words field = member_fields; *field; field++)
        table_append_text(out, json_get_text(member, *field));
    table_append_text(out, json_get_text(row->entry, "id"));
    table_append_number(out, json_get_number(json_object_get(row->result, "late"), "penalty"));
    table_append_text(out, row->problem);
    for (guint i = 0; i < rubric->checks->len; i++) {
        const json_t *check =
            report_find_check(row->result, ((const Check *)rubric->checks->pdata[i])->id);
        if (check && !report_is_open(check))
            table_append_number(out, json_get_number(check, "score"));
        else
            table_append_text(out, "");
    }
    table_end_row(out);
}

static gboolean write_entry(Writer *writer, json_t *entry, GError **error)
{
    g_autoptr(json_t) evidence = evidence_of(writer->records, entry);
    g_autoptr(json_t) previous = load(writer->folder, "results", entry);
    json_object_set(evidence, "dates", json_object_get(entry, "dates"));
    g_auto(ClassRow) row = {
        .entry = entry, .previous = previous, .sources = json_get_text(evidence, "sources")};
    if (!settle(writer, entry, evidence, &row, error) ||
        !save(writer->folder, "results", entry, html_result_page, row.result, error) ||
        !save(writer->folder, "results", entry, report_json, row.result, error))
        return FALSE;
    gboolean provisional = json_get_flag(row.result, "provisional");
    if (!provisional && strcmp(row.status, "missing") != 0)
        json_object_set(entry, "final", json_object_get(row.result, "score"));
    JSON_EACH (member, json_object_get(entry, "members")) {
        append_grades(writer->grades, writer->records->lab->rubric, &row, member);
        writer->students++;
        writer->provisional += provisional;
        writer->errors += json_is(row.result, "status", "error") || strcmp(row.status, "kept") == 0;
    }
    index_add(writer->index, &row);
    return TRUE;
}

static gboolean save_text(const char *folder, const char *name, GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    gboolean saved = files_save(path, text, SAVE_DURABLY, error);
    g_string_free(text, TRUE);
    return saved;
}

json_t *outputs_write(const Records *records, json_t *roster, GPtrArray *entries,
                      const Gradebook *gradebook, const char *folder, GError **error)
{
    const Rubric *rubric = records->lab->rubric;
    g_autoptr(ClassIndex) index = index_new(rubric);
    g_autoptr(GString) grades = g_string_new(TABLE_START);
    Writer writer = {.records = records, .folder = folder, .grades = grades, .index = index};
    append_header(grades, rubric);
    JSON_EACH (entry, roster) {
        if (!write_entry(&writer, entry, error))
            return NULL;
        if (json_object_get(entry, "final"))
            ((RosterEntry *)entries->pdata[entry_index])->final = json_get_number(entry, "final");
    }
    double max_score = 0;
    for (guint i = 0; i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        max_score += check->extra_credit ? 0 : check->points;
    }
    if (!save_text(folder, "grades.csv", g_steal_pointer(&grades), error) ||
        !save_text(folder, "index.html", index_page(index), error) ||
        (gradebook &&
         !save_text(folder, "gradebook.csv", gradebook_fill(gradebook, max_score), error)))
        return NULL;
    return json_pack("{si si si}", "students", writer.students, "provisional", writer.provisional,
                     "errors", writer.errors);
}
