#include "grader/measure/measure.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/build/overlay.h"
#include "grader/intake/names.h"
#include "grader/jail/boundary.h"
#include "grader/measure/remote.h"
#include "grader/measure/target.h"
#include "grader/rubric/document.h"

static const double students_share_of_time = 0.25;

typedef struct {
    const MeasureRequest *request;
    Project *submission;
    Evidence *evidence;
    const GError *wrong_host; /* why this machine must not run the program */
    Scorer *scorer;
    gboolean *visited; /* by the check's index */
} Measurement;

static gboolean wants_more(const Check *check, const Fact *fact)
{
    const CheckKind *kind = check_kind_of(check);
    return fact->data && kind->wants_more && kind->wants_more(check->kind.settings, fact->data);
}

gboolean measure_is_complete(const Rubric *rubric, const Evidence *evidence, Words opened)
{
    const Fact *opening = evidence_get(evidence, EVIDENCE_OPENING);
    g_autoptr(Scorer) scorer = scorer_new(rubric, evidence, opened);
    for (guint i = 0; opening && opening->data && i < rubric->checks->len; i++) {
        const Check *check = rubric->checks->pdata[i];
        const Fact *fact = evidence_get(evidence, check->id);
        if ((!fact_is_sound(fact) || wants_more(check, fact)) && !scorer_is_blocked(scorer, check))
            return FALSE;
    }
    return fact_is_sound(opening);
}

char *measure_store_reads(Lab *lab, GError **error)
{
    g_autoptr(json_t) list = reads_take(lab->reads);
    g_autofree char *key = json_object_size(list) ? document_digest(json_incref(list)) : NULL;
    return key && store_save(lab->store, STORE_READS, key, list, error) ? g_steal_pointer(&key)
                                                                        : NULL;
}

static json_t *describe_machine(const Lab *lab)
{
    return json_pack("{so so}", "host", host_describe(), "sandbox", boundary_describe(lab->jail));
}

/* A build repeats its own failure, where the host may have caused that. */
static gboolean deserves_second_try(const GError *error)
{
    return fault_is_transient(error) && fault_get_failure(error)->workload;
}

/* `verify` holds the lab's own work to half of the time. So when that runs out, and the submission
 * has used little of it, the host was slow. */
static void explain_time_out(const Lab *lab, GError **error)
{
    double used = *lab->jail->account;
    double allowed = lab->options.deadline - lab->opened_at;
    g_autofree char *detail = g_strdup_printf("%.1f of its %.1f s", used, allowed);
    g_clear_error(error);
    if (used > allowed * students_share_of_time)
        fault_of_student(error, &(Failure){.cause = CAUSE_OUT_OF_TIME, .detail = detail});
    else
        fault(error, FAULT_HOST, "The time for grading ran out before this check was done");
}

static Fact *take_fact(Project *submission, const Check *check)
{
    Lab *lab = submission->lab;
    const CheckKind *kind = check_kind_of(check);
    g_autoptr(GError) error = NULL;
    g_autoptr(GError) spoilt = NULL;
    json_t *data =
        lab_seconds_left(lab) > 0 ? kind->measure(submission, check->kind.settings, &error) : NULL;
    if (error && deserves_second_try(error)) {
        g_clear_error(&error);
        data = kind->measure(submission, check->kind.settings, &error);
    }
    if (!data && lab_seconds_left(lab) <= 0 && (!error || fault_kind(error) != FAULT_STUDENT))
        explain_time_out(lab, &error);
    char *reads = measure_store_reads(lab, &spoilt);
    if (spoilt || !project_is_intact(submission, &spoilt))
        json_decref(g_steal_pointer(&data));
    Fact *fact = fact_new(check->id, kind->schema.key, data, spoilt ? spoilt : error);
    fact->reads = reads;
    fact->machine = check->workloads->len ? describe_machine(lab) : NULL;
    for (guint i = 0; i < check->builds->len; i++)
        overlay_note_differences(check->builds->pdata[i], submission->tree, lab->starter->tree,
                                 fact->notes);
    return fact;
}

static void announce(const MeasureRequest *request, const Evidence *evidence, const Check *check)
{
    if (request->on_fact)
        request->on_fact(evidence, check, request->data);
}

static void measure_check(Measurement *measurement, const Check *check)
{
    Project *submission = measurement->submission;
    if (measurement->visited[check->index])
        return;
    measurement->visited[check->index] = TRUE;
    for (guint i = 0; i < check->needed->len; i++)
        measure_check(measurement, check->needed->pdata[i]);
    const Fact *known = evidence_get(measurement->evidence, check->id);
    gboolean runs_program = check->workloads->len > 0;
    if ((known && !wants_more(check, known)) || scorer_is_blocked(measurement->scorer, check) ||
        (runs_program && submission->lab->options.on && !measurement->wrong_host))
        return;
    submission->earlier = known ? known->data : NULL;
    g_autoptr(Fact) fact =
        runs_program && measurement->wrong_host
            ? fact_new(check->id, check->kind.schema->key, NULL, measurement->wrong_host)
            : take_fact(submission, check);
    /* Pairs that were measured are worth more than a failed attempt to add to them. */
    if (!known || fact_is_sound(fact))
        evidence_set(measurement->evidence, check->id, g_steal_pointer(&fact));
    announce(measurement->request, measurement->evidence, check);
}

