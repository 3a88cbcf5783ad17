/* The target machine's half of remote.h. */
#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/lab/keys.h"
#include "grader/measure/measure.h"
#include "grader/measure/remote.h"

#include <fcntl.h>
#include <unistd.h>

enum { FORGET_AFTER_SECONDS = 7 * 86400 };

/* Returns its size, or -1. */
static off_t receive(int input, const char *path)
{
    g_auto(Descriptor) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    char block[1 << 16];
    ssize_t size = -1;
    while (fd >= 0 && (size = read(input, block, sizeof block)) > 0 &&
           files_write_all(fd, block, (size_t)size))
        continue;
    return size == 0 ? lseek(fd, 0, SEEK_CUR) : -1;
}

static json_t *answer(const char *folder, const json_t *request, GError **error)
{
    g_autofree char *lab_folder = g_build_filename(folder, "lab", NULL);
    g_autofree char *submission = g_build_filename(folder, "submission", NULL);
    g_autofree char *keys = g_build_filename(g_get_home_dir(), ".ssh", NULL);
    g_autofree char *store = g_build_filename(g_get_user_cache_dir(), "perfgrade", "target", NULL);
    LabOptions options = {.store = store,
                          .submission = submission,
                          .hidden = (const char *const[]){keys, NULL},
                          .is_copy = TRUE,
                          .deadline = host_seconds() + json_get_number(request, "seconds")};
    g_autoptr(Rubric) rubric = check_load_rubric(lab_folder, error);
    g_autoptr(Lab) lab = rubric ? lab_open(rubric, &options, error) : NULL;
    if (!lab || !scheduler_join(&lab->scheduler, error))
        return NULL;
    store_forget(lab->store, FORGET_AFTER_SECONDS);
    g_auto(GStrv) opened = json_to_strings(json_object_get(request, "opened"));
    g_autoptr(Evidence) evidence = evidence_new();
    evidence_read_json(evidence, json_object_get(request, "facts"));
    measure_submission(lab,
                       &(MeasureRequest){.submission.path = submission,
                                         .salt = json_get_text(request, "salt"),
                                         .opened = (Words)opened},
                       evidence);
    const GError *unopened = evidence_get(evidence, EVIDENCE_OPENING)->fault;
    return !unopened || fault_repeat(error, unopened)
               ? json_pack("{so}", "facts", evidence_to_json(evidence))
               : NULL;
}

json_t *remote_serve(int input, GError **error)
{
    g_autoptr(Jail) jail = jail_new(error);
    if (!jail)
        return NULL;
    g_autofree char *archive = jail_private_path(jail, "request");
    g_autofree char *folder = jail_private_path(jail, "unpacked");
    off_t size = receive(input, archive);
    g_autofree char *machine = size == 0 ? key_of_machine(jail, TRUE) : NULL;
    if (machine)
        return json_pack("{ss}", "machine", machine);
    if (size < 0 ? !fault_errno(error, "receive", "the request")
                 : !intake_bulk(jail, archive, folder, TRUE, error))
        return NULL;
    g_autofree char *file = g_build_filename(folder, "request.json", NULL);
    g_autoptr(json_t) request = json_load_file(file, 0, NULL);
    if (json_is(request, "version", PERFGRADE_VERSION))
        return answer(folder, request, error);
    fault(error, FAULT_HOST,
          "This machine has perfgrade " PERFGRADE_VERSION ", and the caller has %s",
          json_get_text(request, "version"));
    fault_hint(error, "Run `perfgrade target` again.");
    return NULL;
}
