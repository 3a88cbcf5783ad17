"""scripts/bench region [TRIALS]: a call of 1 ms inside 1 s of set-up, against one with twice the work."""

import json
import statistics
import sys

from common import PERFGRADE, PRIVATE, SOURCE, header, row, timed
from harness import write_files

HARNESS = """#include <perfgrade.h>
#include <time.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(int argc, char **argv) {
    const uint64_t *in = perfgrade_input("in.bin", NULL);
    uint64_t *out = perfgrade_output("out.bin", 8);
    for (double end = now() + atof(argv[1]); now() < end;) continue;
    do {
        perfgrade_start();
        double start = now();
        uint64_t x = *in;
        for (long i = 0; i < STEPS; i++) { x = x * x + 12345; __asm__ volatile("" : "+r"(x)); }
        *out = *in;
        double seconds = now() - start;
        perfgrade_stop();
        printf("%g\\n", seconds);
    } while (perfgrade_again());
}"""
RUBRIC = """format: 1
starter: starter
builds: {it: {command: {run: cc -O2 main.c -o main, artifact: main}}}
workloads:
  it: {build: it, timed: region, calls: CALLS, args: ["1"], compare: {from: out.bin, type: u64},
       generate: [sh, -c, "echo {seed} | md5sum > in.bin"]}
checks: [{id: it, points: 1, speed: {workload: it, curve: {1: 0, 4: 1}}}]
"""

trials = int(sys.argv[1]) if len(sys.argv) > 1 else 5
write_files(PRIVATE, {"main.c": HARNESS, "in.bin": "12345678"})
timed(["cc", "-O2", "-DSTEPS=1000000", f"-I{SOURCE}/grader/assets", "main.c", "-o", "main"], cwd=PRIVATE)
steps = round(1000 / min(float(timed(["./main", "0"], cwd=PRIVATE)[1]) for _ in range(20)))
header("Calls in a run", "Error of the speedup: median", "Worst", "Pairs", "Calls timed on each side", "Seconds a grading")
for calls in (1, 50):
    write_files(PRIVATE, {"lab/rubric.yaml": RUBRIC.replace("CALLS", str(calls)),
                          "lab/starter/main.c": HARNESS.replace("STEPS", str(2 * steps)),
                          "work/main.c": HARNESS.replace("STEPS", str(steps))})
    gradings = [timed([PERFGRADE, "grade", "lab", "work", "--format", "json"], cwd=PRIVATE) for _ in range(trials)]
    data = [json.loads(output)["checks"][0]["data"] for _, output in gradings]
    errors = [abs(one["speedup"] / 2 - 1) for one in data]
    pairs = statistics.median_low(one["pairs"] for one in data)
    row(calls, f"{statistics.median(errors):.1%}", f"{max(errors):.1%}", pairs, pairs * calls,
        f"{statistics.median(seconds for seconds, _ in gradings):.0f}")
