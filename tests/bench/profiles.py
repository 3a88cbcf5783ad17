"""Reading profiles, beside jq and callgrind_annotate, at the usual size and at ten times that."""

import gzip
import json
import sys

from common import PERFGRADE, PRIVATE, header, peak_megabytes, race, row, timed
from harness import SAMPLES


def compare(label, file, peer, rounds):
    command = [PERFGRADE, "profile", file]
    times = race({"ours": command, "peer": [*peer, file]}, rounds)
    row(label, f"{file.stat().st_size / 1e6:.1f} MB", f"{times['ours'] * 1e3:.0f} ms", f"{peak_megabytes(command):.0f} MB",
        peer[0], f"{times['peer'] * 1e3:.0f} ms", f"{times['ours'] / times['peer']:.3f}")


header("Profile", "Size", "Time", "Memory", "Peer", "Its time", "Ratio")
sample = SAMPLES / "v49-samply-linux-25-threads.json.gz"
if sample.exists():
    profile = json.loads(gzip.decompress(sample.read_bytes()))
    for copies in (1, 10):
        (PRIVATE / "samply.json").write_text(json.dumps({**profile, "threads": profile["threads"] * copies}, separators=(",", ":")))
        compare("samply", PRIVATE / "samply.json", ["jq", "length"], 10 // copies + 2)

recorded = PRIVATE / "callgrind.out"
timed(["valgrind", "--tool=callgrind", "--cache-sim=yes", "--dump-instr=yes", f"--callgrind-out-file={recorded}", sys.executable, "-c", "import json"])
head, body = recorded.read_text().split("\nob=", 1)
for copies in (1, 10):
    recorded.write_text(head + ("\nob=" + body.rsplit("totals:", 1)[0]) * copies + "totals:" + body.rsplit("totals:", 1)[1])
    compare("callgrind", recorded, ["callgrind_annotate", "--auto=no"], 3)
