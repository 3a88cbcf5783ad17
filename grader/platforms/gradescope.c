#include "grader/platforms/gradescope.h"

#include "grader/base/text.h"
#include "grader/report/report.h"

#include <sys/stat.h>

typedef struct {
    const char *results;
    const json_t *metadata;
    const Platform *platform;
} Gradescope;

static gint64 time_at(const json_t *object, const char *key)
{
    gint64 seconds = 0;
    text_parse_time(json_get_text(object, key), &seconds);
    return seconds;
}

/* A group has the latest extension of any member. */
static Dates dates_of(const json_t *metadata)
{
    gint64 due = 0;
    gint64 usual = time_at(json_object_get(metadata, "assignment"), "due_date");
    JSON_EACH (user, json_object_get(metadata, "users")) {
        gint64 own = time_at(json_object_get(user, "assignment"), "due_date");
        due = MAX(due, own ? own : usual);
    }
    return (Dates){time_at(metadata, "created_at"), due ? due : usual};
}

GArray *gradescope_attempts(const json_t *metadata)
{
    const json_t *all = json_object_get(metadata, "previous_submissions");
    g_autoptr(GHashTable) uncounted = g_hash_table_new(NULL, NULL);
    JSON_EACH (previous, all) {
        const json_t *extra = json_object_get(json_object_get(previous, "results"), "extra_data");
        JSON_EACH (time, json_object_get(json_object_get(extra, "perfgrade"), "uncounted"))
            g_hash_table_add(uncounted, GSIZE_TO_POINTER(json_integer_value(time)));
    }
    GArray *attempts = g_array_new(FALSE, FALSE, sizeof(Attempt));
    JSON_EACH (previous, all) {
        Attempt attempt = {.time = time_at(previous, "submission_time")};
        attempt.counts = !json_get_flag(previous, "autograder_error") &&
                         !g_hash_table_contains(uncounted, GSIZE_TO_POINTER(attempt.time));
        g_array_append_val(attempts, attempt);
    }
    return attempts;
}

/* Gradescope passes on only the latest results, so each hands the next the whole list of
 * submissions that a rate limit is not to count. Takes over `results`. */
static gboolean save(const Gradescope *gradescope, json_t *results, gboolean counts,
                     gboolean is_refusal, GError **error)
{
    const Platform *platform = gradescope->platform;
    json_t *uncounted = json_array();
    for (guint i = 0; i < platform->attempts->len; i++) {
        const Attempt *attempt = &g_array_index(platform->attempts, Attempt, i);
        if (!attempt->counts)
            json_array_append_new(uncounted, json_integer(attempt->time));
    }
    if (!counts)
        json_array_append_new(uncounted, json_integer(platform->dates.submitted));
    json_object_set_new(results, "extra_data",
                        json_pack("{s{sI sI so so*}}", "perfgrade", "submitted",
                                  (json_int_t)platform->dates.submitted, "due",
                                  (json_int_t)platform->dates.due, "uncounted", uncounted,
                                  "rate_limited", is_refusal ? json_true() : NULL));
    gboolean saved = json_save(gradescope->results, results, SAVE_DURABLY, error);
    json_decref(results);
    return saved;
}

static json_t *plain_results(double points, const char *output)
{
    return json_pack("{sf ss ss ss}", "score", points, "output", output, "output_format", "text",
                     "stdout_visibility", "hidden");
}

static gboolean post(const void *gradescope, const Result *result, GError **error)
{
    json_t *results =
        result ? report_gradescope_object(result)
               : plain_results(
                     0, "The autograder could not grade this submission. That is not your fault, "
                        "and this score is provisional: please tell the course staff.");
    return save(gradescope, results, result && !result->has_error, FALSE, error);
}

static gboolean refuse(const void *data, const char *message, gboolean conceals_total,
                       GError **error)
{
    const Gradescope *gradescope = data;
    const Platform *platform = gradescope->platform;
    const json_t *latest = NULL;
    JSON_EACH (previous, json_object_get(gradescope->metadata, "previous_submissions")) {
        /* One that was refused has the score and the tests of the one before it. */
        gint64 time = time_at(previous, "submission_time");
        if (!json_get_flag(previous, "autograder_error") && time < platform->dates.submitted &&
            time >= time_at(latest, "submission_time"))
            latest = previous;
    }
    /* The metadata writes a score as a number or as a text. */
    json_t *results = plain_results(json_get_number(latest, "score") +
                                        g_ascii_strtod(json_get_text(latest, "score"), NULL),
                                    message);
    for (Words key = (const char *const[]){"tests", "leaderboard", NULL}; *key; key++)
        json_object_set(results, *key, json_object_get(json_object_get(latest, "results"), *key));
    /* Only a concealed test makes Gradescope conceal the total. */
    gboolean has_concealed = FALSE;
    JSON_EACH (test, json_object_get(results, "tests"))
        has_concealed |=
            *json_get_text(test, "visibility") && !json_is(test, "visibility", "visible");
    if (conceals_total && !has_concealed)
        json_object_set_new(results, "tests",
                            json_pack("[{ss ss}]", "name", "The score of the submission before",
                                      "visibility", "hidden"));
    return save(gradescope, results, FALSE, TRUE, error);
}

gboolean gradescope_run(const char *given_root, gboolean (*run)(const Platform *, GError **),
                        GError **error)
{
    g_autofree char *root = files_real_path(given_root);
    g_autofree char *lab = g_build_filename(root, "source", NULL);
    g_autofree char *submission = g_build_filename(root, "submission", NULL);
    g_autofree char *folder = g_build_filename(root, "results", NULL);
    g_autofree char *results = g_build_filename(folder, "results.json", NULL);
    g_autofree char *file = g_build_filename(root, "submission_metadata.json", NULL);
    /* The harness makes its folders anew at each start, so their modes are set here. */
    mkdir(folder, 0700);
    for (Words path = (const char *const[]){root, lab, submission, folder, file, NULL}; *path;
         path++)
        chmod(*path, 0700);
    g_autoptr(json_t) metadata = json_load_file(file, 0, NULL);
    g_autoptr(GArray) attempts = gradescope_attempts(metadata);
    Gradescope gradescope = {results, metadata, NULL};
    Platform platform = {root,     lab,  submission, 0,          dates_of(metadata),
                         attempts, post, refuse,     &gradescope};
    gradescope.platform = &platform;
    if (g_getenv("TIMEOUT_SECONDS") &&
        !values_parse_number(g_getenv("TIMEOUT_SECONDS"), &platform.seconds))
        platform.seconds = 0;
    return run(&platform, error);
}
