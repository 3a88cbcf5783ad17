"""make_input.py COUNT SEED writes values.bin: COUNT random 32-bit numbers."""

import random
import sys

with open("values.bin", "wb") as file:
    file.write(random.Random(sys.argv[2]).randbytes(4 * int(sys.argv[1])))
