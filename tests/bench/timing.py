"""`perfgrade compare` beside `hyperfine -N`, on two runs of which one does twice the work.

timing.py [quiet|noisy] [KIND...] [SECONDS...] [trials=N]"""

import contextlib
import json
import random
import statistics
import subprocess
import sys

from common import PERFGRADE, PRIVATE, SOURCE, header, race, row, timed

WORK = PRIVATE / "work"


@contextlib.contextmanager
def neighbours(count):
    started = [subprocess.Popen([WORK, "neighbour", str(random.getrandbits(30))]) for _ in range(count)]
    try:
        yield
    finally:
        for neighbour in started:
            neighbour.kill()
            neighbour.wait()


def calibrate(kind, seconds):
    """The units for the faster run, and the true ratio: 2, less what starting a process costs."""
    times = race({"start": [WORK, kind, 0], "some": [WORK, kind, 4]}, 15)
    unit = (times["some"] - times["start"]) / 4
    units = max(1, round(seconds / 2 / unit))
    return units, (times["start"] + 2 * units * unit) / (times["start"] + units * unit)


def with_perfgrade(slow, fast):
    seconds, out = timed([PERFGRADE, "compare", slow, fast, "--format", "json"])
    return json.loads(out)["speedup"], seconds


def with_hyperfine(slow, fast):
    seconds, _ = timed(["hyperfine", "-N", slow, fast, "--export-json", PRIVATE / "hyperfine.json"])
    first, second = json.loads((PRIVATE / "hyperfine.json").read_text())["results"]
    return first["mean"] / second["mean"], seconds


def contest(kind, seconds, host, trials):
    units, truth = calibrate(kind, seconds)
    results = {with_perfgrade: [], with_hyperfine: []}
    with neighbours(2 if host == "noisy" else 0):
        for _ in range(trials):
            for tool in random.sample(list(results), 2):
                results[tool].append(tool(f"{WORK} {kind} {2 * units}", f"{WORK} {kind} {units}"))
    errors = [statistics.quantiles([abs(found / truth - 1) for found, _ in runs], n=10, method="inclusive")[8] for runs in results.values()]
    spent = [statistics.mean(taken for _, taken in runs) for runs in results.values()]
    row(host, kind, f"{seconds:g} s", trials, f"{errors[0]:.1%}", f"{errors[1]:.1%}", f"{errors[0] / errors[1]:.2f}",
        f"{spent[0]:.1f} s", f"{spent[1]:.1f} s", f"{spent[0] / spent[1]:.2f}")


def chosen(choices):
    return [choice for choice in choices if str(choice) in sys.argv] or choices


if __name__ == "__main__":
    timed(["cc", "-O2", "-pthread", SOURCE / "fixtures/work.c", "-o", WORK])
    count = next((int(word[7:]) for word in sys.argv if word.startswith("trials=")), 10)
    header("Host", "Work", "Slower run", "Trials", "Error", "hyperfine's", "Ratio", "Time", "hyperfine's", "Ratio")
    for condition in chosen(["noisy", "quiet"]):
        for work in chosen(["compute", "memory", "threads"]):
            for length in chosen([0.02, 0.25, 2]):
                contest(work, length, condition, count)
