"""What release 0.1.0 wrote still opens whole. fixtures/format-1/README.md says how it was made."""

import contextlib
import fcntl
import os
import shutil
import unittest
from pathlib import Path

import yaml

from batch_case import NO_WORK, Batch
from harness import IS_ROOT, SOURCE, write_files
from small_lab import GOOD, WRONG

FIXTURE = SOURCE / "fixtures/format-1"
TOOLS = Path("/opt/perfgrade-test-format-1")


@contextlib.contextmanager
def fixed_toolchain():
    """The keys of format 1 hold the path, size and time of these programs, which count only under /usr or /opt.
    Gives the environment that finds them. Runs from several checkouts take turns."""
    with contextlib.ExitStack() as cleanup:
        lock = os.open(TOOLS.parent, os.O_RDONLY)
        cleanup.callback(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX)
        TOOLS.mkdir(exist_ok=True)
        cleanup.callback(shutil.rmtree, TOOLS)
        for name in ("cc", "c++", "gcc", "g++", "clang", "ld", "make", "cmake"):
            (TOOLS / name).write_text(f'#!/bin/sh\nexec /usr/bin/{name} "$@"\n')
            (TOOLS / name).chmod(0o755)
            os.utime(TOOLS / name, (1_700_000_000, 1_700_000_000))
        yield {"PATH": f"{TOOLS}:{os.environ['PATH']}"}


def essentials(result):
    """All but the wording."""
    return [(check["id"], check["score"], check["status"], [series["pairs"] for series in check.get("data", {}).get("series", [])]) for check in result["checks"]]


class BatchFolder(Batch):
    def setUp(self):
        super().setUp()
        for source, name in (("lab", "lab"), ("class", "class"), ("grades", "out")):
            self.copy(FIXTURE / source, name)
        self.stored = FIXTURE / "grades"

    def assert_nothing_is_measured(self):
        if not IS_ROOT:
            self.skipTest("needs root")
        with fixed_toolchain() as env:
            self.assertEqual(self.work_done(env=env), NO_WORK)

    def test_scores_pairs_and_overrides_come_out_unchanged(self):
        for _ in range(2):
            self.assert_nothing_is_measured()
            self.assertEqual(self.grades(), self.grades(self.stored))
            for student in self.grades():
                self.assertEqual(essentials(self.result(student)), essentials(self.result(student, self.stored)), student)
            self.assertEqual((self.folder / "out/overrides.csv").read_bytes(), (self.stored / "overrides.csv").read_bytes())
            self.assertIn("names the cause, but not the cure", self.report("bob", "html"))

    def test_new_points_rescore_the_stored_evidence(self):
        """No stored result has these scores, so they can come only from the evidence."""
        self.set_rubric("id: speed, points: 5", "id: speed, points: 10")
        self.set_rubric("id: right, points: 3", "id: right, points: 4")
        self.assert_nothing_is_measured()
        self.assertMatches(self.grades(), {"ada": (17, "graded"), "bob": (1.5, "graded"), "dee": (4, "graded"), "eve": (0, "rejected")})
        before, after = (essentials(self.result("cy", out))[2] for out in (self.stored, "out"))
        self.assertTrue(0 < before[1] < 5)
        self.assertAlmostEqual(after[1], 2 * before[1], delta=0.011)
        self.assertEqual(after[2:], before[2:])

    def test_the_results_are_kept_if_another_toolchain_cannot_grade_again(self):
        self.set_rubric("cc -w", "cc-99 -w")
        for _ in range(2):
            self.batch(status=3)
            self.assertMatches(self.grades(), {"ada": (11, "kept"), "bob": (1.5, "kept"), "cy": self.grades(self.stored)["cy"], "eve": (0, "rejected")})
            self.assertEqual(self.grades()["dee"][0], 4)


class Handout(Batch):
    def test_it_opens_under_check(self):
        handout = self.copy(FIXTURE / "handout", "handout")
        write_files(handout, WRONG)
        self.assertMatches(self.json("check", handout, status=1), {"score": 2, "checks": {"right": {"status": "failed"}, "speed": {"status": "skipped"}}})
        write_files(handout, GOOD)
        self.assertMatches(self.json("check", handout), {"score": 10, "max_score": 11, "checks": {"style": {"kind": "grader_only"}}})


class Rubrics(Batch):
    def test_the_five_ready_labs_open_with_every_check(self):
        """A submission that is rejected lists the checks, and needs little more of a lab than its write-up's template."""
        folders = sorted((FIXTURE / "rubrics").iterdir())
        self.assertEqual(len(folders), 5)
        write_files(self.folder, {"junk.zip": "junk"})
        for folder in folders:
            with self.subTest(folder.name):
                lab = self.copy(folder, folder.name)
                # Python's own parser refuses a ? that libyaml allows.
                rubric = yaml.load((lab / "rubric.yaml").read_text(), yaml.CSafeLoader)
                for build in rubric["builds"].values():
                    protected = build.get("protect", [])
                    for name in ["README.md", *([protected] if isinstance(protected, str) else protected)]:
                        write_files(lab, {f"{tree}/{build.get('dir', '.')}/{name}": "\n" for tree in ("starter", "solution")})
                result = self.json("grade", lab, "junk.zip")
                self.assertEqual((result["name"], result["status"]), (rubric["name"], "rejected"))
                self.assertEqual([(check["id"], check["name"], check["max_score"]) for check in result["checks"]],
                                 [(check["id"], check.get("name", check["id"]), check["points"]) for check in rubric["checks"]])
                for written, read in zip(rubric["checks"], result["checks"]):
                    self.assertIn(read["kind"], written)


if __name__ == "__main__":
    unittest.main()
