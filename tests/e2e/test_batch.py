"""A class, from each kind of export to grades.csv."""

import csv
import json
import os
import random
import re
import signal
import subprocess
import tempfile
import time
import unittest

from harness import IS_ROOT, SCRATCH, Case, installed, sh, write_files
from small_lab import ENDLESS, GOOD, SLOW, WRITEUP, WRONG, make_lab, program

METADATA = """---
submission_1:
  :submitters:
  - &1
    :name: Zoë Example
    :sid: '007'
    :email: zoe@example.org
  - :name: "=1+1"
    :email: formula@example.org
  :created_at: 2025-03-03 10:11:12.123456000 Z
  :score: 4.0
  :results:
    extra_data:
      perfgrade: {submitted: 1000100, due: 1000000}
  :history:
  - :submitters:
    - *1
...
submission_2:
  :submitters:
  - :name: !binary |-
      UmVuw6kgU2FtcGxl
    :email: rene@example.org
  :score: 2.0
submission_3:
  :submitters:
  - :name: <b>Gone</b>
submission_4:
  :submitters: [{{{
submission_5:
  :submitters:
  - :name: Limited
  :score: 6.5
  :results: {extra_data: {perfgrade: {rate_limited: true}}}
"""
GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Lab 3 (11),Lab 4 (12),Final Score
    Points Possible,,,,,10,10,(read only)
