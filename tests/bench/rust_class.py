"""Submissions to the Rust lab, of mixed quality and all distinct."""

import shutil

from common import PRIVATE, SOURCE
from harness import cargo_package

LAB = PRIVATE / "lab"
CALL = "let distance = geom::nearest(&survey, probe);"
# How many of each kind a class of 40 has.
MIX = {"fast": 18, "partly fast": 8, "unoptimised": 6, "wrong": 5, "broken": 3}


def make_crate(kind, number, folder):
    if not LAB.exists():
        shutil.copytree(SOURCE / "rubrics/rust-samply", LAB)
        (LAB / "secret").write_text("benchmark")
    work = PRIVATE / "work"
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(LAB / "solution", work)
    if kind == "unoptimised":
        shutil.copytree(LAB / "starter/src", work / "src", dirs_exist_ok=True)
    changed = {"partly fast": f"let distance = (0..{4 + number % 4}).map(|n| geom::nearest(&survey, probe + n)).rev().fold(0.0, |a: f64, b| a * 0.0 + b);",
               "wrong": CALL.replace(");", ") * 1.001;"), "broken": "nonsense"}.get(kind, CALL)
    main = work / "src/main.rs"
    main.write_text(main.read_text().replace(CALL, changed).replace("usage:", f"usage ({number}):"))
    folder.mkdir(exist_ok=True)
    return shutil.copy(cargo_package(work), folder / f"{number:04}-{kind.replace(' ', '-')}.crate")


def make_class(folder):
    kinds = [kind for kind, count in MIX.items() for _ in range(count)]
    return [make_crate(kinds[number * 7 % len(kinds)], number, folder) for number in range(len(kinds))]
