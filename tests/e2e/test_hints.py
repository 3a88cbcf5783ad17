"""Hints name the real cause, and their commands work as printed. test_student.py runs those of `check`."""

import re
import shutil
import unittest

from harness import Case, installed, sh, write_files

PROGRAM = "long work(long n) { return n * 2; }\nint main(void) { long sum = 0; for (long i = 0; i < 30000000; i++) sum += work(i); return !sum; }\n"
BUILD = "{plain: {command: {run: cc main.c -o rows, artifact: rows}}}"


class Hints(Case):
    def make(self, checks):
        write_files(self.folder / "lab", {"starter/main.c": PROGRAM, "rubric.yaml": f"{{format: 1, starter: starter, builds: {BUILD}, checks: {checks}}}"})
        self.work = write_files(self.folder / "work", {"main.c": PROGRAM})

    def run_in_work(self, command):
        return sh("sh", "-ec", command, cwd=self.work)

    def grade(self):
        return self.json("grade", "lab", "work")

    def hinted(self, pattern):
        return re.search(pattern, self.grade()["checks"][0]["hint"])[1]

    def test_exporting_gprofs_data(self):
        self.make("[{id: p, points: 1, profile: {file: ['gmon*', analysis.txt], build: plain}}]")
        self.run_in_work("cc -pg main.c -o rows; ./rows; mv gmon.out 'gmon (1).out'")
        self.run_in_work(self.hinted(": (gprof .*)"))
        self.assertEqual(self.grade()["score"], 1)

    def test_exporting_perfs_data(self):
        if not shutil.which("perf"):
            self.skipTest("needs perf")
        self.make("[{id: p, points: 1, profile: {file: ['*.data', perf-report.txt], build: plain}}]")
        self.run_in_work("cc main.c -o rows; perf record -q -N -e cpu-clock:u -o 'my run.data' ./rows")
        self.run_in_work(self.hinted(": (perf .*)"))
        self.assertEqual(self.grade()["score"], 1)

    def test_valgrinds_options(self):
        self.make("[{id: p, points: 1, profile: {file: out, events: [D1mr, Bcm]}}]")
        record = "valgrind -q --tool=callgrind {} --callgrind-out-file=out /bin/true"
        self.run_in_work(record.format(""))
        self.run_in_work(record.format(self.hinted("`(.*)`")))
        self.assertEqual(self.grade()["score"], 1)

    def test_leaving_lfs_with_a_space_in_the_name(self):
        self.make("[{id: w, points: 1, writeup: {file: my notes.md}}]")
        self.run_in_work("git init -q; echo version https://git-lfs > 'my notes.md'; git add .; echo mine > 'my notes.md.new'")
        command = self.hinted("`(.*)`")
        self.run_in_work(f"mv 'my notes.md.new' 'my notes.md'; {command}")
        self.assertEqual(self.run_in_work("git show ':my notes.md'"), "mine\n")

    def test_the_step_after_init_with_a_space_in_the_name(self):
        command = re.search("Next: (.*)", self.perfgrade("init", "--lab", "gprof-gcov", "-o", "my lab").stdout)[1]
        (self.folder / "my lab/rubric.yaml").write_text("{format: 1, starter: starter, solution: solution, checks: [{id: w, points: 1, writeup: {}}]}")
        sh("sh", "-ec", f"PATH={installed()}/bin:$PATH; {command}", cwd=self.folder)

    def test_a_skipped_check_names_the_root_of_its_chain(self):
        self.make("[{id: a, name: First, points: 1, writeup: {}}, {id: b, points: 1, needs: a, writeup: {}}, {id: c, points: 1, needs: b, writeup: {}}]")
        self.assertMatches(self.grade(), {"checks": {"c": {"status": "skipped", "message": '"First" did not pass'}}})


if __name__ == "__main__":
    unittest.main()
