"""init and verify, and the ready labs."""

import unittest

from harness import SOURCE, Case, write_files

SLOW = '#include <stdio.h>\nint main(void) { for (volatile long i = 0; i < 40000000; i++) {} puts("sum 12"); }\n'
RUBRIC = """format: 1
starter: starter
solution: solution
builds: {plain: {command: {run: cc main.c, artifact: a.out}}}
workloads: {only: {build: plain, compare: {keep: ^sum}}}
checks:
  - {id: right, points: 1, output: {workload: only}}
  - {id: speed, points: 1, speed: {workload: only, curve: {1.5: 0, 2: 1}, budget: 2}}
"""
PROJECTS = {
    "cargo": {"Cargo.toml": '[package]\nname = "walker"\nversion = "0.1.0"\n', "src/main.rs": 'fn main() { println!("sum 12"); }'},
    "cmake": {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(p C)\nadd_library(a main.c)\nadd_executable(walker main.c)\n", "main.c": SLOW},
    "make": {"Makefile": "out/walker: main.c\n\tmkdir -p out && cc main.c -o $@\n", "main.c": SLOW},
}


class Authoring(Case):
    def verify(self, status, rubric=RUBRIC, solution=SLOW.replace("40000000", "2000000")):
        write_files(self.folder / "lab", {"rubric.yaml": rubric, "starter/main.c": SLOW, "solution/main.c": solution})
        return self.perfgrade("verify", "lab", status=status).stdout

    def test_a_sound_rubric(self):
        self.assertRegex(self.verify(0), r"(?s)earns full marks.*1 of 2, from: right.*suggests curve: \{1.2: 0, \d")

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

    def test_init_writes_a_rubric_that_verifies(self):
        for system, files in PROJECTS.items():
            write_files(self.folder / system, files)
            self.perfgrade("init", system)
            lab = self.folder / f"{system}-lab"
            self.assertRegex((lab / "rubric.yaml").read_text(), system + r": \{.*walker")
            self.assertEqual((lab / "secret").stat().st_mode & 0o77, 0)
            self.assertRegex(self.perfgrade("verify", lab).stdout, r"from: correct\b")
            self.assertIn("exists already", self.perfgrade("init", system, status=2).stderr)

    def test_init_beside_a_starter_and_a_solution(self):
        for tree in ("starter", "solution"):
            write_files(self.folder / "lab" / tree, PROJECTS["make"])
        self.perfgrade("init", cwd=self.folder / "lab")
        self.assertIn("\nsolution: solution", (self.folder / "lab/rubric.yaml").read_text())

    def test_init_says_what_it_lacks(self):
        self.assertIn("no Cargo.toml", self.perfgrade("init", write_files(self.folder / "p", {"a.txt": ""}), status=2).stderr)
        self.assertIn("rust-samply", self.perfgrade("init", "--lab", "rust", status=2).stderr)


def ready_lab_test(name):
    def test(self):
        self.assertIn("solution is public", self.perfgrade("init", "--lab", name, "-o", "lab").stdout)
        # A parallel speedup needs two idle cores, which a shared machine now and then lacks.
        for _ in range(3):
            done = self.perfgrade("verify", "lab", status=None)
            if done.returncode == 0:
                return
        self.fail(done.stdout + done.stderr)

    return test


for ready in (SOURCE / "rubrics").iterdir():
    setattr(Authoring, f"test_ready_lab_{ready.name.replace('-', '_')}", ready_lab_test(ready.name))

if __name__ == "__main__":
    unittest.main()
