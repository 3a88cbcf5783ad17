"""Points by hand are an input to scoring, and the report that comes of them agrees with itself."""

import unittest

from batch_case import FIVE, NO_WORK, RIGHT, SIX, Batch
from harness import write_files

EIGHT = {**RIGHT, "points": 8}
STYLE = {"id": "style", "points": 2, "manual": {}}
A_DAY_LATE = "submitted: 1000100, due: 1000000"


class Overrides(Batch):
    def make_export(self, facts, score=0):
        """Gradescope's export, in which the autograder left `facts` about ada's submission."""
        self.make_class(submission_1=FIVE)
        write_files(self.folder / "class", {"submission_metadata.yml": "submission_1:\n  :submitters:\n  - :name: ada\n"
                                            f"  :score: {score}\n  :results: {{extra_data: {{perfgrade: {{{facts}}}}}}}\n"})

    def make_gated_lab(self):
        """ada fails the gate, and with it a chain of two checks that she would pass."""
        self.make_lab(checks=[{"id": "gate", "points": 2, "files": {"require": ["notes"]}}, {**EIGHT, "needs": "gate"},
                              {"id": "last", "points": 1, "needs": "right", "compiles": {"build": "p"}}])
        self.make_class(ada=FIVE)

    def assert_grade(self, score, status="graded", **statuses):
        """The table and the report give this score, and it is the sum of the checks less the penalty."""
        result, row = self.result("ada"), self.table()[0]
        penalty = result.get("late", {}).get("penalty", 0)
        self.assertEqual(self.grades()["ada"], (score, status))
        self.assertEqual((result["score"], penalty), (score, float(row["late_penalty"])))
        self.assertAlmostEqual(sum(check["score"] for check in result["checks"]) - penalty, score)
        self.assertEqual([float(row[check["id"]] or 0) for check in result["checks"]], [check["score"] for check in result["checks"]])
        self.assertEqual(result.get("provisional", False), status == "provisional")
        self.assertEqual({check["id"]: check["status"] for check in result["checks"] if check["id"] in statuses}, statuses)

    def assert_total_by_hand(self, score):
        result = self.result("ada")
        self.assertEqual(self.grades()["ada"], (score, "graded"))
        self.assertMatches(result, {"score": score, "status": "^graded$", "provisional": None, "late": None})
        self.assertEqual([check["id"] for check in result["checks"] if check["status"] in ("pending", "error")], [])
        self.assertIn("agreed in person", self.report("ada", "html"))

    def test_they_add_to_a_rate_limited_score(self):
        self.make_lab(checks=[EIGHT, STYLE])
        self.make_export("rate_limited: true", score=8)
        self.set_overrides("ada,style,2,good")
        for _ in range(2):
            self.batch()
            self.assertEqual((self.grades()["ada"][0], self.result("ada")["score"]), (10, 10))

    def test_a_gate_failed_by_hand_skips_its_dependants(self):
        self.make_gated_lab()
        self.make_class(ada={"notes": "mine"})
        self.batch()
        self.assert_grade(11)
        self.set_overrides("ada,gate,0,copied")
        self.assertEqual(self.work_done(), NO_WORK)
        self.assert_grade(0, gate="failed", right="skipped", last="skipped")
        self.set_overrides()
        self.assertEqual(self.work_done(), NO_WORK)
        self.assert_grade(11)

    def test_a_manual_gate_failed_by_hand_skips_its_dependants(self):
        self.make_lab(checks=[STYLE, {**EIGHT, "needs": "style"}])
        self.make_class(ada=FIVE)
        self.batch()
        self.assert_grade(8, "provisional", style="pending")
        self.set_overrides("ada,style,0,hard-coded")
        self.batch()
        self.assert_grade(0, right="skipped")

    def test_a_gate_opened_by_hand_gets_its_dependants_measured(self):
        self.make_gated_lab()
        self.batch()
        self.assert_grade(0, right="skipped", last="skipped")
        self.set_overrides("ada,gate,1,sent by mail")
        self.assertEqual(self.measured(), 1)
        self.assert_grade(10, gate="partial", right="passed", last="passed")
        for ending in ("json", "html"):
            self.assertNotIn("Skipped, because", self.report("ada", ending))
        self.assertEqual(self.measured(), 0)
        self.set_overrides()
        self.batch()
        self.assert_grade(0, right="skipped", last="skipped")

    def test_a_gate_opens_only_for_that_student_among_those_with_the_same_files(self):
        self.make_gated_lab()
        self.make_class(bob=FIVE, cy=FIVE, dee=SIX)
        self.set_overrides("bob,gate,2,sent by mail", "dee,gate,2,sent by mail")
        self.batch()
        self.assertEqual(self.grades(), {"ada": (0, "graded"), "bob": (11, "graded"), "cy": (0, "graded"), "dee": (2, "graded")})

    def test_points_for_a_skipped_check_open_what_needs_it(self):
        self.make_gated_lab()
        self.set_overrides("ada,right,8,shown in person")
        self.batch()
        self.assert_grade(9, gate="failed", right="passed", last="passed")
        self.assertNotIn("Skipped, because", self.report("ada"))

    def test_the_late_penalty_is_taken_once(self):
        self.make_lab(checks=[EIGHT, STYLE], late={"per_day": 0.1})
        self.make_export(A_DAY_LATE)
        self.batch()
        self.assert_grade(7.2, "provisional")
        self.set_overrides("ada,style,2,good")
        for _ in range(2):
            self.batch()
            self.assert_grade(9)
        self.set_rubric("cc -w", "cc-99 -w")
        self.batch(status=3)
        self.assert_grade(9, "kept")

    def test_an_exported_score_does_not_lose_its_late_penalty_again(self):
        """It is 8 less a tenth. Whether the new points lose a tenth too is left open."""
        self.make_lab(checks=[EIGHT, STYLE], late={"per_day": 0.1})
        self.make_export(f"rate_limited: true, {A_DAY_LATE}", score=7.2)
        self.batch()
        self.assertEqual(self.grades()["ada"][0], 7.2)
        self.set_overrides("ada,style,2,good")
        self.batch()
        self.assertIn(self.grades()["ada"][0], (9, 9.2))

    def test_a_total_by_hand_leaves_nothing_pending_and_has_no_penalty(self):
        self.make_lab(checks=[EIGHT, STYLE], late={"per_day": 0.1})
        self.make_export(A_DAY_LATE)
        self.set_overrides("ada,total,7,agreed in person")
        self.batch()
        self.assert_total_by_hand(7)

    def test_a_total_by_hand_leaves_no_error(self):
        self.make_lab(run="cc-99 main.c")
        self.make_class(ada=FIVE)
        self.batch(status=3)
        self.set_overrides("ada,total,2,agreed in person")
        self.batch()
        self.assert_total_by_hand(2)

    def test_points_by_hand_settle_an_error(self):
        self.make_lab(run="cc-99 main.c")
        self.make_class(ada=FIVE)
        self.set_overrides("ada,right,3,run by hand")
        self.batch()
        self.assert_grade(3, right="passed")

    def test_a_reason_with_a_comma_is_whole(self):
        self.make_lab(checks=[EIGHT, STYLE])
        self.make_class(ada=FIVE)
        self.set_overrides('ada,right,7,"right, if slow"', "ada,style,1,clear, but long, and late")
        self.batch()
        self.assert_grade(8)
        self.assertMatches(self.result("ada"), {"checks": {"right": {"message": "right, if slow"}, "style": {"message": "clear, but long, and late"}}})


if __name__ == "__main__":
    unittest.main()
