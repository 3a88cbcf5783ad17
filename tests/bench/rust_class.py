"""Submissions to the Rust lab, of mixed quality and all distinct.

The lab is bound by memory, so its speedups move with the host's other guests. Its compute-bound
twin has about the same run times, and shows what happens on a quiet machine."""

import functools
import shutil

from common import PRIVATE, SOURCE
from harness import cargo_package

CALL = "let distance = geom::nearest(&survey, probe);"
SPIN = "std::hint::black_box((0..{} * 25_000).fold(probe as u64 + 1, |x, _| {{ let y = x ^ x << 13; let z = y ^ y >> 7; z ^ z << 17 }}));"
# How many of each kind a class of 40 has.
MIX = {"fast": 18, "partly fast": 8, "unoptimised": 6, "wrong": 5, "broken": 3}


def replace(file, old, new):
    file.write_text(file.read_text().replace(old, new))


@functools.cache
def make_lab(bound):
    lab = shutil.copytree(SOURCE / "rubrics/rust-samply", PRIVATE / f"{bound}-lab")
    (lab / "secret").write_text("benchmark")
    if bound == "compute":
        replace(lab / "rubric.yaml", "60001", "2003")
        replace(lab / "starter/data/generate_points.py", "60001", "2003")
        replace(lab / "starter/src/main.rs", CALL, CALL + SPIN.format(20))
    return lab


def hot_line(kind, number, bound):
    passes = 4 + number % 4
    if kind == "partly fast" and bound == "memory":
        return f"let distance = (0..{passes}).map(|n| geom::nearest(&survey, probe + n)).rev().fold(0.0, |a: f64, b| a * 0.0 + b);"
    if kind in ("fast", "partly fast") and bound == "compute":
        return CALL + SPIN.format(2 if kind == "fast" else passes * 3 // 2)
    return {"wrong": CALL.replace(");", ") * 1.001;"), "broken": "nonsense"}.get(kind, CALL)


def make_crate(kind, number, folder, bound="memory"):
    work = PRIVATE / "work"
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(make_lab(bound) / "solution", work)
    if kind == "unoptimised":
        shutil.copytree(make_lab(bound) / "starter/src", work / "src", dirs_exist_ok=True)
    replace(work / "src/main.rs", CALL, hot_line(kind, number, bound))
    replace(work / "src/main.rs", "usage:", f"usage ({number}):")
    folder.mkdir(exist_ok=True)
    return shutil.copy(cargo_package(work), folder / f"{number:04}-{kind.replace(' ', '-')}.crate")


def make_class(folder, bound):
    kinds = [kind for kind, count in MIX.items() for _ in range(count)]
    return [make_crate(kinds[number * 7 % len(kinds)], number, folder, bound) for number in range(len(kinds))]
