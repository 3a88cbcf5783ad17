#include "grader/score/score.h"

#include "grader/base/fault.h"

#include <math.h>

enum { SECONDS_IN_A_DAY = 86400 };

struct Scorer {
    const Rubric *rubric;
    const Evidence *evidence;
    const Adjustments *adjustments;
    Words opened;
    gboolean uses_outdated; /* in place of each fact that is missing or met an error */
    CheckResult *checks;    /* by index; `check` is NULL until it is scored */
};

static const Adjustments no_adjustments;

static double round_points(double points)
{
    return round(points * 100) / 100;
}

static CheckStatus status_of(double share)
{
    if (share >= 1)
        return CHECK_PASSED;
    return share > 0 ? CHECK_PARTIAL : CHECK_FAILED;
}

static double share_of(const Check *check, double points)
{
    return points >= check->points ? 1 : points / check->points;
}

gboolean score_opens(const Check *check, const Override *override)
{
    return override && share_of(check, override->points) > 0;
}

static const Override *override_for(const Scorer *scorer, const Check *check)
{
    GHashTable *overrides = scorer->adjustments->overrides;
    return overrides ? g_hash_table_lookup(overrides, check) : NULL;
}

static const Fact *fact_for(const Scorer *scorer, const char *id)
{
    if (!scorer->evidence)
        return NULL;
    const Fact *fact = evidence_get(scorer->evidence, id);
    const Fact *outdated = scorer->uses_outdated && !fact_is_sound(fact)
                               ? g_hash_table_lookup(scorer->evidence->outdated, id)
                               : NULL;
    return outdated ? outdated : fact;
}

static const double *standing_points(const Scorer *scorer, const Check *check)
{
    GHashTable *points = scorer->adjustments->standing_checks;
    return points ? g_hash_table_lookup(points, check->name) : NULL;
}

static const CheckResult *score_check(Scorer *scorer, const Check *check);

/* A failure among the needs decides, whatever a regrade would bring for the others. */
static const CheckResult *find_blocker(Scorer *scorer, const Check *check)
{
    const CheckResult *blocker = NULL;
    for (guint i = 0; i < check->needed->len; i++) {
        const CheckResult *needed = score_check(scorer, check->needed->pdata[i]);
        if (scorer->opened && g_strv_contains(scorer->opened, needed->check->id))
            continue;
        if (needed->closed_by_hand)
            return needed;
        gboolean has_failed = needed->status == CHECK_FAILED || needed->status == CHECK_SKIPPED;
        if ((has_failed || needed->status == CHECK_ERROR) &&
            (!blocker || (has_failed && blocker->status == CHECK_ERROR)))
            blocker = needed;
    }
    return blocker;
}

static CheckStatus judge_fact(const Check *check, const Fact *fact, Verdict *verdict)
{
    if (!fact) {
        verdict_set(verdict, 0, "Grading ended before it reached this check");
        return CHECK_ERROR;
    }
    if (fact->fault) {
        verdict_set_fault(verdict, fact->fault);
        return fact_is_sound(fact) ? CHECK_FAILED : CHECK_ERROR;
    }
    check_kind_of(check)->score(check->kind.settings, fact->data, verdict);
    if (verdict->message)
        return verdict->pending ? CHECK_PENDING : status_of(verdict->share);
    verdict_set(verdict, 0, "The stored evidence for this check is damaged");
    verdict_hint(verdict, "Measure the submission again, with --redo.");
    return CHECK_ERROR;
}

/* The ranked check is among its needs, and so is scored already. */
static CheckStatus judge_in_class(const Scorer *scorer, const Check *check, Verdict *verdict)
{
    const CheckKind *kind = check_kind_of(check);
    guint ranked = kind->ranked_check(check->kind.settings)->index;
    kind->score_in_class(check->kind.settings, &scorer->checks[ranked].verdict.ratio,
                         scorer->adjustments->class_bests[ranked], verdict);
    return verdict->pending ? CHECK_PENDING : status_of(verdict->share);
}

/* A check is as concealed as any that it needs, so whoever reads it may read this name. */
static const Check *root_cause(const CheckResult *blocker)
{
    return blocker->cause ? blocker->cause : blocker->check;
}

