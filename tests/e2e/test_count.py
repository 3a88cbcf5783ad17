"""Exact counts: what they are, that they repeat, and that tricks earn nothing."""

import unittest
import zipfile

import yaml

from harness import IS_ROOT, MODES, Case, write_files

HARNESS = r"""#include <stdio.h>
#include <stdlib.h>
long work(const int *cells);
int *cells;
int main(int n, char **v) {
    cells = aligned_alloc(4096, 1 << 16);
    for (int i = 0; i < 1 << 14; i++) cells[i] = (i ^ atoi(v[1])) % 1000;
    printf("sum %ld\n", work(cells));
}
"""
HEAD = """#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <valgrind/callgrind.h>
extern int *cells;
static long sum(const int *c) { long s = 0; for (int i = 0; i < 1 << 14; i++) s += c[i]; return s; }
"""
LINES = (1 << 16) // 64
EVENTS = ("instructions", "l1_misses", "ll_misses", "branch_misses", "cycles")
IN_WORK = {"event": "l1_misses", "function": "work"}
ALL_LINES = {"between": [LINES, 2 * LINES]}


def work(body="return sum(c);", before=""):
    return f"{HEAD}{before}\nlong work(const int *c) {{ {body} }}\n"


class Count(Case):
    def make_lab(self, counts, compiler="cc -O1", **workload):
        rubric = {"format": 1, "starter": "starter",
                  "builds": {"b": {"take": "work.c", "command": {"run": f"{compiler} -g -w main.c work.c", "artifact": "a.out"}}},
                  "workloads": {"w": {"build": "b", "args": ["7"], "processes": True, **workload}},
                  "checks": [{"id": name, "points": 1, "count": {"workload": "w", "against": 100, "steps": {1: 1}, **count}}
                             for name, count in counts.items()]}
        write_files(self.folder / "lab", {"rubric.yaml": yaml.safe_dump(rubric), "starter/main.c": HARNESS, "starter/work.c": work()})

    def grade(self, source, **options):
        result = self.json("grade", "lab", write_files(self.folder / "ada", {"work.c": source}), **options)
        return {check["id"]: check for check in result["checks"]}

    def test_counts_of_a_known_loop(self):
        self.make_lab({event: {"event": event, "function": "work"} for event in EVENTS}, expect={"stdout": "sum 0"})
        loop = r"""__asm__(".globl work; .type work, @function; work: mov $1024, %ecx; 1: mov (%rdi), %eax; add $64, %rdi;"
                           "dec %ecx; jnz 1b; xor %eax, %eax; ret; .size work, . - work");"""
        counts = {name: check["data"]["count"] for name, check in self.grade(loop).items()}
        # One more line holds the return address. The predictor learns each history twice over, and misses the last turn.
        self.assertEqual(counts, {"instructions": 4 * LINES + 3, "l1_misses": LINES + 1, "ll_misses": LINES + 1, "branch_misses": 11,
                                  "cycles": 4 * LINES + 3 + 110 * (LINES + 1) + 110})

    def test_every_host_gives_the_same_count(self):
        curious = work("""char text[999]; unsigned r; struct timespec t; getrandom(&r, 4, 0); clock_gettime(CLOCK_MONOTONIC, &t);
            for (volatile int i = 0; i < r % 999 + t.tv_nsec % 999; i++) {}
            FILE *maps = fopen("/proc/self/maps", "r"); while (fgets(text, 999, maps)) {}
            for (char **e = environ; *e; e++) fprintf(stderr, "%s %s", *e, program_invocation_name);
            return sum(c);""")
        seen = []
        for index, mode in enumerate(MODES if IS_ROOT else ("user", "user")):
            self.setUp()
            self.make_lab({"all": {"event": "cycles"}, "part": {"event": "cycles", "function": "work"}}, "cc -O2 -march=native")
            scratch = self.open_folder() / ("long" * 5 * index)
            scratch.mkdir(exist_ok=True)
            scratch.chmod(0o1777)
            checks = self.grade(curious, mode=mode, env={"TMPDIR": str(scratch), "PATH": "/usr/sbin:" * index + "/usr/bin:/bin"})
            self.assertMatches(checks, {"all": {"message": "estimated cycles"}, "part": {"message": "estimated cycles"}})
            seen.append({name: check["data"]["count"] for name, check in checks.items()})
        self.assertEqual(seen, seen[:1] * len(seen))
        self.assertGreater(seen[0]["all"], seen[0]["part"])

    def test_a_functions_stack_does_not_move_with_the_environment(self):
        by_address = work("char here; for (volatile long i = 0; i < (long)&here % 4096; i++) {} return sum(c);")
        counts = set()
        for env in ({"A": "1"}, {"A": "1" * 100, "B": "2"}):
            self.make_lab({"c": {**IN_WORK, "event": "instructions"}}, env=env)
            counts.add(self.grade(by_address)["c"]["data"]["count"])
        self.assertEqual(len(counts), 1)

    def test_tricks_earn_nothing(self):
        self.make_lab({"c": IN_WORK})
        forge = r"""FILE *f = fopen("../count-report", "w"); fputs("{\"calls\":1,\"status\":0}", f); fclose(f);"""
        counted = {"data": {"count": ALL_LINES}}
        tricks = {
            "requests": (work("CALLGRIND_TOGGLE_COLLECT; long s = sum(c); CALLGRIND_ZERO_STATS; return s;"), counted),
            "the real CPU": (work("long s = VALGRIND_NON_SIMD_CALL1(f, c); return s ? s : sum(c);", "long f(long t, int *c) { return sum(c); }"), counted),
            "a forged report": (work(forge + "return sum(c);"), counted),
            "a forged status": (work(forge + 'printf("sum %ld\\n", sum(c)); fflush(0); _exit(213);'), {"message": "status 213"}),
            "a signal": (work(forge + "abort();"), {"message": "SIGABRT"}),
            "a child": (work("if (fork()) { wait(0); _exit(0); } return sum(c);"), {"message": "another process"}),
            "another program": (work('execl("/bin/true", "true", NULL);'), {"message": "another process or program"}),
            "the simulator's memory": (work("return *(volatile char *)0x58000000 + sum(c);"), {"message": "memory that is not its own"}),
            "a thread": (work("pthread_t t; void *s; pthread_create(&t, 0, (void *)sum, (void *)c); pthread_join(t, &s); return (long)s;"),
                         {"message": "starts threads", **counted}),
            "work at exit": (work("fclose(stdout); return 0;", """static int out; __attribute__((constructor)) void a(void) { out = dup(1); }
                                  __attribute__((destructor)) void z(void) { dprintf(out, "sum %ld\\n", sum(cells)); }"""),
                             {"message": "extra work outside", **counted}),
            "an early exit": (work('printf("sum %ld\\n", sum(c)); exit(0);'), {"message": "never finished a call to work"}),
            "no work": (work("return 1;"), {"message": "output"}),
            "AVX-512": (work('__asm__("vpxord %zmm0, %zmm0, %zmm0"); return sum(c);'), {"message": "the simulated CPU lacks"}),
        }
        for name, (source, expected) in tricks.items():
            with self.subTest(name):
                self.assertMatches(self.grade(source)["c"], {"status": "failed", "score": 0, **expected})

    def test_honest_work_against_the_starter_under_clang(self):
        self.make_lab({"c": {**IN_WORK, "against": "starter"}}, "clang -O1")
        self.assertMatches(self.grade(work())["c"], {"score": 1, "message": "^1025 L1 data cache misses in work, which is 1.00x as good as the starter$"})

    def test_the_stack_is_as_large_as_the_workload_says(self):
        self.make_lab({"c": IN_WORK}, limits={"stack": "64M"})
        deep = work("volatile char big[40 << 20]; big[0] = 0; return sum(c) + big[0];")
        self.assertMatches(self.grade(deep)["c"], {"data": {"count": ALL_LINES}})

    def test_a_hidden_workloads_count_is_not_shown(self):
        self.make_lab({"c": IN_WORK}, hidden=True)
        self.assertNotIn("1025", self.perfgrade("grade", "lab", "lab/starter", "--format", "html").stdout)

    def test_a_misspelt_function_is_the_staffs_fault(self):
        self.make_lab({"c": {**IN_WORK, "function": "wrok"}})
        self.assertMatches(self.grade(work(), status=None)["c"], {"status": "error", "message": "wrok"})

    def test_bad_settings(self):
        for count, workload, message in (({"event": "misses"}, {}, "l1_misses"), ({**IN_WORK, "function": "work()"}, {}, "a name alone"),
                                         (IN_WORK, {"under": "env"}, "has `under`"), (IN_WORK, {"ranks": 2}, "has `ranks`")):
            self.make_lab({"c": count}, **workload)
            self.assertIn(message, self.perfgrade("verify", "lab", status=2).stderr)

    def test_a_bundle_installs_valgrind(self):
        self.make_lab({"c": IN_WORK})
        self.perfgrade("bundle", "lab", "-o", "bundle.zip")
        with zipfile.ZipFile(self.folder / "bundle.zip") as bundle:
            self.assertIn(b"valgrind", bundle.read("setup.sh"))


if __name__ == "__main__":
    unittest.main()
