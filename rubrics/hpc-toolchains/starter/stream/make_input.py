"""make_input.py ELEMENTS SEED: writes bc.bin, which holds the array b and then the array c."""

import random
import sys

elements, seed = map(int, sys.argv[1:])
random.seed(seed)
with open("bc.bin", "wb") as file:
    for done in range(0, elements, 65536):
        file.write(random.randbytes(16 * min(65536, elements - done)))
