"""A bonus against the class's best, and the raw figures in grades.csv."""

import unittest

from batch_case import Batch


def program(rate, answer="right"):
    return {"work.c": f'double rate = {rate}; const char *answer = "{answer}";\n'}


class ClassBest(Batch):
    def test_the_best_is_a_sound_submission(self):
        harness = ('#include <stdio.h>\nextern double rate; extern const char *answer;\n'
                   'int main(int argc, char **argv) { printf("answer %s\\nrate %g\\n", argc > 1 ? answer : "", rate); }\n')
        self.make_lab({"compare": {"keep": "^answer"}}, run="cc -w main.c work.c", solution="solution", checks=[
            {"id": "right", "points": 1, "output": {"workload": "other"}},
            {"id": "fast", "points": 4, "metric": {"workload": "w", "pattern": r"^rate (\S+)", "time_boxed": True, "steps": {2: 1}}},
            {"id": "bonus", "points": 2, "extra_credit": True, "class_best": {"check": "fast", "steps": {0.5: 0.5, 0.9: 1}}},
        ], files={"starter/main.c": harness, "solution/main.c": harness,
                  "starter/work.c": program(10)["work.c"], "solution/work.c": program(40)["work.c"]})
        self.rubric["builds"]["p"]["protect"] = ["main.c"]
        self.rubric["workloads"]["other"] = {**self.rubric["workloads"]["w"], "args": ["x"]}
        self.save_rubric()
        self.make_class(best=program(100), half=program(50), slow=program(30), wrong=program(500, "wrong"), forged=program(1e6))
        self.batch()
        rows = {row["student"]: row for row in self.table()}
        self.assertEqual([rows[name]["bonus"] for name in ("best", "half", "slow", "forged")], ["2", "1", "0", ""])
        self.assertEqual(list(rows["half"].items())[-3:], [("bonus", "1"), ("fast:ratio", "5"), ("fast:figure", "50")])
        self.assertEqual((rows["half"]["status"], rows["forged"]["fast:figure"]), ("graded", ""))

        self.set_overrides("best,total,0,Copied")
        self.assertEqual(self.measured(), 0)
        self.assertEqual({name: self.grades()[name][0] for name in ("half", "slow")}, {"half": 7, "slow": 6})


if __name__ == "__main__":
    unittest.main()
