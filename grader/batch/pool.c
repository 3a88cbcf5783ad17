#include "grader/batch/pool.h"

#include "grader/base/host.h"
#include "grader/base/progress.h"

#include <math.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A target times one submission at a time, and a longer queue there would run into time limits. */
enum { MOST_AT_A_TARGET = 2 };

void pool_show_progress(size_t done, size_t count, GTimer *timer)
{
    double left = done ? g_timer_elapsed(timer, NULL) * (double)(count - done) / (double)done : 0;
    g_autofree char *estimate = left >= 90 ? g_strdup_printf(", about %.0f min left", left / 60)
                                           : g_strdup_printf(", about %.0f s left", ceil(left));
    progress_show_bar((double)done / (double)count, "%zu of %zu submissions%s", done, count,
                      done ? estimate : "");
}

/* Forked, it finds the references built. What it builds itself goes when it ends. */
static _Noreturn void be_worker(const Records *records, const json_t *task, pid_t parent)
{
    g_autoptr(GError) error = NULL;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    g_random_set_seed(g_random_int() ^ (guint32)getpid());
    progress_silence();
    if (!lab_join_machine(records->lab, &error) || !records_measure(records, task, &error))
        g_printerr("\rperfgrade: %s\n", error->message);
    g_hash_table_remove_all(records->lab->starter_variants);
    _exit(0);
}

void pool_run(const Records *records, const json_t *tasks)
{
    size_t count = json_array_size(tasks);
    size_t width = records->request.on ? MOST_AT_A_TARGET : host_cores();
    g_autoptr(GTimer) timer = g_timer_new();
    pid_t parent = getpid();
    for (size_t started = 0, done = 0; done < count;) {
        pool_show_progress(done, count, timer);
        if (started < count && started - done < width) {
            pid_t worker = fork();
            if (worker == 0)
                be_worker(records, json_array_get(tasks, started), parent);
            started++;
            done += worker < 0;
        } else {
            pid_t ended = wait(NULL);
            done += ended != records->lab->jail->janitor;
        }
    }
}

json_t *pool_unfinished(const Records *records, const json_t *tasks)
{
    json_t *left = json_array();
    JSON_EACH (task, tasks) {
        if (!records_are_complete(records, task))
            json_array_append(left, task);
    }
    return left;
}
