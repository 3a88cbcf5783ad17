"""The command line: formats, exit codes, and whose fault a failure is."""

import json
import os
import pty
import unittest

from harness import Case, sh, write_files

RUBRIC = """format: 1
starter: starter
builds:
  plain: {command: {run: [%s, main.c, -o, main], artifact: main}}
workloads:
  only: {build: plain}
checks:
  - {id: right, points: 2, output: {workload: only}}
  - {id: again, points: 1, needs: right, visibility: after_published, output: {workload: only}}
  - {id: writeup, points: 1, writeup: {}}
"""
PROGRAM = '#include <stdio.h>\nint main(void) { puts("%s"); }\n'


class CommandLine(Case):
    def make(self, compiler="cc", prints="Vec<T>"):
        write_files(self.folder, {
            "lab/rubric.yaml": RUBRIC % compiler,
            "lab/starter/main.c": PROGRAM % "Vec<T>",
            "work/main.c": PROGRAM % prints,
            "work/WRITEUP.md": "Done.",
        })

    def test_every_archive_earns_the_folders_score(self):
        self.make()
        sh("tar", "czf", "a.tar.gz", "work", cwd=self.folder)
        sh("tar", "cf", "b.tar", "-C", "work", ".", cwd=self.folder)
        sh("python3", "-m", "zipfile", "-c", "c.zip", "work", cwd=self.folder)
        for submission in ("work", "a.tar.gz", "b.tar", "c.zip"):
            self.assertEqual(self.json("grade", "lab", submission)["score"], 4)

    def test_text_is_plain_off_a_terminal(self):
        self.make(prints="\\033[2Jx\\xff")
        done = self.perfgrade("grade", "lab/rubric.yaml", "work")
        self.assertIn("Score: 1 / 4", done.stdout)
        self.assertNotIn("\033", done.stdout)
        self.assertEqual(done.stderr, "")

    def on_terminal(self, env):
        leader, follower = pty.openpty()
        self.perfgrade("grade", "lab", "work", stdout=follower, stderr=follower, env={"TERM": "xterm", **env})
        shown = os.read(leader, 1 << 16).decode()
        os.close(leader), os.close(follower)
        return shown

    def test_a_terminal_gets_progress_and_colour(self):
        self.make()
        self.assertRegex(self.on_terminal({"NO_COLOR": ""}), r"(?s)Building the submission.*\033\[32m")
        self.assertNotRegex(self.on_terminal({"NO_COLOR": "1"}), r"\033\[[0-9;]*m")

    def test_gradescope_format(self):
        self.make(prints="other")
        self.perfgrade("grade", "lab", "work", "--format", "gradescope", "-o", "results.json")
        self.assertMatches(json.loads((self.folder / "results.json").read_text()), {
            "score": 1,
            "output_format": "text",
            "tests": {0: {"score": 0, "max_score": 2, "status": "failed", "output": "expected: Vec<T>", "output_format": "text"},
                      1: {"visibility": "after_published"},
                      2: {"status": "passed"}},
        })

    def test_a_missing_compiler_is_the_hosts_fault(self):
        self.make(compiler="gcc-99")
        self.assertMatches(self.json("grade", "lab", "work", status=3), {
            "status": "error", "provisional": True, "score": 1,
            "checks": {"right": {"status": "error", "hint": "apt-get install gcc-99"}, "again": {"status": "error"}},
        })

    def test_missing_rust_is_the_hosts_fault(self):
        lab = self.copy("rubrics/rust-samply", "lab")
        result = self.json("grade", lab, lab / "solution", status=3, env={"PATH": str(self.folder), "HOME": str(self.folder)})
        self.assertMatches(result, {"checks": {"correct": {"status": "error", "hint": "apt-get install cargo"},
                                               "writeup": {"status": "passed"}}})

    def test_a_broken_reference_is_an_error_that_quotes_no_solution(self):
        self.make()
        write_files(self.folder, {"lab/rubric.yaml": RUBRIC % "cc" + "solution: answer\n", "lab/answer/main.c": "the secret trick"})
        result = self.json("grade", "lab", "work", status=3)
        self.assertMatches(result, {"checks": {"right": {"status": "error", "message": "solution does not work"}}})
        self.assertMatches(result, {"never": "secret trick"})

    def test_a_bad_rubric_gets_its_file_line_and_key(self):
        self.make()
        write_files(self.folder, {"lab/rubric.yaml": (RUBRIC % "cc").replace("points: 1, writeup", "ponits: 1, writeup")})
        self.assertRegex(self.perfgrade("grade", "lab", "work", status=2).stderr,
                         r"lab/rubric.yaml:10: checks\[3\].ponits: .*did you mean `points`")

    def test_what_is_no_submission_is_rejected(self):
        self.make()
        self.assertMatches(self.json("grade", "lab", "work/main.c"), {"status": "rejected", "score": 0, "notes": ["not a crate"]})

    def test_wrong_usage(self):
        self.make()
        for arguments in ([], ["graed"], ["grade", "lab"], ["grade", "lab", "absent"], ["grade", "absent", "work"],
                          ["grade", "lab", "work", "--format", "xml"], ["grade", "lab", "work", "-o", "absent/x"],
                          ["grade", "lab", "work/main.c", "-o", "work/main.c"]):
            self.assertTrue(self.perfgrade(*arguments, status=2).stderr)

    def test_help_and_version(self):
        self.assertIn("RUBRIC SUBMISSION", self.perfgrade("grade", "--help").stdout)
        self.assertRegex(self.perfgrade("--version").stdout, r"perfgrade \d")


if __name__ == "__main__":
    unittest.main()
