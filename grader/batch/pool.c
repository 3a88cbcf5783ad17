#include "grader/batch/pool.h"

#include "grader/base/host.h"
#include "grader/base/progress.h"
#include "grader/measure/prepare.h"
#include "grader/timing/scheduler.h"

#include <math.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A target times one submission at a time, and a longer queue would run into time limits. */
    MOST_AT_A_TARGET = 2,
    /* Enough to fill rounds. More hardly save time, and an interruption wastes their builds. */
    MOST_WAITING = 12,
};

typedef struct {
    const Records *records;
    const GPtrArray *tasks;
    size_t width; /* how many may work at once */
    size_t started;
    size_t done;
    guint64 disk_to_keep_free;
    gboolean is_filling;
    GPtrArray *working;
    GPtrArray *waiting; /* for a round, the earliest first */
    GPtrArray *timed;   /* for a core to go on with */
} Pool;

void pool_show_progress(size_t done, size_t count, GTimer *timer)
{
    double left = done ? g_timer_elapsed(timer, NULL) * (double)(count - done) / (double)done : 0;
    g_autofree char *estimate = left >= 90 ? g_strdup_printf(", about %.0f min left", left / 60)
                                           : g_strdup_printf(", about %.0f s left", ceil(left));
    progress_show_bar((double)done / (double)count, "%zu of %zu submissions%s", done, count,
                      done ? estimate : "");
}

/* Forked, it finds the references built. What it builds itself goes when it ends. */
static _Noreturn void be_worker(const Records *records, const Task *task, pid_t parent,
                                int scheduler)
{
    g_autoptr(GError) error = NULL;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    g_random_set_seed(g_random_int() ^ (guint32)getpid());
    progress_silence();
    records->lab->scheduler.socket = scheduler;
    if (!scheduler_join(&records->lab->scheduler, &error) ||
        !records_measure(records, task, &error))
        g_printerr("\rperfgrade: %s\n", error->message);
    g_hash_table_remove_all(records->lab->starter_variants);
    _exit(0);
}

/* A task that cannot start has no evidence, and so is reported as an error. */
static void start_worker(Pool *pool)
{
    const Task *task = pool->tasks->pdata[pool->started++];
    pid_t parent = getpid();
    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (pid == 0)
        be_worker(pool->records, task, parent, ends[1]);
    close(ends[1]);
    if (pid > 0) {
        g_ptr_array_add(pool->working,
                        g_memdup2(&(Worker){.socket = ends[0], .pid = pid}, sizeof(Worker)));
    } else {
        close(ends[0]);
        pool->done++;
    }
}

/* New tasks start in waves, so that their builds have every core. Those that wait keep their builds
 * on disk. */
static gboolean has_room_for_task(Pool *pool)
{
    size_t alive = pool->started - pool->done;
    size_t may_wait =
        host_free_disk(pool->records->lab->jail->root) > pool->disk_to_keep_free ? MOST_WAITING : 0;
    pool->is_filling = alive < may_wait + pool->width && (pool->is_filling || alive <= may_wait);
    return pool->is_filling && pool->started < pool->tasks->len;
}

/* Until one of those at work asks for a pair, or ends. */
static void wait_for_workers(Pool *pool)
{
    g_autofree struct pollfd *sockets = g_new(struct pollfd, pool->working->len);
    for (guint i = 0; i < pool->working->len; i++)
        sockets[i] = (struct pollfd){((Worker *)pool->working->pdata[i])->socket, POLLIN, 0};
    poll(sockets, pool->working->len, -1);
    for (guint i = pool->working->len; i-- > 0;) {
        if (!sockets[i].revents)
            continue;
        g_autofree Worker *worker = g_ptr_array_steal_index(pool->working, i);
        if (scheduler_accept(worker)) {
            g_ptr_array_add(pool->waiting, g_steal_pointer(&worker));
        } else {
            close(worker->socket);
            waitpid(worker->pid, NULL, 0);
            pool->done++;
        }
    }
}

static void run_round(Pool *pool)
{
    PendingPair **pairs = (PendingPair **)pool->waiting->pdata;
    size_t count = round_choose(pairs, pool->waiting->len, host_free_memory());
    scheduler_lock(&pool->records->lab->scheduler, MACHINE_ALONE);
    round_run(pairs, count);
    scheduler_lock(&pool->records->lab->scheduler, MACHINE_UNUSED);
    while (count-- > 0)
        g_ptr_array_add(pool->timed, g_ptr_array_steal_index(pool->waiting, 0));
}

static void take_step(Pool *pool)
{
    gboolean has_core = pool->working->len < pool->width;
    if (has_core && pool->timed->len > 0) {
        Worker *worker = g_ptr_array_steal_index(pool->timed, 0);
        scheduler_release(worker);
        g_ptr_array_add(pool->working, worker);
    } else if (has_core && has_room_for_task(pool)) {
        start_worker(pool);
    } else if (pool->working->len > 0) {
        wait_for_workers(pool);
    } else {
        run_round(pool);
    }
}

/* Whatever fails here fails again in the checks that need it, which then say so. */
void pool_prepare(const Records *records, const Task *task)
{
    lab_set_salt(records->lab, task->salt);
    prepare_lab(records->lab, NULL);
}

static void run_together(const Records *records, const GPtrArray *tasks)
{
    scheduler_lock(&records->lab->scheduler, MACHINE_SHARED);
    pool_prepare(records, tasks->pdata[0]);
    scheduler_lock(&records->lab->scheduler, MACHINE_UNUSED);
    g_autoptr(GPtrArray) working = g_ptr_array_new();
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GPtrArray) timed = g_ptr_array_new();
    Pool pool = {.records = records,
                 .tasks = tasks,
                 .width = records->lab->options.on ? MOST_AT_A_TARGET : host_cores(),
                 .disk_to_keep_free = host_free_disk(records->lab->jail->root) / 2,
                 .working = working,
                 .waiting = waiting,
                 .timed = timed};
    g_autoptr(GTimer) timer = g_timer_new();
    while (pool.done < tasks->len) {
        pool_show_progress(pool.done, tasks->len, timer);
        take_step(&pool);
    }
}

/* Only those with the same seeds can share the reference's runs. */
gboolean pool_run(const Records *records, const GPtrArray *tasks, GError **error)
{
    if (tasks->len > 0 && !scheduler_join(&records->lab->scheduler, error))
        return FALSE;
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint first = 0; first < tasks->len; first++) {
        char *salt = ((const Task *)tasks->pdata[first])->salt;
        if (!g_hash_table_add(done, salt))
            continue;
        g_autoptr(GPtrArray) alike = g_ptr_array_new();
        for (guint i = first; i < tasks->len; i++) {
            if (strcmp(((const Task *)tasks->pdata[i])->salt, salt) == 0)
                g_ptr_array_add(alike, tasks->pdata[i]);
        }
        run_together(records, alike);
    }
    return TRUE;
}
