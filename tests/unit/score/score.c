#include "grader/score/score.h"

#include "grader/base/fault.h"
#include "grader/report/report.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { DAY = 86400, MOST_CHECKS = 9, TRIALS = 2000 };

typedef enum { PASSES, FAILS, ERRS, UNMEASURED, OUTCOMES } Outcome;

static Rubric *rubric_of(const char *checks)
{
    g_autofree char *text = g_strconcat("format: 1\nstarter: starter\nlate: {per_day: 0.1}\n"
                                        "builds: {p: {command: {run: cc, artifact: a}}}\nchecks:\n",
                                        checks, NULL);
    Rubric *rubric = rubric_parse(SOURCE_DIR "/rubrics/rust-samply/r.yaml", text,
                                  (Vocabulary){build_systems, check_kinds}, NULL);
    assert_non_null(rubric);
    return rubric;
}

static Rubric *gated_rubric(void)
{
    return rubric_of("- {id: gate, points: 2, compiles: {build: p}}\n"
                     "- {id: work, points: 6, needs: gate, compiles: {build: p}}\n"
                     "- {id: more, points: 2, needs: work, compiles: {build: p}}\n");
}

static void record(GHashTable *facts, const char *id, Outcome outcome)
{
    g_autoptr(GError) error = NULL;
    fault(&error, outcome == FAILS ? FAULT_STUDENT : FAULT_HOST, "It went wrong");
    if (outcome != UNMEASURED)
        g_hash_table_insert(facts, g_strdup(id),
                            fact_new(id, "", outcome == PASSES ? json_object() : NULL, error));
}

static Evidence *evidence_of(const Rubric *rubric, const Outcome *outcomes)
{
    Evidence *evidence = evidence_new();
    for (guint i = 0; i < rubric->checks->len; i++)
        record(evidence->facts, ((const Check *)rubric->checks->pdata[i])->id, outcomes[i]);
    return evidence;
}

static void give(GHashTable *overrides, const Rubric *rubric, const char *id, double points)
{
    g_hash_table_insert(overrides, id ? (gpointer)rubric_find_check(rubric, id) : NULL,
                        g_memdup2(&(Override){points, "a reason, whole"}, sizeof(Override)));
}

