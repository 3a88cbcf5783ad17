#include "grader/jail/boundary.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* A folder that cannot be listed may still give up a file whose name is guessed. */
enum { PROBED_DEPTH = 3, PROBED_PER_FOLDER = 8 };

static void add_targets(json_t *targets, const char *path, int depth)
{
    json_array_append_new(targets, json_from_path(path));
    g_autoptr(GPtrArray) names = files_children(path);
    for (guint i = 0; depth > 0 && i < names->len && i < PROBED_PER_FOLDER; i++) {
        g_autofree char *child = g_build_filename(path, names->pdata[i], NULL);
        if (!g_file_test(child, G_FILE_TEST_IS_SYMLINK))
            add_targets(targets, child, depth - 1);
    }
}

static gboolean can_open(const json_t *target)
{
    g_autofree char *path = json_to_path(target);
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return fd >= 0;
}

json_t *boundary_probe_task(const json_t *request, GError **error G_GNUC_UNUSED)
{
    json_t *exposed = json_array();
    JSON_EACH (targets, json_object_get(request, "secrets")) {
        gboolean reached = FALSE;
        JSON_EACH (target, targets)
            reached = reached || can_open(target);
        json_array_append_new(exposed, json_boolean(reached));
    }
    g_auto(Descriptor) network = socket(AF_UNIX, SOCK_STREAM, 0);
    gboolean signals = kill((pid_t)json_get_number(request, "grader"), 0) == 0;
    return json_pack("{so sb}", "exposed", exposed, "unfiltered", network >= 0 || signals);
}

/* The first secret is the jail's own folder, of which only the private part is one. */
static json_t *probe(Jail *jail, GError **error)
{
    g_autofree char *private = g_build_filename(jail->root, "private", NULL);
    g_autofree char *memory = g_strdup_printf("/proc/%d/mem", getpid());
    json_t *secrets = json_pack("[[o o]]", json_from_path(private), json_from_path(memory));
    for (guint i = 1; i < jail->secrets->len; i++) {
        json_t *targets = json_array();
        add_targets(targets, jail->secrets->pdata[i], 0);
        struct stat info;
        gboolean closed = stat(jail->secrets->pdata[i], &info) == 0 && !(info.st_mode & S_IXOTH);
        if (geteuid() == 0 && !closed && !files_relative_to(jail->secrets->pdata[i], jail->root))
            add_targets(targets, jail->secrets->pdata[i], PROBED_DEPTH);
        json_array_append_new(secrets, targets);
    }
    g_autoptr(json_t) request = json_pack("{so si}", "secrets", secrets, "grader", getpid());
    json_t *reply = worker_call(
        jail, &(WorkerCall){.task = "probe", .subject = "The probe", .request = request}, error);
    if (!reply && error && *error)
        (*error)->code = FAULT_HOST;
    return reply;
}

static gboolean refuse_exposed(const Jail *jail, const json_t *exposed, GError **error)
{
    g_autoptr(GString) paths = g_string_new("");
    const char *last = NULL;
    for (guint i = 1; i < jail->secrets->len; i++) {
        const char *secret = jail->secrets->pdata[i];
        if (json_is_false(json_array_get(exposed, i)) || (last && files_relative_to(last, secret)))
            continue;
        g_autofree char *quoted = g_shell_quote(secret);
        g_string_append_printf(paths, " %s", quoted);
        last = secret;
    }
    if (!last)
        return TRUE;
    fault(error, FAULT_HOST, "Refusing to grade: student code could read%s", paths->str);
    if (!jail->layers.uid)
        return fault_hint(error, "Move it out of the toolchain's folders.");
    return fault_hint(error, "Close it to other users with: chmod o-rwx%s", paths->str);
}

gboolean boundary_prove(Jail *jail, GError **error)
{
    g_autoptr(json_t) reply = probe(jail, error);
    if (!reply)
        return FALSE;
    const json_t *exposed = json_object_get(reply, "exposed");
    if (json_is_false(json_array_get(exposed, 0)) && !json_get_flag(reply, "unfiltered"))
        return refuse_exposed(jail, exposed, error);
    fault(error, FAULT_HOST, "Refusing to grade: nothing here keeps student code from the grader");
    return fault_hint(error,
                      "Run perfgrade with sudo, or on Linux 5.19 or later with Landlock enabled.");
}

void boundary_make_do(Jail *jail)
{
    g_autoptr(json_t) reply = probe(jail, NULL);
    jail->unconfined = !reply;
}

json_t *boundary_describe(const Jail *jail)
{
    json_t *layers = json_array();
    if (jail->layers.uid)
        json_array_append_new(layers, json_string("uid"));
    if (jail->layers.landlock_abi)
        json_array_append_new(layers, json_string("landlock"));
    if (jail->layers.seccomp)
        json_array_append_new(layers, json_string("seccomp"));
    return json_pack("{so so*}", "layers", layers, "landlock_abi",
                     jail->layers.landlock_abi ? json_integer(jail->layers.landlock_abi) : NULL);
}
