#include "grader/build/tests.h"

#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/base/text.h"
#include "grader/build/overlay.h"
#include "grader/intake/lookup.h"

#include <sys/stat.h>

enum { QUOTED_LINES = 12 };

/* No program can set a file's time of change. */
static char *stamp_of(const char *path)
{
    struct stat info = {0};
    lstat(path, &info);
    return g_strdup_printf("%ju %jd.%ld", (uintmax_t)info.st_ino, (intmax_t)info.st_ctim.tv_sec,
                           info.st_ctim.tv_nsec);
}

void tests_guard(TestSession *session, const char *path)
{
    g_hash_table_insert(session->guarded, g_strdup(path), stamp_of(path));
}

static gboolean has_changed(void *path, void *stamp, void *found)
{
    g_autofree char *now = stamp_of(path);
    *(char **)found = path;
    return strcmp(now, stamp) != 0;
}

static gboolean check_guarded(const TestSession *session, GError **error)
{
    char *path = NULL;
    if (!g_hash_table_find(session->guarded, has_changed, (void *)&path))
        return TRUE;
    g_autofree char *file = build_shorten_paths(session->build, path);
    return fault_of_student(error, &(Failure){.cause = CAUSE_TESTS_CHANGED, .subject = file});
}

gboolean tests_place_files(TestSession *session, Words globs, GError **error)
{
    g_autoptr(GPtrArray) files = lookup_matches(session->staff, globs);
    if (!overlay_files(session->staff, session->build->project, files, error))
        return FALSE;
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = g_build_filename(session->build->project, files->pdata[i], NULL);
        tests_guard(session, path);
    }
    return TRUE;
}

static gboolean fail_test(const TestSession *session, const TestCommand *test, const Job *job,
                          gboolean has_returned, GError **error)
{
    gboolean has_exited = job->report.end == SANDBOX_EXITED;
    g_autofree char *end = job_describe_end(job);
    const char *detail = has_exited ? "failed" : end;
    if (job_succeeded(job))
        detail = has_returned ? "did not run" : "ended its program before the test was over";
    GBytes *output = text_has_match(job->out, test->quote_from) ? job->out : job->err;
    g_autofree char *excerpt =
        job_succeeded(job) ? g_strdup("") : text_excerpt(output, test->quote_from, QUOTED_LINES);
    g_autofree char *quote = build_shorten_paths(session->build, excerpt);
    return fault_of_student(error, &(Failure){.cause = CAUSE_TEST_FAILED,
                                              .subject = test->name,
                                              .detail = detail,
                                              .quote = quote,
                                              .is_transient = job_may_be_disturbed(job)});
}

gboolean tests_execute(TestSession *session, const TestCommand *test, GError **error)
{
    const Build *build = session->build;
    g_autofree char *mark = g_uuid_string_random();
    g_autofree char *preload =
        g_strconcat("LD_PRELOAD=", build->job_folder->path, "/returned.so", NULL);
    g_autofree char *request =
        g_strconcat("PERFGRADE_RETURNED=", test->program, "\n", build->folder, "/", mark, NULL);
    const char *const watching[] = {preload, request, "ASAN_OPTIONS=verify_asan_link_order=0",
                                    NULL};
    g_auto(GStrv) given = words_join(test->environment, build->spec->env);
    g_auto(GStrv) environment = words_join((Words)given, test->program ? watching : NULL);
    JobSpec spec = {.policy = JOB_DIAGNOSE,
                    .job_folder = build->job_folder,
                    .command = test->command,
                    .environment = (Words)environment,
                    .writable = build->folder,
                    .directory = build->project,
                    .processes = TRUE,
                    .limits = session->limits};
    spec.limits.disk += files_disk_use(build->folder);
    g_autoptr(Job) job = job_run(build->builder->jail, &spec, error);
    if (!job)
        return FALSE;
    job->limits = session->limits;
    gboolean has_returned = !test->program || files_is_beneath(build->folder, mark);
    return (job_succeeded(job) && has_returned && text_has_match(job->out, test->passed)) ||
           fail_test(session, test, job, has_returned, error);
}

static GError *try_test(TestSession *session, const TestRunner *runner, const json_t *test)
{
    GError *failure = NULL;
    if (check_guarded(session, &failure) && !runner->run(session, test, &failure) &&
        fault_is_transient(failure)) {
        g_clear_error(&failure);
        if (check_guarded(session, &failure))
            runner->run(session, test, &failure);
    }
    return failure;
}

/* As it would read without the prefix, which differs each time. */
static json_t *describe_failure(const TestSession *session, const GError *failure)
{
    g_autoptr(json_t) facts = fault_to_json(failure);
    g_autofree char *dump = json_dumps(facts, 0);
    g_autoptr(GString) text = g_string_new(dump);
    g_string_replace(text, session->prefix, "", 0);
    return json_loads(text->str, 0, NULL);
}

static json_t *run_all(TestSession *session, const TestRunner *runner, GError **error)
{
    const Jail *jail = session->build->builder->jail;
    g_autofree char *installed = host_installed_path("libexec/perfgrade/perfgrade-returned.so");
    g_autofree char *library =
        g_build_filename(session->build->job_folder->path, "returned.so", NULL);
    if (!files_share(installed, library, error) || !runner->compile(session, error))
        return NULL;
    g_autoptr(json_t) failed = json_array();
    g_autoptr(json_t) first = NULL;
    gboolean has_hung = FALSE;
    JSON_EACH (test, session->wanted) {
        double start = host_seconds();
        g_autoptr(GError) failure = try_test(session, runner, test);
        if (!failure)
            continue;
        /* Where tests that hung used up the time for grading, those that passed still count. */
        if (fault_kind(failure) != FAULT_STUDENT &&
            !(has_hung && jail->deadline > 0 && host_seconds() >= jail->deadline)) {
            fault_repeat(error, failure);
            return NULL;
        }
        has_hung |= host_seconds() - start >= session->limits.seconds;
        first = first ? first : describe_failure(session, failure);
        json_array_append(failed, json_object_get(test, "name"));
    }
    return json_pack("{sO sO*}", "failed", failed, "first", first);
}

static json_t *visit(Build *build, const void *plan, GError **error)
{
    const BuildSystem *system = build_system_of(build->spec);
    const TestRunner *runner = system->tests;
    g_autofree char *staff = g_canonicalize_filename(build->spec->dir, build->builder->starter);
    g_autofree char *prefix = g_strdup_printf("starter_%08x_", g_random_int());
    g_autoptr(GHashTable) guarded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(json_t) programs = json_object();
    const TestSession *given = plan;
    TestSession session = {build, staff, given->limits, given->wanted, prefix, guarded, programs};
    if (!runner->place(&session, error) || !system->run(build, build->spec->system.settings, error))
        return NULL;
    return session.wanted ? run_all(&session, runner, error) : runner->list(&session, error);
}

json_t *tests_list(Builder *builder, const BuildSpec *spec, const char *tree, GError **error)
{
    return build_visit(builder, spec, tree, visit, &(TestSession){0}, error);
}

json_t *tests_run(Builder *builder, const BuildSpec *spec, const char *tree, const json_t *tests,
                  Limits limits, GError **error)
{
    return build_visit(builder, spec, tree, visit,
                       &(TestSession){.wanted = tests, .limits = limits}, error);
}