static GHashTable *new_overrides(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void assert_grade(Result *result, double points, GradeStatus status)
{
    assert_float_equal(result->score, points, 1e-6);
    assert_string_equal(grade_status_names[result->status], grade_status_names[status]);
    result_free(result);
}

TEST(needs_follow_points_by_hand_both_ways)
{
    g_autoptr(Rubric) rubric = gated_rubric();
    g_autoptr(Evidence) passing =
        evidence_of(rubric, (Outcome[MOST_CHECKS]){PASSES, PASSES, PASSES});
    g_autoptr(Evidence) failing =
        evidence_of(rubric, (Outcome[MOST_CHECKS]){FAILS, PASSES, PASSES});
    g_autoptr(GHashTable) overrides = new_overrides();
    Adjustments adjustments = {.overrides = overrides};
    assert_grade(score_evidence(rubric, failing, &adjustments), 0, GRADE_FINAL);
    give(overrides, rubric, "gate", 0.5);
    assert_grade(score_evidence(rubric, failing, &adjustments), 8.5, GRADE_FINAL);
    give(overrides, rubric, "gate", 0);
    assert_grade(score_evidence(rubric, passing, &adjustments), 0, GRADE_FINAL);
    give(overrides, rubric, "work", 3);
    assert_grade(score_evidence(rubric, passing, &adjustments), 5, GRADE_FINAL);
}

TEST(lateness_is_taken_once_and_never_from_a_total)
{
    g_autoptr(Rubric) rubric = gated_rubric();
    g_autoptr(Evidence) evidence =
        evidence_of(rubric, (Outcome[MOST_CHECKS]){PASSES, PASSES, FAILS});
    g_autoptr(GHashTable) overrides = new_overrides();
    Adjustments adjustments = {.overrides = overrides, .dates = {3 * DAY + 1, 2 * DAY}};
    give(overrides, rubric, "more", 2);
    assert_grade(score_evidence(rubric, evidence, &adjustments), 8, GRADE_FINAL);
    give(overrides, rubric, NULL, 7);
    assert_grade(score_evidence(rubric, evidence, &adjustments), 7, GRADE_FINAL);
}

TEST(points_by_hand_change_a_standing_score_by_what_they_change)
{
    g_autoptr(Rubric) rubric = gated_rubric();
    g_autoptr(GHashTable) overrides = new_overrides();
    g_autoptr(GHashTable) before = g_hash_table_new(g_str_hash, g_str_equal);
    Adjustments adjustments = {.overrides = overrides,
                               .rate_limited = TRUE,
                               .standing_score = 7.2,
                               .dates = {9 * DAY, DAY}};
    give(overrides, rubric, "more", 2);
    assert_grade(score_evidence(rubric, NULL, &adjustments), 9.2, GRADE_RATE_LIMITED);
    give(overrides, rubric, "work", 6);
    assert_grade(score_evidence(rubric, NULL, &adjustments), 10, GRADE_RATE_LIMITED);
    g_hash_table_insert(before, "gate", &(double){2});
    g_hash_table_insert(before, "work", &(double){5.2});
    adjustments.standing_checks = before;
    g_hash_table_remove_all(overrides);
    give(overrides, rubric, "work", 6);
    assert_grade(score_evidence(rubric, NULL, &adjustments), 8, GRADE_RATE_LIMITED);
    g_hash_table_remove_all(overrides);
    give(overrides, rubric, "gate", 0);
    assert_grade(score_evidence(rubric, NULL, &adjustments), 0, GRADE_RATE_LIMITED);
}

TEST(outdated_facts_count_only_where_they_settle_every_error)
{
    g_autoptr(Rubric) rubric = gated_rubric();
    g_autoptr(Evidence) evidence =
        evidence_of(rubric, (Outcome[MOST_CHECKS]){PASSES, ERRS, UNMEASURED});
    record(evidence->outdated, "gate", FAILS);
    record(evidence->outdated, "work", PASSES);
    assert_grade(score_evidence(rubric, evidence, NULL), 2, GRADE_PROVISIONAL);
    record(evidence->outdated, "more", PASSES);
    assert_grade(score_evidence(rubric, evidence, NULL), 10, GRADE_KEPT);
}

TEST(nothing_handed_in_is_missing_and_an_unopened_file_is_rejected_only_by_its_own_fault)
{
    g_autoptr(Rubric) rubric = gated_rubric();
    g_autoptr(Evidence) evidence = evidence_new();
    assert_grade(score_evidence(rubric, NULL, NULL), 0, GRADE_MISSING);
    record(evidence->facts, EVIDENCE_OPENING, FAILS);
    assert_grade(score_evidence(rubric, evidence, NULL), 0, GRADE_REJECTED);
    record(evidence->facts, EVIDENCE_OPENING, ERRS);
    assert_grade(score_evidence(rubric, evidence, NULL), 0, GRADE_PROVISIONAL);
}

static Rubric *draw_rubric(GRand *random)
{
    g_autoptr(GString) checks = g_string_new("");
    for (int i = g_rand_int_range(random, 0, MOST_CHECKS), last = i; i >= 0; i--) {
        g_string_append_printf(
            checks, "- {id: c%d, points: %d, %s, needs: [", i, g_rand_int_range(random, 0, 4),
            g_rand_int_range(random, 0, 6) ? "compiles: {build: p}" : "manual: {}");
        for (int needed = i + 1; needed <= last; needed++) {
            if (g_rand_int_range(random, 0, 3) == 0)
                g_string_append_printf(checks, "c%d,", needed);
        }
        g_string_append(checks, "]}\n");
    }
    return rubric_of(checks->str);
}

static void assert_consistent(const Result *result, gboolean has_total)
{
    double sum = 0;
    gboolean is_open = FALSE;
    RESULT_EACH (check, result) {
        sum += check->score;
        is_open |= check->status == CHECK_PENDING || check->status == CHECK_ERROR;
        assert_true(check->status != CHECK_PASSED || check->score == check->check->points);
        assert_true(check->status == CHECK_PASSED || check->status == CHECK_PARTIAL ||
                    check->score == 0);
        for (guint i = 0; !check->overridden && i < check->check->needed->len; i++) {
            const Check *needed = check->check->needed->pdata[i];
            assert_true(result->checks[needed->index].status != CHECK_FAILED ||
                        check->status == CHECK_SKIPPED);
        }
    }
    assert_int_equal(is_open, result->status == GRADE_PROVISIONAL);
    assert_true(has_total ? !is_open && result->late_days == 0
                          : fabs(sum - result->late_penalty - result->score) < 0.006);
}

static char *json_of(const Rubric *rubric, const Evidence *evidence, const Adjustments *adjustments)
{
    g_autoptr(Result) result = score_evidence(rubric, evidence, adjustments);
    GString *text = g_string_new("");
    assert_consistent(result, g_hash_table_contains(adjustments->overrides, NULL));
    report_result_json(text, result, FALSE);
    return g_string_free(text, FALSE);
}

TEST(any_result_agrees_with_itself_and_with_that_of_the_stored_evidence)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(Rubric) rubric = draw_rubric(random);
        g_autoptr(GHashTable) overrides = new_overrides();
        Outcome outcomes[MOST_CHECKS] = {0};
        for (guint i = 0; i < rubric->checks->len; i++) {
            const Check *check = rubric->checks->pdata[i];
            outcomes[i] = g_rand_boolean(random) ? PASSES : g_rand_int_range(random, 0, OUTCOMES);
            if (g_rand_int_range(random, 0, 5) == 0)
                give(overrides, rubric, g_rand_int_range(random, 0, 4) ? check->id : NULL,
                     check->points * g_rand_int_range(random, 0, 3) / 2);
        }
        Adjustments adjustments = {.overrides = overrides,
                                   .dates = {g_rand_int_range(random, 0, 4 * DAY), DAY}};
        g_autoptr(Evidence) evidence = evidence_of(rubric, outcomes);
        g_autoptr(json_t) stored = evidence_to_json(evidence);
        g_autoptr(Evidence) loaded = evidence_new();
        evidence_read_json(loaded, stored);
        g_autofree char *first = json_of(rubric, evidence, &adjustments);
        g_autofree char *second = json_of(rubric, loaded, &adjustments);
        assert_string_equal(first, second);
    }
}

TEST(a_failure_is_stored_as_facts_and_worded_when_it_is_read)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GError) loaded = NULL;
    fault_of_student(&error, &(Failure){CAUSE_WRONG_OUTPUT, "output", "differs", "got: {where}",
                                        NULL, "w", "-n 4", NULL, FALSE, FALSE});
    g_autoptr(json_t) stored = fault_to_json(error);
    assert_null(json_object_get(stored, "message"));
    assert_true(fault_from_json(stored, &loaded));
    assert_string_equal(loaded->message,
                        "The output differs, on workload w (arguments: -n 4)\ngot: {where}");
    assert_contains(fault_get_hint(loaded), "must stay the same");
}

RUN_TESTS(UNIT(needs_follow_points_by_hand_both_ways),
          UNIT(lateness_is_taken_once_and_never_from_a_total),
          UNIT(points_by_hand_change_a_standing_score_by_what_they_change),
          UNIT(outdated_facts_count_only_where_they_settle_every_error),
          UNIT(nothing_handed_in_is_missing_and_an_unopened_file_is_rejected_only_by_its_own_fault),
          UNIT(any_result_agrees_with_itself_and_with_that_of_the_stored_evidence),
          UNIT(a_failure_is_stored_as_facts_and_worded_when_it_is_read))
