"""Writing a lab with `timed: region`. tests/cases/region.yaml has the submissions."""

import unittest

import yaml

from harness import Case, sh


class Region(Case):
    def test_a_rubric_with_a_way_around_the_region_is_refused(self):
        lab = self.copy("rubrics/matrix-kernel", "lab")
        rubric = yaml.safe_load((lab / "rubric.yaml").read_text())
        sound = rubric["workloads"]["odd"]
        for change, message in (({"args": ["{seed}"]}, "give it to `generate` only"),
                                ({"env": {"SEED": "x{seed}"}}, "give it to `generate` only"),
                                ({"stdin": "a.bin"}, "could read `stdin` before the start"),
                                ({"processes": True}, "threads of one process"),
                                ({"ranks": 2}, "threads of one process"),
                                ({"compare": {}}, "what it prints after the stop"),
                                ({"compare": {"from": "c.bin", "checker": "true"}}, "only one call"),
                                ({"compare": {"from": "c.bin", "shape": [1, 1]}}, "needs a `type`"),
                                ({"timed": "program"}, "needs `timed: region`")):
            with self.subTest(change):
                rubric["workloads"]["odd"] = {**sound, **change}
                (lab / "rubric.yaml").write_text(yaml.safe_dump(rubric))
                self.assertIn(message, self.perfgrade("verify", lab, status=2).stderr)

    def test_a_handout_builds_and_runs_with_and_without_the_grader(self):
        handout = self.folder / "handout"
        self.perfgrade("handout", self.copy("rubrics/matrix-kernel", "lab"), "-o", handout)
        result = self.json("check", "--only", "correct", cwd=handout, status=None)
        self.assertMatches(result, {"checks": {"correct": {"status": "passed"}}})
        sh("sh", "-c", "make && cp .perfgrade/inputs/for-large/1/*.bin . && ./matmul 256", cwd=handout)
        self.assertEqual((handout / "c.bin").stat().st_size, 256 * 256 * 8)


if __name__ == "__main__":
    unittest.main()
