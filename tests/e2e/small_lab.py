"""A quick lab in C, for the tests of what surrounds grading."""

from harness import write_files

RUBRIC = """format: 1
name: Lab 4
starter: starter
builds: {plain: {command: {run: cc -w main.c, artifact: a.out}}}
workloads:
  small: {build: plain, generate: [sh, "{rubric}/make.sh"], stdin: input, limits: {seconds: 1}}
checks:
  - {id: writeup, points: 2, writeup: {}}
  - {id: right, points: 3, output: {workload: small}}
  - {id: speed, points: 5, needs: right, speed: {workload: small, curve: {2: 0, 4: 1}, budget: 1}}
"""


def program(work=0, extra=""):
    return (f"#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nint main(void) {{ long n; scanf(\"%ld\", &n); {extra}\n"
            f"for (volatile long i = 0; i < {work}; i++) {{}} printf(\"%ld\\n\", n); }}\n")


SLOW = program(40_000_000)
WRITEUP = {"WRITEUP.md": "# Why\nBecause.\n"}
GOOD = {"main.c": program(), **WRITEUP}
WRONG = {"main.c": program(extra="n++;"), **WRITEUP}
ENDLESS = {"main.c": program(extra="for (;;) {}"), **WRITEUP}


def make_lab(folder, rubric=RUBRIC):
    """Its generator has no seed, so the expected output is right only beside the stored input."""
    return write_files(folder, {"rubric.yaml": rubric, "starter/main.c": SLOW, "starter/WRITEUP.md": "# Why\n",
                                "make.sh": "od -An -N3 -tu4 /dev/urandom > input\n"})
