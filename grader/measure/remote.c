#include "grader/measure/remote.h"

#include "grader/base/fault.h"
#include "grader/base/progress.h"
#include "grader/base/text.h"
#include "grader/intake/pack.h"
#include "grader/measure/copy.h"
#include "grader/measure/measure.h"
#include "grader/rubric/document.h"

#include <math.h>
#include <sys/stat.h>

enum { ATTEMPTS = 3, ASKING_SECONDS = 30, QUOTED_LINES = 3 };

static const double share_for_measuring =
    0.9; /* of the time; the rest is for the way there and back */

static void add_setting(GStrvBuilder *command, const char *name, const char *path)
{
    g_autofree char *setting = g_strdup_printf("%s=\"%s\"", name, path);
    g_strv_builder_add_many(command, "-o", setting, NULL);
}

static gboolean add_credentials(GStrvBuilder *command, Jail *jail, const Target *target,
                                GError **error)
{
    if (target->ssh_config)
        g_strv_builder_add_many(command, "-F", target->ssh_config, NULL);
    g_autofree char *known_hosts = jail_private_path(jail, "known-hosts");
    g_autofree char *line =
        g_strdup_printf("perfgrade-target %s\n", target->host_key ? target->host_key : "");
    if (target->host_key) {
        g_strv_builder_add_many(command, "-o", "HostKeyAlias=perfgrade-target", "-o",
                                "GlobalKnownHostsFile=/dev/null", "-o", "UpdateHostKeys=no", "-o",
                                "CheckHostIP=no", "-o", "ControlPath=none", NULL);
        add_setting(command, "UserKnownHostsFile", known_hosts);
    }
    /* A copy, since ssh refuses a key whose mode was lost in a zip. */
    g_autofree char *identity = jail_private_path(jail, "identity");
    if (target->key) {
        g_strv_builder_add_many(command, "-o", "IdentitiesOnly=yes", NULL);
        add_setting(command, "IdentityFile", identity);
    }
    return files_write(known_hosts, line, strlen(line), error) &&
           (!target->key ||
            (files_copy(target->key, identity, error) &&
             (chmod(identity, 0600) == 0 || fault_errno(error, "close", identity))));
}

