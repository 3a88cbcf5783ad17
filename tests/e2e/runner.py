"""unittest's main, with what scripts/test and ctest need: a choice by name, and skips that show."""

import os
import re
import sys
import unittest

SKIPPED = 77


def tests_in(suite):
    for item in suite:
        yield from tests_in(item) if isinstance(item, unittest.TestSuite) else [item]


def short_name(test):
    return test.id().rpartition(".")[2]


class Program(unittest.TestProgram):
    """PERFGRADE_ONLY keeps the tests whose names contain it. A file that only skips exits as skipped."""

    def runTests(self):
        part = os.environ.get("PERFGRADE_ONLY", "")
        chosen = [test for test in tests_in(self.test) if re.sub(r"\W+", "_", part) in short_name(test)]
        if not chosen:
            sys.exit(f"No test here has `{part}` in its name")
        self.test, self.exit = unittest.TestSuite(chosen), False
        super().runTests()
        file = next(word for word in reversed(sys.argv) if word.endswith((".py", ".yaml")))
        for test, reason in self.result.skipped:
            print(f"skipped: {os.path.basename(file)} {test.id().split('.', 2)[-1]}: {reason}")
        if not self.result.wasSuccessful():
            sys.exit(1)
        skipped = [test for test, _ in self.result.skipped]
        sys.exit(SKIPPED if all(test in skipped for test in chosen) else 0)
