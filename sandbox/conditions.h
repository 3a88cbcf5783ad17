/* What the system-call policy depends on. There is one compiled filter for each combination. */
#pragma once

#include <linux/filter.h>

typedef enum {
    PROCESSES = 1 << 0,
    DIAGNOSING = 1 << 1,
    BUILDING = 1 << 2,
    OWN_UID = 1 << 3,
    SIGNALS_SCOPED = 1 << 4, /* the uid or Landlock keeps signals inside the sandbox */
    TRUNCATION_SCOPED = 1 << 5,
    LISTENING = 1 << 6, /* the supervisor can be asked */
    CONDITION_COMBINATIONS = 1 << 7,
} Condition;

/* Stand-ins in a compiled filter, for values that are known only in the confined process. */
enum { OWN_PID = 0x7fffff01, OWN_GROUP = 0x7fffff02 };

/* Stand-ins for actions, as the data of SECCOMP_RET_TRACE. Each call goes to the supervisor where
 * the kernel can do that and the command needs it: see filter.c. */
typedef enum {
    ASK_PROCESS = 1,
    ASK_SOCKET,
    ASK_SIGNAL,
    ASK_NETWORK,    /* allowed to ranks, and unknown to others */
    ASK_GROUP,      /* answered for ranks, and allowed to others */
    ASK_ATTRIBUTES, /* of files, under the grader's own uid */
    ASK_CHANGE,     /* a path that may be refused */
    ASK_PATH,       /* any other that may name a scratch file */
} Question;

/* Written by policy/policy.c when perfgrade is built. */
extern const struct sock_fprog compiled_filters[CONDITION_COMBINATIONS];
