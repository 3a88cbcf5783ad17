#include "sandbox/meter.h"

static void charge(const Meter *meter)
{
    SandboxReport *report = meter->report;
    report->own_seconds =
        meter->charges_cpu ? report->cpu_seconds + report->blocked_seconds : report->wall_seconds;
}

Meter meter_new(const Settings *settings, SandboxReport *report)
{
    bool cpu_time_is_whole = !settings->processes || settings->policy == POLICY_STAFF;
    return (Meter){.charges_cpu = cpu_time_is_whole && CPU_COUNT(&settings->cpus) == 1,
                   .report = report};
}

/* An interval counts as blocked if either end of it was, but for the CPU time used within it. */
void meter_sample(Meter *meter, const Census *census)
{
    SandboxReport *report = meter->report;
    double now = proc_clock_seconds(CLOCK_MONOTONIC);
    double elapsed = now - meter->sampled_at;
    double computed =
        larger(0, census->cpu_seconds - meter->setup_cpu_seconds - report->cpu_seconds);
    bool idle = census->runnable == 0;
    report->wall_seconds += elapsed;
    report->cpu_seconds += computed;
    if (idle || meter->was_idle)
        report->blocked_seconds += larger(0, elapsed - computed);
    if (census->runnable > 1)
        report->parallel_seconds += elapsed;
    if (census->resident_bytes > report->peak_bytes)
        report->peak_bytes = census->resident_bytes;
    meter->was_idle = idle;
    meter->sampled_at = now;
    charge(meter);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

void meter_finish(Meter *meter, const struct rusage *usage, Schedule main_thread)
{
    SandboxReport *report = meter->report;
    double cpu = seconds_of(usage->ru_utime) + seconds_of(usage->ru_stime);
    report->cpu_seconds = larger(0, cpu - meter->setup_cpu_seconds);
    if ((uint64_t)usage->ru_maxrss * 1024 > report->peak_bytes)
        report->peak_bytes = (uint64_t)usage->ru_maxrss * 1024;

    /* Sampling overstates blocking, and so does the wall time that is left unexplained: take the
     * smaller. Time that the main thread queued behind its own threads explains nothing. */
    double other_threads = larger(0, cpu - main_thread.running_seconds);
    double behind_neighbours = larger(0, main_thread.queued_seconds - other_threads);
    double unexplained = larger(0, report->wall_seconds - report->cpu_seconds - behind_neighbours);
    report->blocked_seconds = smaller(report->blocked_seconds, unexplained);
    charge(meter);
}
