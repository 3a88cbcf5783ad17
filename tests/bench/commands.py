"""Every command on a usual input and on one ten times the size, with its peer where it has one."""

import collections
import gzip
import json
import re
import shutil
import subprocess

import rust_class
from common import PERFGRADE, PRIVATE, SOURCE, header, peak_megabytes, row, timed
from harness import write_files
from small_lab import GOOD, RUBRIC, make_lab, program

SAMPLE_MS = 0.25


def measure(name, size, *arguments, peer=None, before=lambda: None):
    command = [PERFGRADE, *arguments]
    before()
    seconds = timed(command, cwd=PRIVATE)[0]
    before()
    ratio = f"{seconds / timed(peer, cwd=PRIVATE)[0]:.2f} of {peer[0]}'s" if peer else ""
    row(name, size, f"{seconds * 1e3:.0f} ms", f"{peak_megabytes(command, cwd=PRIVATE):.0f} MB", ratio)


def remove(*names):
    return lambda: subprocess.run(["rm", "-rf", *names], cwd=PRIVATE)


def measure_all(scale):
    remove("small", "work", "class", "root", "out", "handout")()
    files = {f"notes/{number}.txt": f"{number} " * 2000 for number in range(50 * scale)}
    size = f"{len(files)} files"
    lab = make_lab(PRIVATE / "small", RUBRIC.replace("output: {workload: small}", "output: {workload: loud}").replace(
        "checks:", f'  loud: {{build: plain, generate: [sh, -c, "echo -$(({50000 * scale} + {{seed}} % 999)) > input"], stdin: input, compare: {{tolerance: 1e-9}}}}\nchecks:'))
    loud = 'for (long i = n; i < 0; i++) printf("%s\\n", i);'
    write_files(lab / "starter", {**files, "main.c": program(40_000_000, loud % "%ld"), "Makefile": "main: main.c"})
    answer = (SOURCE / "docs/timing.md").read_text().replace("#", "") * scale
    write_files(PRIVATE / "work", {**files, **GOOD, "main.c": program(0, loud % "%ld.0"), "WRITEUP.md": "# Why\n" + answer})
    timed(["tar", "czf", "work.tar.gz", "work"], cwd=PRIVATE)
    measure("grade", size, "grade", lab, "work.tar.gz")
    measure("handout", size, "handout", lab, "-o", "handout", before=remove("handout"))
    shutil.copytree(PRIVATE / "work", PRIVATE / "handout", dirs_exist_ok=True)
    timed([PERFGRADE, "check", "handout"], cwd=PRIVATE)
    measure("check, unchanged", size, "check", "handout", "--only", "writeup,right")
    measure("init", size, "init", lab / "starter", "-o", "started", before=remove("started"))
    measure("verify", size, "verify", lab)
    measure("bundle", size, "bundle", lab, "-o", "bundle.zip")
    shutil.unpack_archive(PRIVATE / "bundle.zip", PRIVATE / "root/source")
    shutil.copytree(PRIVATE / "work", PRIVATE / "root/submission")
    timed([PERFGRADE, "gradescope", "--root", "root", "--prepare"], cwd=PRIVATE)
    measure("gradescope", size, "gradescope", "--root", "root")
    make_lab(lab)
    for number in range(4 * scale):
        write_files(PRIVATE / f"class/{number}", {**GOOD, "own": str(number)})
    measure("batch", f"{4 * scale} students", "batch", lab, "class", "-o", "out", before=remove("out"))
    profile = json.load(gzip.open(SOURCE / "rubrics/rust-samply/solution/profile.json.gz"))
    write_files(PRIVATE, {"profile.json": json.dumps({**profile, "threads": profile["threads"] * 20 * scale})})
    measure("profile", f"{(PRIVATE / 'profile.json').stat().st_size / 1e6:.1f} MB", "profile", "profile.json", peer=["jq", "length", "profile.json"])
    pair = [f"sleep {0.02 * scale}", f"sleep {0.01 * scale}"]
    measure("compare", f"{20 * scale} ms runs", "compare", *pair, peer=["hyperfine", "-N", *pair])


def own_time():
    """CPU time of perfgrade's own processes, the kernel's part included, by sampling."""
    crate = rust_class.make_crate("fast", 0, PRIVATE / "crates")
    timed(["perf", "record", "-q", "-N", "-e", "cpu-clock", "-c", round(SAMPLE_MS * 1e6), "-o", PRIVATE / "perf.data", PERFGRADE, "grade", rust_class.make_lab("memory"), crate])
    samples = re.findall(r"^ *(perfgrade\S*) +(\w+)$", timed(["perf", "script", "-i", PRIVATE / "perf.data", "-F", "comm,ip"])[1], re.M)
    parts = collections.Counter(name for name, _ in samples)
    in_kernel = sum(int(address, 16) >> 63 for _, address in samples)
    print(f"\nGrading the example crate: {len(samples) * SAMPLE_MS:.0f} ms in perfgrade itself, {in_kernel * SAMPLE_MS:.0f} of them in the kernel",
          {name: round(count * SAMPLE_MS) for name, count in parts.items()})


header("Command", "Input", "Time", "Largest process", "Ratio")
measure("doctor", "", "doctor")
for factor in (1, 10):
    measure_all(factor)
own_time()
