#include "grader/authoring/handout.h"
#include "grader/base/fault.h"
#include "grader/base/progress.h"
#include "grader/cli/cli.h"
#include "grader/student/handin.h"

enum { FORGET_AFTER_SECONDS = 7 * 86400 };

static char *rubric_path;
static char **only_options;
static char *pack_path;

/* Sets `*work` to what should be graded: from within a handout, that is all of it. */
static Rubric *find_rubric(const char *path, char **work, GError **error)
{
    gboolean is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *top = handout_find(path);
    if (!top && !is_folder)
        top = handout_find(".");
    *work = top && is_folder ? g_strdup(top) : files_real_path(path);
    if (!rubric_path && !top) {
        fault(error, FAULT_STAFF,
              "%s is not in a lab's handout, which has a folder " HANDOUT_FOLDER, *work);
        fault_hint(error, "Run this in the folder that the course gave you, or give --rubric.");
        return NULL;
    }
    g_autofree char *inner = top ? g_build_filename(top, HANDOUT_FOLDER, NULL) : NULL;
    return check_load_rubric(rubric_path ? rubric_path : inner, error);
}

static gboolean read_only(const Rubric *rubric, GStrv *ids, GError **error)
{
    g_autofree char *joined = only_options ? g_strjoinv(",", only_options) : NULL;
    *ids = joined ? g_strsplit(joined, ",", -1) : NULL;
    for (char **id = *ids; id && *id; id++) {
        if (rubric_find_check(rubric, *id))
            continue;
        g_autoptr(GString) known = g_string_new("");
        for (guint i = 0; i < rubric->checks->len; i++)
            g_string_append_printf(known, " %s", ((const Check *)rubric->checks->pdata[i])->id);
        return fault(error, FAULT_STAFF, "There is no check `%s`. The lab has:%s", *id, known->str);
    }
    return TRUE;
}

static void say_now(const char *text)
{
    progress_clear();
    fprintf(stderr, "Found: %.*s\n", (int)strcspn(text, "\n"), text);
}

/* What needs no build is said at once, and again in the report. */
static void say_early_finding(const Evidence *evidence, const Check *measured, void *rubric)
{
    if (!measured || !check_kind_of(measured)->reads)
        return;
    g_autoptr(Result) result = score_evidence(rubric, evidence, NULL);
    RESULT_EACH (check, result) {
        if (check->check == measured &&
            (check->status == CHECK_FAILED || check->status == CHECK_PARTIAL))
            say_now(check->verdict.message);
    }
}

static void note_limits(const Lab *lab, const Evidence *evidence, json_t *notes)
{
    const RustToolchain *rust = lab->builder.rust;
    gboolean timed = FALSE;
    for (guint i = 0; i < lab->rubric->checks->len; i++) {
        const Check *check = lab->rubric->checks->pdata[i];
        const Fact *fact = evidence_get(evidence, check->id);
        timed |= fact && fact->data && check_kind_of(check)->cost == COST_TIMING;
    }
    if (timed)
        json_append_printf(notes,
                           "Speed on this machine is an estimate: the grader measures on its own");
    if (rust && !rust_is_version(rust, lab->rubric->rust))
        json_append_printf(
            notes,
            "The grader has Rust %s, and you have %s. To match it: rustup toolchain install %s",
            lab->rubric->rust, rust->version, lab->rubric->rust);
}

static gboolean measure(const Call *call, const Rubric *rubric, const char *work,
                        Evidence *evidence, GError **error)
{
    g_autofree char *store = g_build_filename(g_get_user_cache_dir(), "perfgrade", "check", NULL);
    g_auto(GStrv) handed_in = handin_wanted(rubric);
    LabOptions options = {
        .store = store, .handed_in = (Words)handed_in, .own_code = TRUE, .for_student = TRUE};
    g_autoptr(Lab) lab = lab_open(rubric, &options, error);
    if (!lab)
        return FALSE;
    gboolean as_text = call->format->render == report_text;
    g_autoptr(json_t) notes = json_array();
    g_autofree char *prepared =
        g_file_test(work, G_FILE_TEST_IS_DIR) ? handin_prepare(lab, work, notes) : g_strdup(work);
    JSON_EACH (note, as_text ? notes : NULL)
        say_now(json_as_text(note));
    if (pack_path && !handin_pack(lab, prepared, pack_path, error))
        return FALSE;
    if (pack_path)
        json_append_printf(notes, "Wrote %s, which is the file to hand in", pack_path);
    MeasureRequest request = {.submission.path = prepared,
                              .salt = "",
                              .on_fact = as_text ? say_early_finding : NULL,
                              .data = (void *)rubric};
    measure_submission(lab, &request, evidence);
    note_limits(lab, evidence, notes);
    json_array_extend(evidence_get(evidence, EVIDENCE_OPENING)->notes, notes);
    store_forget(lab->store, FORGET_AFTER_SECONDS);
    return TRUE;
}

static int run(const Call *call, GError **error)
{
    const char *path = call->arguments[0] ? call->arguments[0] : ".";
    g_autofree char *work = NULL;
    g_autoptr(Evidence) evidence = evidence_new();
    g_autoptr(Rubric) rubric =
        cli_require_path(path, "work", error) ? find_rubric(path, &work, error) : NULL;
    if (!rubric || !read_only(rubric, &evidence->only, error))
        return EXIT_USAGE;
    g_autoptr(Result) result = measure(call, rubric, work, evidence, error)
                                   ? score_evidence(rubric, evidence, NULL)
                                   : NULL;
    if (!result || !cli_emit(call, result, error) || result->has_error)
        return EXIT_HOST;
    RESULT_EACH (check, result) {
        if (check_result_falls_short(check))
            return EXIT_SHORT;
    }
    return EXIT_DONE;
}

const Command check_command = {
    .name = "check",
    .arguments = "[PATH]",
    .summary = "Grade your own work as it would be handed in.\nPATH is the handout's folder, one "
               "below it, or the finished archive.",
    .most_arguments = 1,
    .options =
        (const GOptionEntry[]){
            {"rubric", 0, 0, G_OPTION_ARG_FILENAME, &rubric_path,
             "Use this rubric, not the handout's", "RUBRIC"},
            {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only_options,
             "Run only this check, and those that it needs", "ID"},
            {"pack", 0, 0, G_OPTION_ARG_FILENAME, &pack_path, "Also write the archive to hand in",
             "FILE"},
            {0},
        },
    .formats = result_formats,
    .run = run,
};
