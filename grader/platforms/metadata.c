#include "grader/platforms/metadata.h"

#include "grader/base/text.h"

static gint64 time_at(const json_t *object, const char *key)
{
    gint64 seconds = 0;
    text_parse_time(json_get_text(object, key), &seconds);
    return seconds;
}

json_t *metadata_dates(const json_t *metadata)
{
    gint64 due = 0;
    gint64 usual = time_at(json_object_get(metadata, "assignment"), "due_date");
    JSON_EACH (user, json_object_get(metadata, "users")) {
        gint64 own = time_at(json_object_get(user, "assignment"), "due_date");
        due = MAX(due, own ? own : usual);
    }
    return json_pack("{sI sI}", "submitted", (json_int_t)time_at(metadata, "created_at"), "due",
                     (json_int_t)(due ? due : usual));
}

static const json_t *stamp_of(const json_t *previous)
{
    return json_object_get(json_object_get(json_object_get(previous, "results"), "extra_data"),
                           "perfgrade");
}

static gboolean is_listed(const json_t *times, gint64 time)
{
    JSON_EACH (listed, times) {
        if (json_integer_value(listed) == time)
            return TRUE;
    }
    return FALSE;
}

static json_t *uncounted_so_far(const json_t *metadata)
{
    json_t *times = json_array();
    JSON_EACH (previous, json_object_get(metadata, "previous_submissions")) {
        JSON_EACH (time, json_object_get(stamp_of(previous), "uncounted")) {
            if (!is_listed(times, json_integer_value(time)))
                json_array_append(times, time);
        }
    }
    return times;
}

void metadata_stamp(json_t *results, const json_t *metadata, gboolean counts)
{
    json_t *stamp = metadata_dates(metadata);
    json_t *uncounted = uncounted_so_far(metadata);
    if (!counts)
        json_array_append(uncounted, json_object_get(stamp, "submitted"));
    json_object_set_new(stamp, "uncounted", uncounted);
    json_object_set_new(results, "extra_data", json_pack("{so}", "perfgrade", stamp));
}

/* The export writes scores as texts, and the metadata as either. */
static double score_of(const json_t *previous)
{
    const json_t *score = json_object_get(previous, "score");
    return json_is_string(score) ? g_ascii_strtod(json_string_value(score), NULL)
                                 : json_number_value(score);
}

static json_t *repeat_results(const RateLimit *limit, const json_t *metadata, const json_t *latest,
                              gint64 wait)
{
    const json_t *earlier = json_object_get(latest, "results");
    json_t *message = json_sprintf("This submission was not graded: the limit is %u in %g minutes. "
                                   "Your score stays that of the one before. "
                                   "Submit again in %" G_GINT64_FORMAT " minutes.",
                                   limit->submissions, limit->per / 60, wait / 60 + 1);
    json_t *results = json_pack("{sf so ss ss sO* sO*}", "score", score_of(latest), "output",
                                message, "output_format", "text", "stdout_visibility", "hidden",
                                "tests", json_object_get(earlier, "tests"), "leaderboard",
                                json_object_get(earlier, "leaderboard"));
    metadata_stamp(results, metadata, FALSE);
    json_object_set_new(json_object_get(json_object_get(results, "extra_data"), "perfgrade"),
                        "rate_limited", json_true());
    return results;
}

/* By the submissions' own times and never the clock, so that a regrade gives the same answer. */
json_t *metadata_enforce_limit(const RateLimit *limit, const json_t *metadata)
{
    gint64 now = time_at(metadata, "created_at");
    g_autoptr(json_t) uncounted = uncounted_so_far(metadata);
    const json_t *latest = NULL;
    gint64 oldest = now;
    unsigned count = 0;
    JSON_EACH (previous, json_object_get(metadata, "previous_submissions")) {
        gint64 time = time_at(previous, "submission_time");
        if (time >= now || (double)(now - time) >= limit->per || is_listed(uncounted, time) ||
            json_get_flag(previous, "autograder_error"))
            continue;
        latest = time >= time_at(latest, "submission_time") ? previous : latest;
        oldest = MIN(oldest, time);
        count++;
    }
    if (limit->submissions == 0 || count < limit->submissions)
        return NULL;
    return repeat_results(limit, metadata, latest, oldest + (gint64)limit->per - now);
}
