#!/usr/bin/env python3
"""Writes points.csv, a survey of weather stations, to the current folder."""

import argparse
import random


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=4)
    parser.add_argument("--count", type=int, default=60001)
    options = parser.parse_args()
    draw = random.Random(options.seed)
    with open("points.csv", "w", encoding="ascii") as points:
        for _ in range(options.count):
            x, y, z = (draw.random() * 1000 for _ in range(3))
            points.write(f"st-{draw.getrandbits(48):012x},{x:.3f},{y:.3f},{z:.3f}\n")


if __name__ == "__main__":
    main()
