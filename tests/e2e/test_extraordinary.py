"""The class page lists extraordinary speedups, and their scores stand."""

import unittest

from batch_case import Batch, prints

SPEED = {"id": "speed", "points": 2, "speed": {"workload": "w", "curve": {"1.1": 0, "1.3": 1}, "min_pairs": 3, "budget": 0.1}}


def takes(milliseconds):
    return prints(5, f"usleep({milliseconds}000);")


class Extraordinary(Batch):
    def listed(self, files, **more):
        self.make_lab(checks=[SPEED], files={"starter/main.c": takes(150)["main.c"], **files}, **more)
        self.make_class(ada=takes(60), bob=takes(50), cy=takes(1))
        self.batch()
        self.assertEqual(set(self.grades().values()), {(2, "graded")})
        return (self.folder / "out/index.html").read_text()

    def test_against_the_solution(self):
        page = self.listed({"solution/main.c": takes(60)["main.c"]}, solution="solution")
        self.assertRegex(page, r"Extraordinary speedups: 1<.*\n.*>cy</a>.*faster than the solution")

    def test_against_the_class(self):
        self.assertRegex(self.listed({}), r"Extraordinary speedups: 1<.*\n.*>cy</a>.*faster than the median of the class")


if __name__ == "__main__":
    unittest.main()
