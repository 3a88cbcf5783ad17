"""`perfgrade batch` beside the script that a TA would write, and rescoring as the class grows.

regrade.py [memory|compute]"""

import csv
import json
import os
import sys
from pathlib import Path

from common import PERFGRADE, PRIVATE, header, peak_megabytes, row, timed
from rust_class import make_class, make_lab, replace

SCRIPT = """
rm -rf script && mkdir -p script/data && cd script && (cd data && python3 "$1/starter/data/generate_points.py")
cp -r "$1/starter" . && (cd starter && cargo build -q --release) && starter/target/release/sluggy > expected
for crate in "$2"/*.crate; do
    rm -rf one && mkdir one && tar xzf "$crate" -C one --strip-components 1
    (cd one && cargo build -q --release 2>/dev/null) || continue
    one/target/release/sluggy | grep nearest | diff -q - <(grep nearest expected) || continue
    hyperfine starter/target/release/sluggy one/target/release/sluggy
done
"""


def batch(bound, export):
    return [PERFGRADE, "batch", make_lab(bound), export, "-o", PRIVATE / f"{bound}-out"]


def grade(bound, crate):
    return json.loads(timed([PERFGRADE, "grade", make_lab(bound), crate, "--format", "json"])[1])["score"]


def race_the_script(bound, export, crates):
    ours, _ = timed(batch(bound, export))
    theirs, _ = timed(["bash", "-c", SCRIPT, "script", make_lab(bound), export], cwd=PRIVATE)
    with open(PRIVATE / f"{bound}-out/grades.csv", encoding="utf-8-sig") as table:
        scores = {entry["student"]: float(entry["score"]) for entry in csv.DictReader(table)}
    # One of each kind, and of each speed on the slope of the curve.
    chosen = {(crate.stem[5:], int(crate.stem[:4]) % 4 if "partly" in crate.stem else 0): crate for crate in crates}.values()
    alone = {crate: grade(bound, crate) for crate in chosen}
    gap = max(abs(score - scores[crate.stem]) for crate, score in alone.items())
    own_gap = max(abs(score - grade(bound, crate)) for crate, score in alone.items() if "partly" in crate.stem)
    row(bound, f"{ours:.0f} s", f"{theirs:.0f} s", f"{theirs / ours:.1f}x", f"{gap:.2f} in {len(alone)}", f"{own_gap:.2f}")


def rescore(bound, crates, count):
    export = PRIVATE / f"class-{count}"
    export.mkdir()
    for number in range(count):
        os.link(crates[number % len(crates)], export / f"student-{number}.crate")
    memory = peak_megabytes(batch(bound, export))
    replace(make_lab(bound) / "rubric.yaml", "points: 4", "points: 41")
    row(count, f"{timed(batch(bound, export))[0]:.2f} s", f"{memory:.0f} MB")


header("Lab", "batch", "Script", "Speed", "Largest gap to `grade`", "Between two `grade`s")
for work in sys.argv[1:] or ["memory", "compute"]:
    handed_in = [Path(crate) for crate in make_class(PRIVATE / work, work)]
    race_the_script(work, PRIVATE / work, handed_in)

header("Submissions rescored", "Time", "Memory")
for size in (300, 3000):
    rescore(work, handed_in, size)
