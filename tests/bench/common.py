"""What the benchmarks share. They print ratios that were measured side by side, and assert nothing."""

import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import SCRATCH, installed

SOURCE = Path(__file__).resolve().parents[2]
PRIVATE = SCRATCH / "bench"
PRIVATE.mkdir(mode=0o700)
PERFGRADE = installed() / "bin/perfgrade"


def timed(command, **options):
    """Runs a command, and returns its seconds and its output."""
    start = time.perf_counter()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == 0, f"{command}: {done.stdout[-2000:]}{done.stderr[-2000:]}"
    return time.perf_counter() - start, done.stdout


def race(commands, rounds):
    """The median seconds of each command, run in turn in random order."""
    times = {name: [] for name in commands}
    quiet = [(os.POSIX_SPAWN_OPEN, 1, "/dev/null", os.O_WRONLY, 0)]
    for _ in range(rounds):
        for name in random.sample(list(commands), len(commands)):
            words = [str(word) for word in commands[name]]
            start = time.perf_counter()
            _, status = os.waitpid(os.posix_spawnp(words[0], words, os.environ, file_actions=quiet), 0)
            times[name].append(time.perf_counter() - start)
            assert status == 0, words
    return {name: statistics.median(values) for name, values in times.items()}


def row(*cells):
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def peak_megabytes(command, **options):
    """Of the largest process that the command starts. GNU time is small, unlike this Python."""
    timed(["/usr/bin/time", "-f", "%M", "-o", PRIVATE / "peak", *command], **options)
    return int((PRIVATE / "peak").read_text().split()[-1]) / 1024
