#include "grader/timing/referee.h"

#include "grader/base/fault.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    gboolean is_over;
    Turn turn;
    Outcome outcome;
} Call;

static gboolean say(int socket, const void *message, size_t size)
{
    return TEMP_FAILURE_RETRY(send(socket, message, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

static gboolean hear(int socket, void *message, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(socket, message, size, 0)) == (ssize_t)size;
}

gboolean referee_enter(int socket, Entrant *entrant, GError **error)
{
    gboolean heard = say(socket, &entrant->entry, sizeof(Entry));
    for (Call call; heard && hear(socket, &call, sizeof call);) {
        if (call.is_over) {
            entrant->outcome = call.outcome;
            return TRUE;
        }
        Leg leg = entrant->take_turn(entrant, &call.turn);
        heard = say(socket, &leg, sizeof leg);
    }
    return fault(error, FAULT_HOST, "The batch was stopped during a timing");
}

static Leg call_to_turn(Entrant *entrant, const Turn *turn)
{
    int socket = ((const Delegate *)entrant)->socket;
    Leg leg;
    return say(socket, &(Call){.turn = *turn}, sizeof(Call)) && hear(socket, &leg, sizeof leg)
               ? leg
               : (Leg){.state = LEG_FAILED};
}

gboolean referee_admit(Delegate *delegate)
{
    delegate->entrant.take_turn = call_to_turn;
    return hear(delegate->socket, &delegate->entrant.entry, sizeof(Entry));
}

void referee_dismiss(const Delegate *delegate)
{
    say(delegate->socket, &(Call){.is_over = TRUE, .outcome = delegate->entrant.outcome},
        sizeof(Call));
}
