"""make_input.py SIZE SEED: writes the matrices a.bin and b.bin."""

import array
import random
import sys

size, seed = map(int, sys.argv[1:])
random.seed(seed)
for name in ("a.bin", "b.bin"):
    with open(name, "wb") as file:
        # Positive numbers do not cancel, so any order of adding stays within the tolerance.
        array.array("d", [random.random() for _ in range(size * size)]).tofile(file)
