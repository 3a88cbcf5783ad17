#include "grader/timing/scheduler.h"

#include "grader/base/fault.h"
#include "grader/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    gboolean is_over;
    Turn turn;
    PairOutcome outcome;
} Reply;

/* By the host's name, since the nodes of a cluster share their home folders. */
gboolean scheduler_join(Scheduler *scheduler, GError **error)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "perfgrade", NULL);
    g_autofree char *path = g_strdup_printf("%s/%s.lock", folder, g_get_host_name());
    if (!files_make_private_folder(folder, error))
        return FALSE;
    scheduler_leave(scheduler); /* a lock that was inherited would be the parent's too */
    scheduler->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    scheduler_lock(scheduler, MACHINE_SHARED);
    return scheduler->lock >= 0 || fault_errno(error, "open", path);
}

void scheduler_leave(Scheduler *scheduler)
{
    if (scheduler->lock >= 0)
        close(scheduler->lock);
    scheduler->lock = -1;
}

void scheduler_lock(Scheduler *scheduler, MachineUse use)
{
    scheduler->use = use;
    /* Unlocking first keeps two that both want the machine alone from waiting for each other. */
    if (scheduler->lock >= 0 && flock(scheduler->lock, LOCK_UN) == 0 && use != MACHINE_UNUSED)
        TEMP_FAILURE_RETRY(flock(scheduler->lock, use == MACHINE_ALONE ? LOCK_EX : LOCK_SH));
}

static gboolean say(int socket, const void *message, size_t size)
{
    return TEMP_FAILURE_RETRY(send(socket, message, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

static gboolean hear(int socket, void *message, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(socket, message, size, 0)) == (ssize_t)size;
}

gboolean scheduler_request(int socket, PendingPair *pending, GError **error)
{
    gboolean heard = say(socket, &pending->request, sizeof(PairRequest));
    for (Reply reply; heard && hear(socket, &reply, sizeof reply);) {
        if (reply.is_over) {
            pending->outcome = reply.outcome;
            return TRUE;
        }
        RunState state = pending->take_turn(pending, &reply.turn);
        heard = say(socket, &state, sizeof state);
    }
    return fault(error, FAULT_HOST, "The batch was stopped during a timing");
}

static RunState take_remote_turn(PendingPair *pending, const Turn *turn)
{
    int socket = ((const Worker *)pending)->socket;
    RunState state;
    return say(socket, &(Reply){.turn = *turn}, sizeof(Reply)) && hear(socket, &state, sizeof state)
               ? state
               : (RunState){.status = RUN_FAILED};
}

gboolean scheduler_accept(Worker *worker)
{
    worker->pending.take_turn = take_remote_turn;
    return hear(worker->socket, &worker->pending.request, sizeof(PairRequest));
}

void scheduler_release(const Worker *worker)
{
    say(worker->socket, &(Reply){.is_over = TRUE, .outcome = worker->pending.outcome},
        sizeof(Reply));
}
