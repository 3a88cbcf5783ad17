/* A system call that the filter has stopped, and that waits for the supervisor's answer. */
#pragma once

#include <limits.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>

enum { NO_ARGUMENT = -1, MOST_PATHS = 2 };

typedef enum { CALL_PLAIN, CALL_OPEN, CALL_MAKE, CALL_EXECUTE, CALL_MODE, CALL_TIMES } CallKind;

/* Which arguments hold what. Flags, modes and times follow the first path. */
typedef struct {
    int number;
    CallKind kind;
    int paths[MOST_PATHS];
    bool has_folders;   /* each path follows the descriptor that it starts from */
    int result;         /* the buffer that the call fills */
    size_t result_size; /* 0 if the next argument gives it */
} CallShape;

typedef struct {
    int listener;
    struct seccomp_notif stopped;
    const CallShape *shape; /* NULL for a call that names no file */
    int memory;             /* the caller's, or -1 */
    char paths[MOST_PATHS][PATH_MAX];
} Call;

/* Takes the next call, with the paths that it names. If this succeeds, clear the call. */
bool call_receive(Call *call, int listener);
void call_clear(Call *call);

/* What path number `index` starts from, as an O_PATH descriptor, or -1. */
int call_open_start(const Call *call, int index);

/* `result` is the call's value, or a negated errno. */
void call_answer(const Call *call, long result);
void call_answer_with_descriptor(const Call *call, int fd, bool closes_on_exec);

/* The kernel then carries it out, with all of its usual checks. */
void call_let_through(const Call *call);
