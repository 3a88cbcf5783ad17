"""The cost of one confined launch, beside bubblewrap's with all namespaces."""

import os

from common import SCRATCH, header, installed, race, row

work = SCRATCH / "launch"
work.mkdir()
grants = [f"--read={path}" for path in ("/usr", "/opt", "/etc", "/proc", "/sys", "/dev/zero", "/dev/random", "/dev/urandom")]
uid = ["--uid=2010000001"] if os.geteuid() == 0 else []
times = race({
    "bare": ["/bin/true"],
    "perfgrade": [installed() / "libexec/perfgrade/perfgrade-sandbox", *uid, *grants, f"--write={work}", "--write=/dev/null",
                  f"--dir={work}", f"--scratch={SCRATCH}/tmp", "--stack=8388608", f"--cpu={min(os.sched_getaffinity(0))}", "--", "/bin/true"],
    "bubblewrap": ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "/bin/true"],
}, 1000)
ours, theirs = (times[name] - times["bare"] for name in ("perfgrade", "bubblewrap"))
header("Overhead of a launch", "perfgrade", "bubblewrap", "Ratio")
row("median of 1000", f"{ours * 1e3:.2f} ms", f"{theirs * 1e3:.2f} ms", f"{ours / theirs:.2f}")