static CheckStatus judge(const Scorer *scorer, const Check *check, const CheckResult *blocker,
                         Verdict *verdict)
{
    const Fact *opening = fact_for(scorer, EVIDENCE_OPENING);
    gboolean is_limited = scorer->adjustments->rate_limited;
    /* Over the rate limit, a check has what it earned before, unless a person closed its gate. */
    if (is_limited && !(blocker && blocker->closed_by_hand)) {
        const double *points = standing_points(scorer, check);
        verdict_set(verdict, points ? share_of(check, *points) : 0,
                    "Not graded again, since the submission was over the rate limit");
        return points ? status_of(verdict->share) : CHECK_SKIPPED;
    }
    if (!is_limited && (!scorer->evidence || (opening && opening->fault))) {
        verdict_set(verdict, 0, "The submission could not be opened");
        return !opening || fact_is_sound(opening) ? CHECK_SKIPPED : CHECK_ERROR;
    }
    if (!blocker && check_kind_of(check)->ranked_check && scorer->adjustments->class_bests)
        return judge_in_class(scorer, check, verdict);
    if (!blocker)
        return judge_fact(check, fact_for(scorer, check->id), verdict);
    const char *cause = root_cause(blocker)->name;
    if (blocker->status == CHECK_ERROR) {
        verdict_set(verdict, 0, "Not graded, because \"%s\" could not be", cause);
        return CHECK_ERROR;
    }
    verdict_set(verdict, 0, "Skipped, because \"%s\" did not pass", cause);
    verdict_hint(verdict, "Fix that first.");
    return CHECK_SKIPPED;
}

static const CheckResult *score_check(Scorer *scorer, const Check *check)
{
    CheckResult *result = &scorer->checks[check->index];
    if (result->check)
        return result;
    Verdict *verdict = &result->verdict;
    const Override *override = override_for(scorer, check);
    const CheckResult *blocker = find_blocker(scorer, check);
    result->check = check;
    result->status = judge(scorer, check, blocker, verdict);
    result->closed_by_hand =
        override ? !score_opens(check, override) : blocker && blocker->closed_by_hand;
    result->score = round_points(verdict->share * check->points);
    result->cause = blocker && !override ? root_cause(blocker) : NULL;
    if (!override)
        return result;
    gboolean was_measured = result->status <= CHECK_FAILED && !scorer->adjustments->rate_limited;
    verdict_set(verdict, share_of(check, override->points), "Set by the course staff: %s%s%s",
                override->reason, was_measured ? "\nBefore that, the grader found: " : "",
                was_measured ? verdict->message : "");
    g_clear_pointer(&verdict->hint, g_free);
    result->status = status_of(verdict->share);
    result->score = override->points;
    result->overridden = TRUE;
    return result;
}

Scorer *scorer_new(const Rubric *rubric, const Evidence *evidence, Words opened)
{
    Scorer scorer = {rubric, evidence, &no_adjustments,
                     opened, FALSE,    g_new0(CheckResult, rubric->checks->len)};
    return g_memdup2(&scorer, sizeof scorer);
}

void scorer_free(Scorer *scorer)
{
    for (guint i = 0; i < scorer->rubric->checks->len; i++)
        verdict_clear(&scorer->checks[i].verdict);
    g_free(scorer->checks);
    g_free(scorer);
}

gboolean scorer_is_blocked(Scorer *scorer, const Check *check)
{
    return find_blocker(scorer, check) != NULL;
}

/* Moves the checks to be reported into the result. A total by hand leaves none of them open. */
static void collect_checks(Scorer *scorer, Result *result)
{
    const GPtrArray *checks = scorer->rubric->checks;
    Words only = scorer->evidence ? (Words)scorer->evidence->only : NULL;
    for (guint i = 0; i < checks->len; i++)
        score_check(scorer, checks->pdata[i]);
    result->checks = g_new(CheckResult, checks->len);
    for (CheckResult *check = scorer->checks; check < scorer->checks + checks->len; check++) {
        if (only && !g_strv_contains(only, check->check->id))
            continue;
        if (override_for(scorer, NULL) && check->status >= CHECK_PENDING) {
            verdict_set(&check->verdict, 0, "Not graded, since the course staff set the total");
            g_clear_pointer(&check->verdict.hint, g_free);
            check->status = CHECK_SKIPPED;
            check->score = 0;
        }
        result->checks[result->count++] = *check;
        check->verdict = (Verdict){0};
    }
}

static void take_from_fact(const Fact *fact, Result *result, GHashTable *noted)
{
    JSON_EACH (note, fact ? fact->notes : NULL) {
        if (g_hash_table_add(noted, (gpointer)json_as_text(note)))
            json_array_append(result->notes, note);
    }
    if (fact && fact->machine) {
        json_decref(result->machine);
        result->machine = json_incref(fact->machine);
    }
}

/* The first note says why a submission was not graded. */
static void collect_notes(const Scorer *scorer, Result *result)
{
    const Fact *opening = fact_for(scorer, EVIDENCE_OPENING);
    const char *hint = opening && opening->fault ? fault_get_hint(opening->fault) : NULL;
    if (scorer->adjustments->rate_limited)
        json_append_printf(
            result->notes,
            "This submission was over the rate limit, so the exported score of %g stands",
            scorer->adjustments->standing_score);
    else if (!scorer->evidence)
        json_append_printf(result->notes,
                           "Nothing was handed in, or it is missing from the export");
    else if (opening && opening->fault)
        json_append_printf(result->notes, "%s%s%s", opening->fault->message, hint ? ". " : "",
                           hint ? hint : "");
    const char *problem = json_as_text(json_array_get(result->notes, 0));
    g_autoptr(GHashTable) noted = g_hash_table_new(g_str_hash, g_str_equal);
    take_from_fact(opening, result, noted);
    RESULT_EACH (check, result) {
        if (check->status != CHECK_SKIPPED)
            take_from_fact(fact_for(scorer, check->check->id), result, noted);
        if (check->status == CHECK_ERROR && !*problem)
            problem = check->verdict.message;
    }
    result->problem = g_strndup(problem, strcspn(problem, "\n"));
    result->sources = g_strdup(json_get_text(opening ? opening->data : NULL, "sources"));
}

