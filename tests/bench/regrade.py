"""`perfgrade batch` beside the script that a TA would write, and rescoring as the class grows."""

import csv
import json
import os
from pathlib import Path

from common import PERFGRADE, PRIVATE, header, peak_megabytes, row, timed
from rust_class import LAB, make_class

SCRIPT = """
mkdir -p script/data && cd script && (cd data && python3 "$1/starter/data/generate_points.py")
cp -r "$1/starter" . && (cd starter && cargo build -q --release) && starter/target/release/sluggy > expected
for crate in "$2"/*.crate; do
    rm -rf one && mkdir one && tar xzf "$crate" -C one --strip-components 1
    (cd one && cargo build -q --release 2>/dev/null) || continue
    one/target/release/sluggy | grep nearest | diff -q - <(grep nearest expected) || continue
    hyperfine starter/target/release/sluggy one/target/release/sluggy
done
"""


def batch(export):
    return [PERFGRADE, "batch", LAB, export, "-o", PRIVATE / "out"]


crates = [Path(crate) for crate in make_class(PRIVATE / "class")]
ours, _ = timed(batch(PRIVATE / "class"))
theirs, _ = timed(["bash", "-c", SCRIPT, "script", LAB, PRIVATE / "class"], cwd=PRIVATE)
scores = {entry["student"]: float(entry["score"]) for entry in csv.DictReader(open(PRIVATE / "out/grades.csv", encoding="utf-8-sig"))}
gaps = [abs(json.loads(timed([PERFGRADE, "grade", LAB, crate, "--format", "json"])[1])["score"] - scores[crate.stem]) for crate in crates[:8]]
header("Submissions", "batch", "Script", "Speed", "Largest gap to `grade`, in 8")
row(len(crates), f"{ours:.0f} s", f"{theirs:.0f} s", f"{theirs / ours:.1f}x", f"{max(gaps):.2f} of 12 points")

header("Submissions rescored", "Time", "Memory")
for count in (300, 3000):
    export = PRIVATE / f"class-{count}"
    export.mkdir()
    for number in range(count):
        os.link(crates[number % len(crates)], export / f"student-{number}.crate")
    memory = peak_megabytes(batch(export))
    rubric = LAB / "rubric.yaml"
    rubric.write_text(rubric.read_text().replace("points: 4", "points: 41"))
    row(count, f"{timed(batch(export))[0]:.2f} s", f"{memory:.0f} MB")