Job *remote_run(Jail *jail, const Target *target, const char *destination, const char *command,
                const char *input, double seconds, GError **error)
{
    g_autofree char *ssh = g_find_program_in_path("ssh");
    if (!ssh) {
        jail_program_missing("ssh", error);
        return NULL;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, ssh, "-T", "-a", "-x", "-o", "BatchMode=yes", "-o",
                            "StrictHostKeyChecking=yes", "-o", "ConnectTimeout=15", "-o",
                            "ServerAliveInterval=5", "-o", "ServerAliveCountMax=4", NULL);
    if (!add_credentials(builder, jail, target, error))
        return NULL;
    g_strv_builder_add_many(builder, "--", destination, command, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    JobSpec spec = {.policy = JOB_STAFF,
                    .command = (Words)words,
                    .directory = ".",
                    .input = input,
                    .limits = {.seconds = fmax(seconds, 0),
                               .memory = 4ULL << 30,
                               .processes = 1024,
                               .disk = 1ULL << 40,
                               .output = 64 << 20}};
    g_autoptr(Job) job = job_new(jail, &spec, error);
    if (job)
        job->account = NULL; /* the wait for a busy target is not the student's doing */
    return job && job_continue(job, INFINITY, error) ? g_steal_pointer(&job) : NULL;
}

static gboolean pack_request(Project *submission, Words opened, const Evidence *evidence,
                             const char *path, GError **error)
{
    Lab *lab = submission->lab;
    g_autofree char *folder = jail_private_path(lab->jail, "request");
    g_autofree char *lab_copy = g_build_filename(folder, "lab", NULL);
    g_autofree char *tree = g_build_filename(folder, "submission", NULL);
    g_autofree char *file = g_build_filename(folder, "request.json", NULL);
    g_autoptr(json_t) request =
        json_pack("{ss ss so so sf}", "version", PERFGRADE_VERSION, "salt", lab->salt, "facts",
                  evidence_to_json(evidence), "opened", json_from_strings(opened), "seconds",
                  share_for_measuring * fmin(lab_seconds_left(lab), lab->rubric->time_limit));
    gboolean packed = copy_lab(lab, lab_copy, FALSE, NULL, error) &&
                      files_copy_tree(submission->tree, tree, FILES_SHARE, error) &&
                      json_save(file, request, SAVE_QUICKLY, error) &&
                      pack_folder(folder, path, PACK_TAR, error);
    files_remove(folder);
    return packed;
}

static json_t *try_once(Lab *lab, const char *destination, const char *request, GError **error)
{
    progress_show("Measuring on %s", destination);
    g_autoptr(Job) job =
        remote_run(lab->jail, &lab->rubric->target, destination, "perfgrade serve", request,
                   fmin(lab_seconds_left(lab), lab->rubric->time_limit), error);
    if (!job)
        return NULL;
    g_autoptr(json_t) reply = job_succeeded(job) ? json_from_bytes(job->out) : NULL;
    if (json_is_object(json_object_get(reply, "facts")))
        return g_steal_pointer(&reply);
    /* Students read the message, and need not learn where the target is. */
    g_autofree char *excerpt = text_excerpt(job->err, NULL, QUOTED_LINES);
    progress_clear();
    g_printerr("perfgrade: %s: %s\n", destination, *excerpt ? excerpt : "no answer");
    gboolean wrong_key = text_has_match(job->err, "Host key verification failed");
    if (job->report.end == SANDBOX_OVER_TIME)
        fault(error, FAULT_HOST, "The target machine was busy past the time limit");
    else
        fault(error, FAULT_HOST,
              wrong_key ? "The target machine's host key is not the known one"
                        : "The target machine did not answer, or dropped the connection");
    fault_hint(error, "Check the machine, and regrade with `perfgrade batch --on`. ssh's own words "
                      "are on standard error.");
    return NULL;
}

/* What the checkers read there is the copy that they were sent. */
static void adopt_facts(const Rubric *rubric, json_t *facts, Evidence *evidence, const char *sent)
{
    json_object_del(facts, EVIDENCE_OPENING);
    evidence_read_json(evidence, facts);
    for (guint i = 0; i < rubric->checks->len; i++) {
        Fact *fact = evidence_get(evidence, ((const Check *)rubric->checks->pdata[i])->id);
        if (fact && !fact->key && fact->reads) {
            g_free(fact->reads);
            fact->reads = g_strdup(sent);
        }
    }
}

gboolean remote_measure(Project *submission, Words opened, Evidence *evidence, GError **error)
{
    Lab *lab = submission->lab;
    g_autofree char *request = jail_private_path(lab->jail, "request");
    if (!pack_request(submission, opened, evidence, request, error) ||
        !project_is_intact(submission, error))
        return FALSE;
    g_autofree char *sent = measure_store_reads(lab, error);
    if (*error)
        return FALSE;
    /* The target may be this very machine, whose lock the other end then needs. */
    scheduler_lock(&lab->scheduler, MACHINE_UNUSED);
    g_autoptr(json_t) reply = try_once(lab, lab->options.on, request, error);
    for (int attempt = 1; !reply && attempt < ATTEMPTS && lab_seconds_left(lab) > 3 * attempt;
         attempt++) {
        g_usleep((gulong)attempt * G_USEC_PER_SEC);
        g_clear_error(error);
        reply = try_once(lab, lab->options.on, request, error);
    }
    scheduler_lock(&lab->scheduler, MACHINE_SHARED);
    files_remove(request);
    if (reply)
        adopt_facts(lab->rubric, json_object_get(reply, "facts"), evidence, sent);
    return reply != NULL;
}

/* One that cannot be reached is taken to be as it last was, so that a rescore needs no target. */
char *remote_machine(Lab *lab)
{
    g_autofree char *key = document_digest(json_pack("[o]", json_text(lab->options.on)));
    g_autoptr(Job) job = remote_run(lab->jail, &lab->rubric->target, lab->options.on,
                                    "perfgrade serve", NULL, ASKING_SECONDS, NULL);
    g_autoptr(json_t) reply = job && job_succeeded(job) ? json_from_bytes(job->out) : NULL;
    if (*json_get_text(reply, "machine"))
        store_save(lab->store, STORE_MACHINES, key, reply, NULL);
    g_autoptr(json_t) known = store_load(lab->store, STORE_MACHINES, key);
    return g_strconcat(key, json_get_text(known, "machine"), NULL);
}
