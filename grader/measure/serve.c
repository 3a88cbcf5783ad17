/* The target machine's half of remote.h. */
#include "grader/base/fault.h"
#include "grader/base/host.h"
#include "grader/lab/store.h"
#include "grader/measure/grade.h"
#include "grader/measure/prepare.h"
#include "grader/measure/remote.h"

#include <fcntl.h>
#include <unistd.h>

enum { FORGET_AFTER_SECONDS = 90 * 86400 };

static gboolean receive(Jail *jail, int input, const char *folder, GError **error)
{
    g_autofree char *archive = jail_private_path(jail, "request");
    g_auto(Descriptor) fd = open(archive, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    char block[1 << 16];
    ssize_t size = -1;
    while (fd >= 0 && (size = read(input, block, sizeof block)) > 0 &&
           files_write_all(fd, block, (size_t)size))
        continue;
    return size == 0 ? intake_bulk(jail, archive, folder, error)
                     : fault_errno(error, "receive", "the request");
}

/* References' builds stay from one request to the next. */
static gboolean open_store(Lab *lab, GError **error)
{
    g_autofree char *store = g_build_filename(g_get_user_cache_dir(), "perfgrade", "target", NULL);
    g_autofree char *sent = g_build_filename(lab->rubric->folder, PREPARE_STORE, "inputs", NULL);
    g_autoptr(GPtrArray) keys = files_children(sent);
    if (!lab_use_store(lab, store, error))
        return FALSE;
    store_forget(lab, FORGET_AFTER_SECONDS);
    for (guint i = 0; i < keys->len; i++) {
        g_autofree char *present = store_find(lab, "inputs", keys->pdata[i]);
        g_autofree char *inputs = g_build_filename(sent, keys->pdata[i], NULL);
        if (!present && !store_add(lab, "inputs", keys->pdata[i], inputs, error))
            return FALSE;
    }
    return TRUE;
}

static json_t *measure(const char *folder, const json_t *request, GError **error)
{
    g_autofree char *lab_folder = g_build_filename(folder, "lab", NULL);
    g_autofree char *submission = g_build_filename(folder, "submission", NULL);
    g_autofree char *keys = g_build_filename(g_get_home_dir(), ".ssh", NULL);
    g_autoptr(Rubric) rubric = grade_load_rubric(lab_folder, error);
    g_autoptr(Lab) lab = rubric ? lab_new(rubric, error) : NULL;
    if (!lab)
        return NULL;
    lab->deadline = host_seconds() + json_get_number(request, "seconds");
    jail_hide(lab->jail, keys);
    GradeRequest grading = {.submission.path = submission,
                            .known = json_object_get(request, "known"),
                            .earlier = json_object_get(request, "earlier")};
    return lab_join_machine(lab, error) && open_store(lab, error)
               ? grade_measure(lab, &grading, error)
               : NULL;
}

json_t *remote_serve(int input, GError **error)
{
    g_autoptr(Jail) jail = jail_new(error);
    g_autofree char *folder = jail ? jail_private_path(jail, "unpacked") : NULL;
    if (!jail || !receive(jail, input, folder, error))
        return NULL;
    g_autofree char *file = g_build_filename(folder, "request.json", NULL);
    g_autoptr(json_t) request = json_load_file(file, 0, NULL);
    if (json_is(request, "version", PERFGRADE_VERSION))
        return measure(folder, request, error);
    fault(error, FAULT_HOST,
          "This machine has perfgrade " PERFGRADE_VERSION ", and the caller has %s",
          json_get_text(request, "version"));
    fault_hint(error, "Run `perfgrade target` again.");
    return NULL;
}