static void measure_checks(Project *submission, const MeasureRequest *request, Evidence *evidence,
                           const GError *wrong_host)
{
    const Rubric *rubric = submission->lab->rubric;
    g_autoptr(Scorer) scorer = scorer_new(rubric, evidence, request->opened);
    g_autofree gboolean *visited = g_new0(gboolean, rubric->checks->len);
    Measurement measurement = {request, submission, evidence, wrong_host, scorer, visited};
    for (Cost cost = COST_NONE; cost <= COST_TIMING; cost++) {
        for (guint i = 0; i < rubric->checks->len; i++) {
            const Check *check = rubric->checks->pdata[i];
            if ((check->builds->len ? check_kind_of(check)->cost : COST_NONE) == cost &&
                (!evidence->only || g_strv_contains((Words)evidence->only, check->id)))
                measure_check(&measurement, check);
        }
    }
}

/* Without white space, so that a copy is still one after it was formatted anew. */
static json_t *digest_of_changes(const char *tree, const char *starter)
{
    g_autoptr(GRegex) source =
        g_regex_new("\\.(rs|c|cc|cpp|cxx|h|hpp|f90|s)$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) files = files_list(tree);
    g_autoptr(GString) code = g_string_new("");
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(tree, files->pdata[i], NULL);
        g_autofree char *original = g_build_filename(starter, files->pdata[i], NULL);
        g_autoptr(GBytes) content =
            g_regex_match(source, path, 0, NULL) && !files_same_content(path, original)
                ? files_map(path, NULL)
                : NULL;
        for (LineReader all = content ? text_lines(content) : (LineReader){0};
             all.at < all.end && code->len < 1 << 20; all.at++) {
            if (!g_ascii_isspace(*all.at))
                g_string_append_c(code, *all.at);
        }
    }
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, code->str, (gssize)code->len);
    return code->len ? json_string(digest) : NULL;
}

static gboolean is_as_hashed(const Lab *lab, const MeasureRequest *request, GError **error)
{
    g_auto(GStrv) real_folders = names_real_folders(lab->starter->tree);
    g_auto(SubmissionDigest) now = intake_digest(&request->submission, (Words)real_folders, FALSE);
    if (strcmp(now.stamp, request->stamp) == 0)
        return TRUE;
    fault(error, FAULT_HOST, "The submission was changed or moved while the batch ran");
    return fault_hint(error, "Run the batch again.");
}

static Project *open_submission(Lab *lab, const MeasureRequest *request, Evidence *evidence)
{
    g_autoptr(json_t) notes = json_array();
    g_autoptr(GError) error = NULL;
    progress_show("Unpacking");
    char *tree =
        intake_submission(lab->jail, &request->submission, lab->starter->tree, notes, &error);
    g_autoptr(Project) submission = tree ? project_new(lab, tree, NULL) : NULL;
    g_autoptr(GError) spoilt = NULL;
    if (project_is_intact(lab->starter, &spoilt) && request->stamp)
        is_as_hashed(lab, request, &spoilt);
    json_t *data = tree && !spoilt
                       ? json_pack("{so*}", "sources", digest_of_changes(tree, lab->starter->tree))
                       : NULL;
    Fact *fact = fact_new(EVIDENCE_OPENING, "", data, spoilt ? spoilt : error);
    json_array_extend(fact->notes, notes);
    fact->machine = describe_machine(lab);
    evidence_set(evidence, EVIDENCE_OPENING, fact);
    announce(request, evidence, NULL);
    return data ? g_steal_pointer(&submission) : NULL;
}

static gboolean is_error(gpointer id G_GNUC_UNUSED, gpointer fact, gpointer data G_GNUC_UNUSED)
{
    return !fact_is_sound(fact);
}

void measure_submission(Lab *lab, const MeasureRequest *request, Evidence *evidence)
{
    double used_seconds = 0;
    lab->jail->account = &used_seconds;
    g_hash_table_foreach_remove(evidence->facts, is_error, NULL);
    g_autoptr(Project) unpacked = request->project ? NULL : open_submission(lab, request, evidence);
    Project *submission = request->project ? request->project : unpacked;
    g_autoptr(GError) wrong_host = NULL;
    g_autofree char *digest =
        submission && !request->salt ? reads_digest_tree(lab->reads, submission->tree) : NULL;
    if (submission)
        lab_set_salt(lab, digest ? digest : request->salt);
    if (submission && lab->options.on) {
        measure_checks(submission, request, evidence, NULL);
        if (!measure_is_complete(lab->rubric, evidence, request->opened) &&
            remote_measure(submission, request->opened, evidence, &wrong_host))
            announce(request, evidence, NULL);
    } else if (!lab->options.own_code) {
        target_check_host(&lab->rubric->target, &wrong_host);
    }
    if (submission)
        measure_checks(submission, request, evidence, wrong_host);
    lab->jail->account = NULL;
    progress_clear();
}
