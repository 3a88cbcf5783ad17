"""Workloads with `for` in handouts and in `verify`, and rubrics that misuse the keys of tests."""

import unittest

from harness import Case, write_files

PROGRAM = """#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) { long n = atol(argv[1]); printf("%ld\\n", n * atol(argv[2])); }
"""
HEAD = """format: 1
starter: starter
builds: {it: {command: {run: gcc main.c, artifact: a.out}}, library: {cargo: {}}}
"""


class Cases(Case):
    def lab(self, workloads, check):
        rubric = f"{HEAD}workloads: {{{workloads}}}\nchecks: [{{id: it, points: 4, {check}}}]\n"
        return write_files(self.folder / "lab", {"starter/main.c": PROGRAM, "rubric.yaml": rubric})

    def test_a_handout_has_the_public_cases_only(self):
        lab = self.lab(
            'open: {build: it, for: {n: [1, a/b, 40, 5]}, args: ["{n}", "{seed}"]},'
            'secret: {build: it, hidden: true, for: {n: [70017001, 70027002]}, args: ["{n}", 2]}',
            "output: {workload: [open, secret], each: true}")
        handout = self.folder / "handout"
        self.perfgrade("handout", lab, "-o", handout)
        self.assertNotRegex((handout / ".perfgrade/rubric.yaml").read_text(), "70017001|secret")
        write_files(handout, {"main.c": PROGRAM.replace("printf", "n += n == 40; printf")})
        self.assertMatches(self.json("check", handout, status=1), {"score": 3, "checks": {"it": {"message": r"open\[n=40\]"}}})

    def test_mistakes_are_named(self):
        output = "output: {workload: w}"
        for workload, check, message in [
            ("build: it, for: [1, 2]", output, "expected names with values"),
            ('build: it, for: {n: []}, args: ["{n}"]', output, "at least one value"),
            ('build: it, for: {n: [1, 1]}, args: ["{n}"]', output, "given twice"),
            ('build: it, for: {n: [1, 2]}, args: ["{N}"]', output, "does not use"),
            ('build: it, for: {seed: [1, 2]}, args: ["{seed}"]', output, "has a meaning already"),
            (f'build: it, for: {{n: {list(range(15))}, m: {list(range(15))}}}, args: ["{{n}}{{m}}"]', output, "at most 200 cases"),
            ('build: it, for: {n: [1, 2]}, args: ["{n}"]', "clean: {workload: w, tool: tsan}", r'takes one, such as "w\[n=1\]"'),
            ("build: library", output, "makes a library"),
            ("build: it", "tests: {build: it}", "needs a `cargo` or `cmake` build"),
            ("build: it", "source: {forbid: mmap}", "`build` is missing"),
            ("build: it", "source: {build: it, forbid: 'std::sort'}", "one word of code"),
        ]:
            with self.subTest(message):
                lab = self.lab(f"w: {{{workload}}}", check)
                self.assertRegex(self.perfgrade("grade", lab, lab / "starter", status=2).stderr, message)


if __name__ == "__main__":
    unittest.main()
