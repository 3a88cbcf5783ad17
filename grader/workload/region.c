#include "grader/workload/region.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"
#include "grader/workload/placeholders.h"

/* `seen` holds a digest of each file so far, with its name. */
static gboolean check_fresh(const Workload *workload, const char *first, const char *folder,
                            const GPtrArray *files, GHashTable *seen, GError **error)
{
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_autofree char *model_path = g_build_filename(first, file, NULL);
        g_autofree char *path = g_build_filename(folder, file, NULL);
        g_autoptr(GBytes) model = files_map(model_path, NULL);
        g_autoptr(GBytes) content = files_map(path, NULL);
        const Node *calls = node_get(workload->node, "calls");
        if (!model || !content || g_bytes_get_size(model) != g_bytes_get_size(content))
            return node_fault(calls, error, "`generate` must give %s the same size for each seed",
                              file);
        g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, content);
        if (!g_hash_table_add(seen, g_strconcat(digest, file, NULL)))
            return node_fault(calls, error,
                              "%s is the same in two calls, so a program could remember its work; "
                              "draw all of it from {seed}, and give fixed settings in `args`",
                              file);
    }
    return TRUE;
}

gboolean region_generate_later_inputs(const RunContext *context, const char *folder, GError **error)
{
    const Workload *workload = context->workload;
    g_autofree char *later = g_build_filename(folder, REGION_LATER_INPUTS, NULL);
    /* A handout's generator copies them all. */
    if (workload->calls < 2 || g_file_test(later, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autoptr(GPtrArray) files = files_list(folder);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!check_fresh(workload, folder, folder, files, seen, error))
        return FALSE;
    for (unsigned call = 1; call < workload->calls; call++) {
        g_autofree char *place = g_strdup_printf("%s/%u", later, call);
        RunContext own = *context;
        own.seed = placeholders_seed(context->call_secret, "call", strrchr(place, '/'));
        if (!staff_generate(&own, place, error) ||
            !check_fresh(workload, folder, place, files, seen, error))
            return FALSE;
    }
    return TRUE;
}

gboolean region_check_calls(const Run *run, GError **error)
{
    static const char *const deeds[] = {
        [REGION_NEVER_STARTED] = "never called perfgrade_start",
        [REGION_NOT_STARTED] = "called perfgrade_stop without perfgrade_start",
        [REGION_STARTED_AGAIN] = "called perfgrade_start once too often",
        [REGION_NOT_STOPPED] = "ended without perfgrade_stop",
        [REGION_TOO_FEW_CALLS] = "ended while perfgrade_again asked for more calls",
        [REGION_NO_SUCH_INPUT] = "asked for an input that the lab does not have",
        [REGION_ASKED_LATE] = "asked for a file after perfgrade_start",
        [REGION_ASKED_TWICE] = "asked for one file twice",
        [REGION_RESUMED_ITSELF] = "resumed itself while the grader had stopped it",
        [REGION_BAD_REQUEST] = "made a request that perfgrade.h does not allow",
    };
    const RegionReport *report = &run->job->report.region;
    if (report->fault == REGION_SOUND)
        return TRUE;
    g_autofree char *name = text_printable(report->name, strlen(report->name), sizeof report->name);
    return run_fail(
        run, (Failure){.cause = CAUSE_BROKE_REGION, .detail = deeds[report->fault], .quote = name},
        error);
}

GBytes *region_output(const Run *run, const char *name, GError **error)
{
    char path[PATH_MAX];
    region_find_output(run->region_outputs, name, path, sizeof path);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return files_map(path, error);
    g_autofree char *deed = g_strdup_printf("did not ask perfgrade_output for %s", name);
    run_fail(run, (Failure){.cause = CAUSE_BROKE_REGION, .detail = deed}, error);
    return NULL;
}
