"""What each audience sees, and that no try is free."""

import json
import re
import unittest

from batch_case import FIVE, RIGHT, SIX, Batch, prints
from harness import install, sh, write_files

HELD_BACK = {"id": "held", "name": "Held back", "points": 2, "visibility": "hidden", "output": {"workload": "w"}}
FILES = {"id": "files", "points": 1, "files": {"require": "notes"}}
PYTHON_CHECKER = {"compare": {"checker": ["/usr/bin/python3", "{rubric}/c.py", "{output}"]}}
STRICT = 'import sys\nif int(open(sys.argv[1]).read()) != 424242:\n    print("wrong")\n    sys.exit(1)\n'


class Platform(Batch):
    history = ()

    def submit(self, files, time="10:00", crashed=False, due=None, **options):
        """As Gradescope does, it passes on only the latest results."""
        root = self.folder / "root"
        sh("rm", "-rf", root)
        write_files(root / "submission", files)
        sh("cp", "-r", self.folder / "lab", root / "source")
        now = f"2025-03-01T{time}:00Z"
        write_files(root, {"submission_metadata.json": json.dumps({"created_at": now, "previous_submissions": self.history, "assignment": {"due_date": due}})})
        self.log = self.perfgrade("gradescope", "--root", root, **options).stderr
        results = json.loads((root / "results/results.json").read_text())
        self.history = [*({**entry, "results": None} for entry in self.history),
                        {"submission_time": now, "score": 0 if crashed else results["score"], "autograder_error": crashed, "results": {} if crashed else results}]
        return results

    def seen(self, results):
        """All that Gradescope shows a student at once."""
        tests = [test for test in results.get("tests", []) if test["visibility"] == "visible"]
        return results["output"], tests, results.get("leaderboard"), results["score"] if len(tests) == len(results.get("tests", [])) else None


class Disclosure(Platform):
    def test_nothing_in_view_depends_on_a_concealed_verdict(self):
        after = {"id": "after", "points": 4, "needs": "held", "compiles": {"build": "p"}}
        self.make_lab(checks=[HELD_BACK, after, {**after, "id": "further", "needs": "after"}, FILES], late={"per_day": 0.5})
        right, wrong = (self.submit({**files, "notes": "x"}, due="2025-03-01T09:00:00Z") for files in (FIVE, SIX))
        self.assertEqual((right["score"], wrong["score"]), (5.5, 0.5))
        self.assertEqual(self.seen(right), self.seen(wrong))
        self.assertEqual([test["name"] for test in self.seen(right)[1]], ["files"])

    def test_the_html_report_leaves_out_hidden_checks_and_the_total_and_shows_published_ones(self):
        self.make_lab(checks=[HELD_BACK, {**RIGHT, "name": "Published", "visibility": "after_published"}])
        self.make_class(ada=FIVE)
        self.batch()
        page = self.report("ada", "html")
        self.assertIn("Published", page)
        self.assertNotRegex(page, "Held back|5 / 5")
        self.assertEqual(self.result("ada")["score"], 5)

    def test_the_staffs_own_error_goes_to_their_log_alone(self):
        self.make_lab(PYTHON_CHECKER, files={"c.py": "answer = 424242 / 0\n", "starter/main.c": FIVE["main.c"]})
        results = self.submit(FIVE)
        self.assertMatches(results, {"output": "provisional", "tests": {"never": "424242|c.py"}})
        self.assertIn("424242", self.log)
        self.assertNotIn("424242", self.perfgrade("grade", "lab", "root/submission", "--format", "html", status=3).stdout)

    def test_a_hidden_workloads_runs_are_not_plotted(self):
        speed = {"id": "speed", "points": 1, "speed": {"workload": "w", "curve": {"2": 0, "4": 1}, "budget": "10ms"}}
        for hidden in (False, True):
            self.make_lab({"hidden": hidden}, [speed], {"starter/main.c": FIVE["main.c"]})
            page = self.perfgrade("grade", "lab", write_files(self.folder / "class/ada", FIVE), "--format", "html").stdout
            self.assertEqual("pair 1:" in page, not hidden)
            # Their places would give the ratio and its interval to more digits than the message does.
            self.assertEqual(bool(re.search('class="(estimate|interval)"', page)), not hidden)

    def test_refusals_keep_the_total_concealed_and_never_count(self):
        self.make_lab(checks=[HELD_BACK, RIGHT], rate_limit={"submissions": 1, "per": "1h"})
        self.assertEqual(self.submit(FIVE)["score"], 5)
        for time, crashed in (("10:10", False), ("10:50", False), ("10:55", True), ("10:58", False)):
            results = self.submit(SIX, time, crashed)
            self.assertMatches(results, {"score": 5, "output": "not graded"})
            self.assertIsNone(self.seen(results)[3], time)
        self.assertMatches(self.submit(SIX, "11:05"), {"score": 0, "output": "^$"})


