#!/usr/bin/env python3
"""make_maps.py SEED COUNT SMALLEST LARGEST: writes maps.txt to the current folder."""

import random
import sys


def main() -> None:
    seed, count, smallest, largest = (int(word) for word in sys.argv[1:5])
    draw = random.Random(seed)
    with open("maps.txt", "w", encoding="ascii") as maps:
        for _ in range(count):
            size = draw.randint(smallest, largest)
            cells = [["."] * size for _ in range(size)]
            # In a large town, closures keep away from the corners, where they would leave no work.
            margin = 3 if size > 9 else 0
            for _ in range(2):
                row, col = (draw.randrange(margin, size - margin) for _ in range(2))
                cells[row][col] = "#"
            print(size, *("".join(row) for row in cells), sep="\n", file=maps)


if __name__ == "__main__":
    main()