"Example, Zoë",101,7,zoe,A,9,1,
"Sample, René",102,,rene@example.org,A,8,,
"Absent, Al",103,,al,A,7,,
"""


class Batch(Case):
    def setUp(self):
        super().setUp()
        make_lab(self.folder / "lab")

    def make_class(self, **students):
        for name, files in students.items():
            write_files(self.folder / "class" / name, files)

    def set_rubric(self, old, new):
        file = self.folder / "lab/rubric.yaml"
        self.assertIn(old, file.read_text())
        file.write_text(file.read_text().replace(old, new))

    def table(self, name="grades.csv"):
        content = (self.folder / "out" / name).read_bytes()
        self.assertTrue(content.startswith(b"\xef\xbb\xbf"))
        return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))

    def grades(self):
        return {row["student"]: (float(row["score"]), row["status"]) for row in self.table()}

    def batch(self, *options, export="class", **more):
        return self.perfgrade("batch", "lab", export, "-o", "out", *options, **more)

    def started(self, *options):
        """Runs the batch, and counts the compilers and student programs that it starts."""
        trace = self.folder / "trace"
        self.batch(*options, wrapper=["strace", "-f", "--seccomp-bpf", "-s", "200", "-e", "trace=execve", "-o", trace])
        return tuple(len(re.findall(pattern, trace.read_text())) for pattern in (r'execve\("[^"]*/cc"', r'execve\("[^"]*/a.out"'))

    def make_gradescope_export(self):
        export = self.folder / "class/assignment_9_export"
        for number, files in ((1, GOOD), (2, WRONG), (4, {"lab.zip": "PK\3\4 cut"}), (5, GOOD), (6, WRONG)):
            write_files(export / f"submission_{number}", files)
        write_files(export, {"submission_metadata.yml": METADATA})
        sh("zip", "-qr", "../export.zip", ".", cwd=self.folder / "class")

    def test_gradescope_zipped_or_not(self):
        self.make_gradescope_export()
        self.set_rubric("checks:", "late: {per_day: 0.1}\nchecks:")
        self.batch(export="export.zip")
        expected = {"Zoë Example": (9, "graded"), "'=1+1": (9, "graded"), "René Sample": (2, "graded"), "<b>Gone</b>": (0, "missing"),
                    "submission_4": (0, "rejected"), "Limited": (6.5, "rate-limited"), "submission_6": (2, "graded")}
        self.assertEqual(self.grades(), expected)
        self.assertMatches(dict(enumerate(self.table())), {0: {"sid": "^007$", "right": "3", "max_score": "10"}, 3: {"reason": "missing"}, 4: {"reason": "truncated"}})
        page = (self.folder / "out/index.html").read_text()
        self.assertIn("4 in the export, now 9", page)
        self.assertNotRegex(page, r'<b>Gone|src=|href="(?!results/)')
        self.assertEqual(json.loads((self.folder / "out/results/submission_1.json").read_text())["late"]["days"], 1)
        self.assertIn("measured 0 ", self.batch().stdout)
        self.assertEqual(self.grades(), expected)

    def test_canvas_and_its_gradebook(self):
        self.make_class(old=WRONG, new=GOOD)
        sh("sh", "-ec", "mkdir export; tar czf export/zoe_101_7_lab.tar.gz -C class old; tar czf export/zoe_LATE_101_10_lab.tar-1.gz -C class new;"
           "cp class/old/main.c export/rene_102_8_main-2.c; cp class/old/WRITEUP.md export/rene_102_9_WRITEUP.md;"
           "cp class/old/main.c export/guest_999_3_main.c; zip -qj export.zip export/*", cwd=self.folder)
        write_files(self.folder, {"book.csv": GRADEBOOK})
        self.batch("--gradebook", "book.csv", export="export.zip")
        self.assertEqual(self.grades(), {"zoe": (10, "graded"), "rene": (2, "graded"), "guest": (0, "graded"), "Absent, Al": (0, "missing")})
        self.assertEqual([row["Lab 4 (12)"] for row in self.table("gradebook.csv")], ["10", "10", "2"])
        self.assertIn("Not in the gradebook: 1", (self.folder / "out/index.html").read_text())
        self.assertIn("--assignment", self.batch("--gradebook", "book.csv", "--assignment", "Lab 9", export="export.zip", status=2).stderr)

    def test_a_gradebook_meets_a_gradescope_export_and_pending_stays_blank(self):
        self.make_gradescope_export()
        self.set_rubric("checks:\n", "checks:\n  - {id: style, points: 1, manual: {}}\n")
        write_files(self.folder, {"book.csv": GRADEBOOK.replace(",", ";").replace("; ", ", "), "out/overrides.csv": "student,check,points,reason\nzoe@example.org,style,1,neat\n"})
        self.batch("--gradebook", "book.csv")
        self.assertEqual([row["Lab 4 (12)"] for row in self.table("gradebook.csv")], ["10", "10"])
        self.assertEqual(self.grades()["René Sample"], (2, "provisional"))
        self.assertRegex((self.folder / "out/index.html").read_text(), r"(?s)Waiting for points: 2.*Because\.")

    def test_moodle(self):
        self.make_class(**{"Zoë Example_55_assignsubmission_file_": GOOD, "Al Sample_56_assignsubmission_file": WRONG})
        self.batch()
        self.assertEqual(self.grades(), {"Zoë Example": (10, "graded"), "Al Sample": (2, "graded")})

    def test_a_folder_of_archives_and_clones_with_copies(self):
        self.make_class(ada=GOOD, bob={**GOOD, "main.c": GOOD["main.c"].replace(" ", "  ")}, cy=WRONG)
        sh("sh", "-ec", "tar czf dee.tar.gz cy; echo junk > eve.zip; cd cy; git init -q; git add .; git -c user.name=S -c user.email=s@example.org commit -qm x", cwd=self.folder / "class")
        self.batch()
        self.assertEqual(self.grades(), {"ada": (10, "graded"), "bob": (10, "graded"), "cy": (2, "graded"), "dee": (2, "graded"), "eve": (0, "rejected")})
        self.assertRegex((self.folder / "out/index.html").read_text(), r"same optimised source: .*ada.*bob")
        self.batch("--revision", "HEAD")
        self.assertEqual((self.grades()["cy"], self.grades()["ada"]), ((2, "graded"), (0, "rejected")))

    def test_overrides(self):
        self.make_class(ada=GOOD, bob=WRONG)
        self.batch()
        file = self.folder / "out/overrides.csv"
        typed = '\ufeffLab 4 regrades\r\n\r\nStudent;Check;Points;Reason\r\nBOB;right;1,5;"close; see #4"\r\n;;;\r\nada;Total;7;copied\r\n'.encode()
        file.write_bytes(typed)
        self.assertEqual(self.started(), (1, 1))  # bob's speed, which his points have opened
        self.assertEqual(self.grades(), {"ada": (7, "graded"), "bob": (3.5, "graded")})
        self.assertEqual(file.read_bytes(), typed)
        self.assertIn("close; see #4", (self.folder / "out/results/bob.html").read_text())
        for row, complaint in (("boob,right,1,x", "did you mean `bob`"), ("bob,rite,1,x", "none of: writeup"), ("bob,right,4,x", "from 0 to 3"), ("bob,right,+1,x", "replace the score"),
                               ("bob,right,1,", "give a reason"), ("bob,right,1,5,x", "decimal point"), ("bob,right,1,x\nbob,right,2,y", "earlier row"), ('bob,right,1,"x', "never closed")):
            file.write_text(f"student,check,points,reason\n\n{row}\n")
            self.assertRegex(self.batch(status=2).stderr, rf"overrides.csv:([34]:)? .*{complaint}")

    def test_only_what_a_change_touches_is_redone(self):
        self.make_class(ada=GOOD, bob=WRONG)
        self.assertEqual(self.started()[0], 3)
        self.set_rubric("points: 3", "points: 13")
        self.set_rubric("writeup: {}", "writeup: {min_words: 2}")
        self.assertEqual(self.started(), (0, 0))
        self.assertEqual(self.grades(), {"ada": (18, "graded"), "bob": (0, "graded")})
        self.assertIn("10 in the last run, now 18", (self.folder / "out/index.html").read_text())
        self.make_class(bob={"main.c": program(extra="n--;")})
        self.assertEqual(self.started(), (1, 2))  # his, and the starter's on his new input
        self.set_rubric("checks:\n", "  other: {build: plain, generate: [sh, -c, echo 5 > in], stdin: in}\nchecks:\n  - {id: new, points: 1, output: {workload: other}}\n")
        self.assertEqual(self.started(), (2, 3))

    def test_a_changed_toolchain_redoes_the_builds(self):
        if not IS_ROOT:
            self.skipTest("needs root")
        self.make_class(bob=WRONG)
        self.batch()
        tools = sh("mktemp", "-d", "/opt/perfgrade-test-XXXXXX").strip()
        self.addCleanup(sh, "rm", "-rf", tools)
        sh("sh", "-c", f"chmod 755 {tools}; ln -s $(command -v clang) {tools}/cc")
        self.assertIn("measured 1 ", self.batch(env={"PATH": f"{tools}:{os.environ['PATH']}"}).stdout)

    def test_a_new_curve_asks_for_more_pairs_only_where_it_must(self):
        self.make_class(ada={"main.c": SLOW, **WRITEUP})
        self.batch()
        pairs = lambda: self.pairs_of("ada")
        first = pairs()
        self.set_rubric("{2: 0, 4: 1}", "{20: 0, 40: 1}")
        self.assertEqual(self.started(), (0, 0))
        self.set_rubric("{20: 0, 40: 1}", "{0.5: 0, 2: 1}, precision: 0")
        self.batch()
        self.assertGreater(len(pairs()), len(first))
        self.assertEqual(pairs()[:len(first)], first)
        self.assertIn("Unsettled timings: 1", (self.folder / "out/index.html").read_text())
        self.assertEqual(self.started(), (0, 0))

    def test_a_failed_regrade_keeps_the_earlier_result(self):
        self.make_class(ada=GOOD)
        self.batch()
        self.set_rubric("cc -w", "cc-99 -w")
        self.make_class(bob=GOOD)
        self.batch(status=3)
        self.assertEqual(self.grades(), {"ada": (10, "kept"), "bob": (2, "provisional")})

    def make_many(self, count):
        self.make_class(**{f"s{number}": {**(WRONG if number % 2 else GOOD), "notes": str(number)} for number in range(count)})
        return {f"s{number}": (2 if number % 2 else 10, "graded") for number in range(count)}

    def test_it_resumes_after_any_interruption(self):
        expected = self.make_many(8)
        draw = random.Random(7)
        for number in [signal.SIGKILL, signal.SIGINT] * 6:
            with self.launch("batch", "lab", "class", "-o", "out", start_new_session=True) as process:
                time.sleep(draw.random() * 0.5)
                process.send_signal(number)
                process.communicate()
            for file in self.folder.glob("out/**/*.json"):
                json.loads(file.read_text())
        self.batch()
        self.assertEqual(self.grades(), expected)

    def test_it_resumes_after_a_full_disk(self):
        if not IS_ROOT or subprocess.run(["unshare", "-m", "true"]).returncode:
            self.skipTest("needs a mount namespace")
        expected = self.make_many(4)
        script = ('mkdir disk; mount -t tmpfs -o size=16k none disk; for size in 16 28 44 60 76 100; do mount -o remount,size=${size}k disk;'
                  '"$0" batch lab class -o disk/out && exit 1; done; mount -o remount,size=9m disk; "$0" batch lab class -o disk/out && cp -r disk/out .')
        sh("unshare", "-m", "sh", "-c", script, installed() / "bin/perfgrade", cwd=self.folder, env={**os.environ, "XDG_CACHE_HOME": str(self.folder)})
        self.assertEqual(self.grades(), expected)

    def test_builds_that_wait_for_their_timings_do_not_fill_the_disk(self):
        if not IS_ROOT or subprocess.run(["unshare", "-m", "true"]).returncode:
            self.skipTest("needs a mount namespace")
        large = {**GOOD, "main.c": "char ballast[20 << 20] = {1};\n" + GOOD["main.c"]}
        self.make_class(**{f"s{number}": {**large, "notes": str(number)} for number in range(16)})
        script = f'mount -t tmpfs -o size=240m none "$TMPDIR" && taskset -c {min(os.sched_getaffinity(0))} "$0" batch lab class -o out'
        sh("unshare", "-m", "sh", "-c", script, installed() / "bin/perfgrade", cwd=self.folder,
           env={**os.environ, "XDG_CACHE_HOME": str(self.folder), "TMPDIR": tempfile.mkdtemp(dir=SCRATCH)})
        self.assertEqual(list(self.grades().values()), [(10, "graded")] * 16)

    def test_two_runs_on_one_folder_take_turns(self):
        expected = self.make_many(4)
        runs = [self.launch("batch", "lab", "class", "-o", "out") for _ in range(2)]
        self.assertEqual(sorted(re.search(r"measured (\d+)", run.communicate()[0])[1] for run in runs), ["0", "4"])
        self.assertEqual(self.grades(), expected)

    def test_nothing_else_runs_during_a_timing(self):
        self.make_class(**{f"s{number}": {**GOOD, "notes": str(number)} for number in range(6)})
        trace = self.folder / "trace"
        self.batch(wrapper=["strace", "-f", "--seccomp-bpf", "-s", "99", "-e", "trace=execve,exit_group", "-o", trace])
        running, timed = {}, 0
        for line in trace.read_text().splitlines():
            pid, policy = line.split()[0], re.search(r'perfgrade-sandbox.*"--policy=(\w+)', line)
            if policy:
                running[pid] = policy[1]
                timed += policy[1] == "run"
                self.assertTrue("run" not in running.values() or len(running) == 1, running)
            elif "exit_group" in line:
                running.pop(pid, None)
        self.assertTrue(6 * 7 + 7 <= timed < 6 * 14, timed)

    def pairs_of(self, student):
        return json.loads((self.folder / f"out/results/{student}.json").read_text())["checks"][2]["data"]["series"][0]["pairs"]

    def test_submissions_share_the_references_runs_but_not_their_failures(self):
        self.set_rubric("needs: right, ", "")
        rarely = "struct timespec t; clock_gettime(0, &t); if (t.tv_nsec / 1000 % 16) "
        self.make_class(a=WRONG, b={"main.c": "#include <time.h>\n" + program(extra=rarely + "abort();")}, c=ENDLESS, slow={"main.c": SLOW},
                        **{f"s{number}": {**GOOD, "notes": str(number)} for number in range(4)})
        self.batch()
        speed = {row["student"]: float(row["speed"]) for row in self.table()}
        self.assertEqual(speed, {"a": 0, "b": 0, "c": 0, "slow": 0, "s0": 5, "s1": 5, "s2": 5, "s3": 5})
        for student in ("s0", "s3", "slow"):
            pairs = self.pairs_of(student)
            self.assertGreaterEqual(len(pairs), 7)
            self.assertTrue(any("shared_by" in pair for pair in pairs))
            self.assertLessEqual(abs(2 * sum(pair["first"] == "reference" for pair in pairs) - len(pairs)), 1)

    def test_only_a_score_that_can_bear_noise_is_timed_apart(self):
        self.set_rubric("{2: 0, 4: 1}", "{0.1: 0, 4: 1}")
        self.make_class(slope={"main.c": SLOW}, level=GOOD)
        self.batch()
        self.assertFalse(any("apart" in pair for pair in self.pairs_of("slope")[1:]))
        self.assertTrue(any("apart" in pair for pair in self.pairs_of("level")[1:]))

    def test_a_worker_that_is_killed_during_the_timings_takes_no_other_along(self):
        self.set_rubric("budget: 1", "min_pairs: 12")
        self.make_class(**{f"s{number}": {"main.c": SLOW, "notes": str(number)} for number in range(4)})
        with self.launch("batch", "lab", "class", "-o", "out") as process:
            while sum(len(json.loads(file.read_text())["facts"]) for file in self.folder.glob("out/.perfgrade/facts/*.json")) < 4 * 3:
                time.sleep(0.02)
            time.sleep(0.3)
            os.kill(int(sh("pgrep", "--newest", "--parent", process.pid)), signal.SIGKILL)
            process.communicate()
        self.assertEqual(sorted(self.grades().values()), [(3, "graded")] * 3 + [(3, "provisional")])
        self.assertIn("measured 1 ", self.batch().stdout)

    def test_it_overwrites_nothing_of_the_users(self):
        self.make_class(ada=GOOD)
        write_files(self.folder, {"out/grades.csv": "mine"})
        self.assertIn("would be overwritten", self.batch(status=2).stderr)


if __name__ == "__main__":
    unittest.main()
