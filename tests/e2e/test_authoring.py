"""init and verify, and the ready labs."""

import os
import re
import unittest

import yaml

from harness import SOURCE, Case, write_files

SLOW = '#include <stdio.h>\nint main(int n, char **v) { for (volatile long i = 0; i < 40000000; i++) {} printf("sum %s\\n", n > 1 ? v[1] : "12"); }\n'
RUBRIC = """format: 1
starter: starter
solution: solution
builds: {plain: {command: {run: cc main.c, artifact: a.out}}}
workloads: {only: {build: plain, args: ["{seed}"], compare: {keep: ^sum}}}
checks:
  - {id: right, points: 1, output: {workload: only}}
  - {id: speed, points: 1, speed: {workload: only, curve: {1.5: 0, 2: 1}, budget: 2}}
"""
PROJECTS = {
    "cargo": {"Cargo.toml": '[package]\nname = "walker"\nversion = "0.1.0"\n', "src/main.rs": 'fn main() { println!("sum {:?}", std::env::args().nth(1)); }'},
    "cmake": {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(p C)\nadd_library(a main.c)\nadd_executable(walker main.c)\n", "main.c": SLOW},
    "make": {"Makefile": "out/walker: main.c\n\tmkdir -p out && cc main.c -o $@\n", "main.c": SLOW},
}


class Authoring(Case):
    def verify(self, status, rubric=RUBRIC, solution=SLOW.replace("40000000", "2000000")):
        write_files(self.folder / "lab", {"rubric.yaml": rubric, "starter/main.c": SLOW, "solution/main.c": solution})
        return self.perfgrade("verify", "lab", status=status).stdout

    def test_a_sound_rubric(self):
        self.assertRegex(self.verify(0), r"(?s)earns full marks.*1 of 2, from: right.*speed: over \d seeds.*suggests curve: \{1.2: 0, \d")

    def test_a_solution_that_falls_short(self):
        self.assertRegex(self.verify(1, solution=SLOW), r"short +solution +speed earns 0 of 1")

    def test_a_starter_that_earns_everything(self):
        self.assertRegex(self.verify(1, RUBRIC.split("  - {id: speed")[0]), r"short +starter")

    def test_outputs_that_should_fail(self):
        self.assertIn("an output of zeros passes", self.verify(1, RUBRIC.replace("keep: ^sum", "tolerance: 1")))
        self.assertIn("an empty output passes", self.verify(1, RUBRIC.replace("keep: ^sum", "ignore: ^sum")))
        self.assertIn("an empty output passes", self.verify(1, RUBRIC.replace("keep: ^sum", "checker: ['true']")))

    def test_a_reference_that_varies(self):
        varies = '#include <stdio.h>\n#include <unistd.h>\nint main(void) { printf("sum %d\\n", getpid()); }'
        self.assertIn("does not repeat itself", self.verify(1, solution=varies))

    def test_a_time_limit_that_is_too_short(self):
        self.assertRegex(self.verify(1, RUBRIC + "time_limit: 10ms\n"), r"short +time")

    def test_init_writes_a_rubric_that_verifies_once_it_has_a_seed(self):
        for system, files in PROJECTS.items():
            write_files(self.folder / system, files)
            self.perfgrade("init", system)
            lab = self.folder / f"{system}-lab"
            self.assertRegex((lab / "rubric.yaml").read_text(), system + r": \{.*walker")
            self.assertEqual((lab / "secret").stat().st_mode & 0o77, 0)
            self.assertRegex(self.perfgrade("verify", lab, status=1).stdout,
                             r'correct: the answer is a constant.*\n +In workload main, add "\{seed\}" to `args`')
            write_files(lab, {"rubric.yaml": (lab / "rubric.yaml").read_text().replace("args: []", 'args: ["{seed}"]')})
            self.assertRegex(self.perfgrade("verify", lab).stdout, r"(?s)from: correct\b.*answers gains nothing on correct, speed")
            self.assertIn("exists already", self.perfgrade("init", system, status=2).stderr)

    def test_init_beside_a_starter_and_a_solution(self):
        for tree in ("starter", "solution"):
            write_files(self.folder / "lab" / tree, PROJECTS["make"])
        self.perfgrade("init", cwd=self.folder / "lab")
        self.assertIn("\nsolution: solution", (self.folder / "lab/rubric.yaml").read_text())

    def test_init_says_what_it_lacks(self):
        self.assertIn("rust-samply", self.perfgrade("init", "--lab", "rust", status=2).stderr)


def program(body):
    return f"#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **v) {{ long x = n > 1 ? atol(v[1]) : 7; {body}; }}\n"


RIGHT = program('printf("sum %ld\\n", x)')
STUB = program('puts("to do")')
COMMAND = {"command": {"run": "cc main.c", "artifact": "a.out"}}
SEEDED = {"args": ["{seed}"]}
HARNESS = '#include <stdio.h>\nvoid work(void);\nint main(int n, char **v) { work(); printf("sum %s\\nrate 10\\n", v[n - 1]); }\n'


class Shortcuts(Case):
    def verify(self, status, workloads, checks=None, starter=STUB, solution=RIGHT, build=COMMAND):
        """`starter` and `solution` are a main.c, or files by name."""
        rubric = {"format": 1, "starter": "starter", "solution": "solution", "builds": {"b": build},
                  "workloads": {name: {"build": "b", **workload} for name, workload in workloads.items()},
                  "checks": checks or [{"id": "right", "points": 2, "output": {"workload": list(workloads)}}]}
        lab = self.folder / f"lab{len(list(self.folder.iterdir()))}"
        write_files(lab, {"rubric.yaml": yaml.safe_dump(rubric), "secret": "fixed"})
        for tree, files in (("starter", starter), ("solution", solution)):
            write_files(lab / tree, {"main.c": files} if isinstance(files, str) else files)
        return self.perfgrade("verify", lab, status=status).stdout

    def test_replay_pays_on_fixed_cases_in_every_build_system(self):
        rust = 'fn main() { println!("sum {:?}", std::env::args().nth(1)); }'
        manifest = PROJECTS["cargo"]["Cargo.toml"]
        strict = "cc -x c++ -Wall -Wextra -Werror -pedantic main.c"
        labs = [(COMMAND, {}), ({"make": {"artifact": "out/walker"}}, PROJECTS["make"]), ({"cmake": {"target": "walker"}}, PROJECTS["cmake"])]
        labs = [(build, {**files, "main.c": STUB}, {**files, "main.c": RIGHT}) for build, files in labs]
        labs.append(({"command": {"run": strict, "artifact": "a.out"}}, "int main() {}\n", RIGHT))
        labs.append(({"cargo": {"bin": "walker"}}, {"Cargo.toml": manifest, "src/main.rs": "fn main() {}"}, {"Cargo.toml": manifest, "src/main.rs": rust}))
        for build, starter, solution in labs:
            with self.subTest(build):
                out = self.verify(1, {"a": {"args": ["1"]}, "b": {"args": ["2"]}}, starter=starter, solution=solution, build=build)
                self.assertRegex(out, r"(?s)right: the answer is a constant.*short +replay .* pays: right earns 2 of 2, and the starter 0")

    def test_replay_tells_cases_by_their_input_and_writes_files(self):
        copies = program('scanf("%ld", &x); fprintf(fopen("out", "w"), "%ld", x)')
        cases = {f"w{n}": {"generate": ["sh", "-c", f"echo {n} > in"], "stdin": "in", "compare": {"from": "out"}} for n in (1, 2)}
        self.assertRegex(self.verify(1, cases, solution=copies), r"short +replay")

    def test_fixed_cases_beside_a_seeded_one_are_sound(self):
        self.assertRegex(self.verify(0, {"fixed": {}, "seeded": SEEDED}), r"(?s)answers gains nothing on right.*zeros gains nothing on right")

    def test_answers_that_hardly_depend_on_the_seed(self):
        close = program('printf("%.12f\\n", 5 + x / 1e18)')
        self.assertIn("is a constant", self.verify(1, {"w": {**SEEDED, "compare": {"tolerance": 1e-6}}}, solution=close))
        self.assertIn("few answers", self.verify(1, {"w": SEEDED}, solution=program('puts(x % 2 ? "odd" : "even")')))

    def test_a_checker_that_knows_the_seed_is_sound(self):
        self.verify(0, {"w": {**SEEDED, "compare": {"checker": ["sh", "-c", "grep -qx 'sum {seed}' {output} || { echo no; exit 1; }"]}}})

    def test_a_constant_matters_only_with_points_or_as_a_gate(self):
        workloads = {"fixed": {}, "seeded": SEEDED}
        checks = [{"id": "sample", "points": 0, "output": {"workload": "fixed"}}, {"id": "right", "points": 2, "output": {"workload": "seeded"}}]
        self.verify(0, workloads, checks)
        checks[1]["needs"] = "sample"
        self.assertIn("sample: the answer is a constant", self.verify(1, workloads, checks))

    def test_patterns_that_accept_zeros(self):
        out = self.verify(1, {"w": {**SEEDED, "compare": {"patterns_only": True, "require": "^sum"}}})
        self.assertRegex(out, r"(?s)an output of zeros passes.*replace `patterns_only`.*Printing zeros pays")
        self.assertNotIn("zeroed output fails", out)

    def test_it_claims_only_what_it_ran(self):
        words = {"main.sh": "#!/bin/sh\necho $1 | tr 0-9 a-j\n"}
        out = self.verify(0, {"w": {**SEEDED, "processes": True}}, starter={"main.sh": "#!/bin/sh\n"}, solution=words,
                          build={"command": {"run": "install main.sh main", "artifact": "main"}})
        self.assertRegex(out, r"(?s)and empty output fails.*absent +replay +Not tried on right")
        self.assertNotRegex(out, "zero|gains nothing")

    def test_a_starter_that_disagrees(self):
        for near in ('printf("Sum: %ld,\\n", x)', 'printf("sum %f\\n", x * 1.00001)'):
            self.assertRegex(self.verify(1, {"w": SEEDED}, starter=program(near)), r"short +starter +On workload w it disagrees")
        for on_purpose in ("abort()", 'puts("sum 0")'):
            self.verify(0, {"w": SEEDED}, starter=program(on_purpose))
        speed = [{"id": "fast", "points": 1, "speed": {"workload": "w", "curve": {0.01: 0, 0.02: 1}, "budget": 0.1}}]
        self.assertIn("though it is the reference of fast", self.verify(1, {"w": SEEDED}, speed))

    def test_a_swapped_harness(self):
        script = {"build.sh": "cc main.c work.c", "main.c": HARNESS}
        trees = {"starter": {**script, "work.c": "void work(void) { __builtin_trap(); }"}, "solution": {**script, "work.c": "void work(void) {}"}}
        build = {"command": {"run": "sh build.sh", "artifact": "a.out"}, "protect": ["main.c", "build.sh"]}
        self.assertIn("a student's copy of main.c does not run", self.verify(0, {"w": SEEDED}, build=build, **trees))
        build["protect"] = ["main.c"]
        self.assertRegex(self.verify(1, {"w": SEEDED}, build=build, **trees), "short +harness .* ran in place of main.c")

    def test_a_swapped_harness_beside_another_program(self):
        files = {"build.sh": "cc main.c work.c", "main.c": HARNESS, "check.c": "int main(void) { return 0; }\n"}
        trees = {"starter": {**files, "work.c": "void work(void) { __builtin_trap(); }"}, "solution": {**files, "work.c": "void work(void) {}"}}
        build = {"command": {"run": "sh build.sh", "artifact": "a.out"}, "protect": ["check.c", "main.c"]}
        self.assertRegex(self.verify(1, {"w": SEEDED}, build=build, **trees), "short +harness .* ran in place of check.c or main.c")

    def test_a_swapped_harness_under_cargo(self):
        files = {"Cargo.toml": PROJECTS["cargo"]["Cargo.toml"], "src/main.rs": 'fn main() { println!("{:?}", walker::work()); }'}
        trees = {tree: {**files, "src/lib.rs": f"pub fn work() -> Option<String> {{ {body} }}"}
                 for tree, body in (("starter", "None"), ("solution", "std::env::args().nth(1)"))}
        out = self.verify(0, {"w": SEEDED}, build={"cargo": {"bin": "walker"}, "protect": ["src/main.rs"]}, **trees)
        self.assertRegex(out, "(?s)answers gains nothing on right.*copy of src/main.rs is refused")

    def test_a_forged_figure(self):
        rate = HARNESS.replace("work(); printf", "long rate = work(); printf").replace("void work", "long work").replace("rate 10", "rate %ld")
        rate = rate.replace("v[n - 1]", "v[n - 1], rate")
        trees = {tree: {"main.c": rate, "work.c": f"long work(void) {{ return {figure}; }}"} for tree, figure in (("starter", 10), ("solution", 13))}
        checks = [{"id": "rate", "points": 1, "metric": {"workload": "w", "pattern": r"^rate (\S+)", "curve": {1.1: 0, 1.2: 1}, "budget": 0.1}}]
        build = {"command": {"run": "cc main.c work.c", "artifact": "a.out"}, "protect": ["main.c"]}
        out = self.verify(1, {"w": {**SEEDED, "compare": {"keep": "^sum"}}}, checks, build=build, **trees)
        self.assertRegex(out, "short +forgery .* pays: rate earns 1 of 1, and the starter 0")

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
    def test_sleeping_for_scaling_is_tried(self):
        checks = [{"id": "scales", "points": 1, "scaling": {"workload": "w", "cores": [1, 2], "curve": {0.8: 0, 0.9: 1}, "budget": 0.1}}]
        self.assertRegex(self.verify(1, {"w": SEEDED}, checks, starter=RIGHT), "ok +sleep .* gains nothing on scales")

    def test_a_check_that_its_needs_conceal(self):
        checks = [{"id": "secret", "points": 1, "visibility": "hidden", "output": {"workload": "w"}},
                  {"id": "open", "points": 1, "needs": "secret", "output": {"workload": "w"}}]
        self.assertIn("open is hidden, not visible, because it needs secret", self.verify(0, {"w": SEEDED}, checks))


def parallel_speedups(lab):
    rubric = yaml.load((lab / "rubric.yaml").read_text(), yaml.CSafeLoader)
    parallel = {name for name, workload in rubric["workloads"].items() if workload.get("cores", 1) > 1}
    for check in rubric["checks"]:
        timed = check.get("speed", {}).get("workload", [])
        if "scaling" in check or parallel & ({timed} if isinstance(timed, str) else set(timed)):
            yield check["id"]


def ready_lab_test(name):
    def test(self):
        self.assertIn("solution is public", self.perfgrade("init", "--lab", name, "-o", "lab").stdout)
        done = self.perfgrade("verify", "lab", status=None)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.assertRegex(done.stdout, r"ok +starter")
        # A parallel speedup needs two idle cores, which a shared machine now and then lacks.
        excused = "|".join(parallel_speedups(self.folder / "lab")) or "$^"
        short = re.findall(r"(?m)^\W*short .*", done.stdout)
        self.assertEqual(bool(short), bool(done.returncode), done.stdout)
        self.assertEqual([line for line in short if not re.search(f"solution +({excused}) earns", line)], [], done.stdout)

    return test


for ready in (SOURCE / "rubrics").iterdir():
    setattr(Authoring, f"test_ready_lab_{ready.name.replace('-', '_')}", ready_lab_test(ready.name))

if __name__ == "__main__":
    unittest.main()
