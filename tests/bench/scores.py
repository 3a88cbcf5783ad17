"""How steady scores are beside noisy neighbours, and what a very fast submission costs to time."""

import json
import shutil
import statistics

import yaml

from common import PERFGRADE, PRIVATE, SOURCE, header, row, timed
from timing import WORK, neighbours


def make_lab(units, divisor, check):
    lab = PRIVATE / "lab"
    shutil.rmtree(lab, ignore_errors=True)
    for tree, head in (("starter", ""), ("work", f"#define DIVISOR {divisor}\n")):
        (lab / tree).mkdir(parents=True)
        (lab / tree / "main.c").write_text(head + (SOURCE / "fixtures/work.c").read_text())
    (lab / "rubric.yaml").write_text(yaml.safe_dump({
        "format": 1, "starter": "starter",
        "builds": {"plain": {"command": {"run": "cc -O2 -pthread main.c -o main", "artifact": "main"}}},
        "workloads": {"timed": {"build": "plain", "args": ["compute", units], "expect": {"stdout": "done"}}},
        "checks": [{"id": "speed", "points": 100, **check}],
    }))
    return lab


def grade(lab):
    seconds, out = timed([PERFGRADE, "grade", lab, lab / "work", "--format", "json"])
    return seconds, json.loads(out)["score"]


SPEED = {"speed": {"workload": "timed", "curve": {1.2: 0, 4: 1}}}
timed(["cc", "-O2", "-pthread", SOURCE / "fixtures/work.c", "-o", WORK])
header("Case", "Result")
with neighbours(2):
    lab = make_lab(60, 1, SPEED)
    row("unchanged starter, noisy host", f"points in {sum(grade(lab)[1] > 0 for _ in range(100))} of 100 gradings")
    lab = make_lab(120, 2.19, SPEED)
    scores = [grade(lab)[1] for _ in range(20)]
    row("halfway up the curve, noisy host", f"{min(scores):.1f} to {max(scores):.1f} of 100 points in 20 gradings")

lab = make_lab(3000, 30, SPEED)
whole = statistics.median(grade(lab)[0] for _ in range(3))
starter = timed([WORK, "compute", 3000])[0]
row("30x faster, curve ends at 4x", f"{whole:.2f} s with both builds; one starter run takes {starter:.2f} s; ratio {whole / starter:.2f}")
