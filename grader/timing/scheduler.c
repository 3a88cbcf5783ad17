#include "grader/timing/scheduler.h"

#include "grader/base/fault.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    gboolean is_over;
    Turn turn;
    PairOutcome outcome;
} Reply;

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
