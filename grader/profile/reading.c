#include "grader/profile/reading.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"

static const Limits tool_limits = {
    .seconds = 300, .memory = 4ULL << 30, .processes = 256, .disk = 4ULL << 30, .output = 64 << 20};

static const struct {
    const char *tool;
    const char *export; /* what a student should run */
    const char *script; /* the same for us, on the files `profile` and `binary` */
} raw_formats[] = {
    {"gprof", "gprof ./PROGRAM gmon.out > analysis.txt", "gprof --brief ../binary ../profile"},
    /* From its cache perf takes a binary only if the build id is the recorded one. */
    {"perf", "perf report --stdio > perf-report.txt",
     "perf buildid-cache --add ../binary; perf script --force --no-inline --input ../profile"},
};

static char *sidecar_of(const char *path)
{
    int kept = (int)(strlen(path) - (g_str_has_suffix(path, ".gz") ? strlen(".gz") : 0));
    g_autofree char *sidecar = g_strdup_printf("%.*s.syms.json", kept, path);
    return g_file_test(sidecar, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&sidecar) : NULL;
}

static json_t *ask_worker(Jail *jail, const ReadingRequest *request, GError **error)
{
    g_autofree char *sidecar = sidecar_of(request->path);
    g_autoptr(json_t) question = json_pack(
        "{so so* sI sb}", "name", json_text(request->name), "program", json_text(request->program),
        "most_functions", (json_int_t)request->most_functions, "digest", request->wants_digest);
    const char *files[5] = {request->path};
    json_int_t count = 1;
    if (request->binary) {
        json_object_set_new(question, "binary", json_integer(count));
        files[count++] = request->binary;
    }
    if (request->sources) {
        json_object_set_new(question, "sources", json_integer(count));
        files[count++] = request->sources;
    }
    if (sidecar) {
        json_object_set_new(question, "sidecar", json_integer(count));
        files[count++] = sidecar;
    }
    return worker_call(
        jail,
        &(WorkerCall){
            .task = "profile", .subject = request->name, .request = question, .files = files},
        error);
}

static Job *run_tool(Jail *jail, const ReadingRequest *request, const char *script, GError **error)
{
    g_autoptr(JobFolder) job_folder = job_folder_new(jail, error);
    if (!job_folder)
        return NULL;
    g_autofree char *profile = g_build_filename(job_folder->path, "profile", NULL);
    g_autofree char *binary = g_build_filename(job_folder->path, "binary", NULL);
    g_autofree char *work = g_build_filename(job_folder->path, "work", NULL);
    g_mkdir_with_parents(work, 0755);
    if (!files_share(request->path, profile, error) ||
        !files_share(request->binary, binary, error) ||
        !job_folder_hand_over(job_folder, work, error))
        return NULL;
    JobSpec spec = {.policy = JOB_BUILD,
                    .job_folder = job_folder,
                    .command = (const char *const[]){"/bin/sh", "-c", script, NULL},
                    .writable = work,
                    .directory = work,
                    .limits = tool_limits};
    return job_run(jail, &spec, error);
}

static json_t *read_through_tool(Jail *jail, const ReadingRequest *request, size_t format,
                                 GError **error)
{
    g_autofree char *tool = jail_find_program(jail, raw_formats[format].tool, error);
    g_autoptr(Job) job = tool ? run_tool(jail, request, raw_formats[format].script, error) : NULL;
    if (!job)
        return NULL;
    if (!job_succeeded(job)) {
        g_autofree char *end = job_describe_end(job);
        g_autofree char *excerpt = text_excerpt(job->err, NULL, 4);
        fault(error, FAULT_STUDENT, "%s could not be read: %s %s\n%s", request->name,
              raw_formats[format].tool, end, excerpt);
        fault_hint(error, "Export it as text where you recorded it: %s",
                   raw_formats[format].export);
        return NULL;
    }
    g_autofree char *text = jail_private_path(jail, "export");
    ReadingRequest exported = {
        .path = text, .name = request->name, .most_functions = request->most_functions};
    return files_write(text, g_bytes_get_data(job->out, NULL), g_bytes_get_size(job->out), error)
               ? ask_worker(jail, &exported, error)
               : NULL;
}

json_t *reading_of_profile(Jail *jail, const ReadingRequest *request, GError **error)
{
    g_autoptr(json_t) reply = ask_worker(jail, request, error);
    for (size_t i = 0; i < G_N_ELEMENTS(raw_formats); i++) {
        if (!json_is(reply, "raw", raw_formats[i].tool))
            continue;
        gboolean has_binary = request->runs_tools && request->binary;
        if (has_binary && !json_get_flag(reply, "misfit"))
            return read_through_tool(jail, request, i, error);
        fault(error, FAULT_STUDENT,
              has_binary ? "%s was written by another binary than the one given"
                         : "%s is raw data, which only the binary that wrote it can explain",
              request->name);
        fault_hint(error, "Export it as text, and use that file: %s", raw_formats[i].export);
        return NULL;
    }
    return g_steal_pointer(&reply);
}