static void apply_lateness(const LatePolicy *policy, Result *result)
{
    double late = (double)(result->dates.submitted - result->dates.due);
    if (policy->per_day == 0 || result->dates.due == 0 || late <= policy->grace)
        return;
    result->late_days = (int)fmin(ceil(late / SECONDS_IN_A_DAY), G_MAXINT);
    result->late_penalty =
        round_points(result->score * fmin(result->late_days * policy->per_day, policy->most));
    result->score -= result->late_penalty;
}

static void add_up(const Scorer *scorer, Result *result)
{
    const Adjustments *adjustments = scorer->adjustments;
    const Override *total = override_for(scorer, NULL);
    double most = 0;
    double standing = adjustments->standing_score; /* less what the checks show of it */
    RESULT_EACH (check, result) {
        const double *before = standing_points(scorer, check->check);
        standing -= before ? round_points(fmin(*before, check->check->points)) : 0;
        most += check->check->points;
        result->score += check->score;
        result->max_score += check->check->extra_credit ? 0 : check->check->points;
        result->has_error |= check->status == CHECK_ERROR;
        result->overridden |= check->overridden;
    }
    if (total) {
        json_append_printf(result->notes, "The course staff set the total: %s", total->reason);
        result->score = total->points;
        result->has_total_by_hand = TRUE;
        result->overridden = TRUE;
    } else if (adjustments->rate_limited) {
        result->score = CLAMP(result->score + standing, 0, fmax(most, adjustments->standing_score));
    } else {
        apply_lateness(&scorer->rubric->late, result);
    }
    result->score = round_points(result->score);
    result->max_score = round_points(result->max_score);
}

static GradeStatus status_of_grade(const Scorer *scorer, const Result *result)
{
    RESULT_EACH (check, result) {
        if (check_result_is_provisional(check))
            return GRADE_PROVISIONAL;
    }
    if (scorer->uses_outdated)
        return GRADE_KEPT;
    if (scorer->adjustments->rate_limited && !override_for(scorer, NULL))
        return GRADE_RATE_LIMITED;
    if (!result->is_rejected)
        return GRADE_FINAL;
    return scorer->evidence ? GRADE_REJECTED : GRADE_MISSING;
}

static Result *score_with(const Rubric *rubric, const Evidence *evidence,
                          const Adjustments *adjustments, gboolean uses_outdated)
{
    g_autoptr(Scorer) scorer = scorer_new(rubric, evidence, NULL);
    scorer->adjustments = adjustments ? adjustments : &no_adjustments;
    scorer->uses_outdated = uses_outdated;
    Result *result = g_new(Result, 1);
    *result = (Result){.rubric = rubric,
                       .is_kept = uses_outdated,
                       .notes = json_array(),
                       .dates = scorer->adjustments->dates};
    collect_checks(scorer, result);
    collect_notes(scorer, result);
    add_up(scorer, result);
    const Fact *opening = fact_for(scorer, EVIDENCE_OPENING);
    result->is_rejected = !result->overridden && !scorer->adjustments->rate_limited &&
                          (!evidence || (fact_is_sound(opening) && opening->fault));
    result->status = status_of_grade(scorer, result);
    return result;
}

void score_raise_bests(const Result *result, double *bests)
{
    RESULT_EACH (check, result) {
        if (check_kind_of(check->check)->proves_output && !check->check->extra_credit &&
            check->status != CHECK_PASSED)
            return;
    }
    RESULT_EACH (check, result) {
        gboolean stands =
            check->overridden ? check->status == CHECK_PASSED : check->status <= CHECK_PARTIAL;
        if (stands && !result->has_total_by_hand)
            bests[check->check->index] =
                fmax(bests[check->check->index], ratio_whole(&check->verdict.ratio));
    }
}

/* A regrade that met an error leaves the same submission's last sound facts in force. */
Result *score_evidence(const Rubric *rubric, const Evidence *evidence,
                       const Adjustments *adjustments)
{
    g_autoptr(Result) result = score_with(rubric, evidence, adjustments, FALSE);
    g_autoptr(Result) kept =
        result->has_error ? score_with(rubric, evidence, adjustments, TRUE) : NULL;
    if (!kept || kept->has_error)
        return g_steal_pointer(&result);
    json_append_printf(kept->notes, "This is the earlier result, since the regrade failed");
    g_free(kept->problem);
    kept->problem = g_steal_pointer(&result->problem);
    return g_steal_pointer(&kept);
}