class NoFreeTry(Platform):
    def assert_counts(self, files, message, **options):
        self.rubric["rate_limit"] = {"submissions": 1, "per": "1h"}
        self.save_rubric()
        self.history = ()
        results = self.submit(files, **options)
        self.assertMatches(results["tests"][-1], {"status": "failed", "output": message})
        self.assertNotRegex(json.dumps(results), "424242|/private/|provisional")
        self.assertIn("not graded", self.submit(files, "10:01")["output"])

    def test_output_that_crashes_a_checker_or_fails_it_silently_is_wrong(self):
        for checker in (STRICT, 'import sys\nsys.exit(open(sys.argv[1]).read() != "424242\\n")\n'):
            self.make_lab(PYTHON_CHECKER, files={"c.py": checker, "starter/main.c": prints(424242)["main.c"]})
            self.assert_counts(prints("junk"), "^The output is wrong")

    def test_cmp_and_diff_are_checkers(self):
        for tool, quoted in (("cmp", "output expected differ"), ("diff", "< 6")):
            self.make_lab({"compare": {"checker": [tool, "{output}", "{expected}"]}}, files={"starter/main.c": FIVE["main.c"]})
            self.assert_counts(SIX, re.escape(quoted))
            self.assert_counts({"main.c": "int main(void) {}"}, "^The output is wrong")
            self.history = ()
            self.assertEqual(self.submit(FIVE)["score"], 3)

    def test_sleeping_until_the_time_out(self):
        self.make_lab()
        self.assert_counts(prints(5, "sleep(20);"), "time for grading ran out, after your", env={"TIMEOUT_SECONDS": "2"})

    def test_a_build_that_sleeps_until_the_time_out(self):
        self.make_lab(files={"starter/first.sh": ""}, run="sh -c 'sh first.sh && cc -w main.c'")
        self.assert_counts({**FIVE, "first.sh": "sleep 20"}, "time for grading ran out, after your", env={"TIMEOUT_SECONDS": "2"})

    def test_output_that_hangs_a_checker_until_the_time_out(self):
        self.make_lab({"compare": {"checker": ["sh", "-c", 'grep -qx 5 "$0" || sleep 20', "{output}"]}}, files={"starter/main.c": FIVE["main.c"]})
        self.assert_counts(SIX, "time for grading ran out, after your", env={"TIMEOUT_SECONDS": "2"})

    def test_time_that_the_lab_used_up_is_not_the_students(self):
        self.make_lab({"generate": ["sleep", "20"], "expect": {"stdout": "5"}})
        results = self.submit(FIVE, env={"TIMEOUT_SECONDS": "2"})
        self.assertMatches(results, {"output": "provisional", "tests": {0: {"output": "not your fault", "score": None}}})
        self.assertEqual(len(results["extra_data"]["perfgrade"]["uncounted"]), 1)

    def test_a_file_that_crashes_a_reader_which_reads_others(self):
        prefix = install()
        reader = prefix / "libexec/perfgrade/perfgrade-writeup"
        reader.unlink()
        sh("cc", "-x", "c", "-", "-o", reader, input='#include <signal.h>\n#include <stdio.h>\nint main(void) { if (fgetc(fopen("../0", "r")) != EOF) raise(SIGSEGV); puts("{}"); }')
        self.make_lab(checks=[{"id": "writeup", "points": 1, "writeup": {}}])
        self.assert_counts({**FIVE, "WRITEUP.md": "x"}, "could not be read.*SIGSEGV", prefix=prefix)


if __name__ == "__main__":
    unittest.main()
