#include "grader/profile/reading.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"
#include "grader/base/text.h"

static const Limits tool_limits = {
    .seconds = 300, .memory = 4ULL << 30, .processes = 256, .disk = 4ULL << 30, .output = 64 << 20};

static const struct {
    const char *tool;
    const char *script; /* prints the text, from the files `profile` and `binary` */
} raw_formats[] = {
    {"gprof", "gprof --brief ../binary ../profile"},
    /* From its cache perf takes a binary only if the build id is the recorded one. */
    {"perf",
     "perf buildid-cache --add ../binary; perf script --force --no-inline --input ../profile"},
};

/* What a student should run. `binary` may be NULL. */
static void hint_export(const ReadingRequest *request, size_t format, const char *binary,
                        GError **error)
{
    static const char advice[] = "Export it as text where you recorded it, and use that file";
    g_autofree char *file = text_shell_word(request->name);
    g_autofree char *program = binary ? text_shell_word(binary) : NULL;
    if (strcmp(raw_formats[format].tool, "perf") == 0)
        fault_hint(error, "%s: perf report --stdio -i %s > perf-report.txt", advice, file);
    else if (program)
        fault_hint(error, "%s: gprof %s %s > analysis.txt", advice, program, file);
    else
        fault_hint(error, "%s: give gprof the program that wrote it, and then %s.", advice, file);
}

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
        hint_export(request, format, request->binary, error);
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
        hint_export(request, i, has_binary ? NULL : request->program, error);
        return NULL;
    }
    return g_steal_pointer(&reply);
}
