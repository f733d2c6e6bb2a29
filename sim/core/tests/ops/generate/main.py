#!/usr/bin/env python3
"""Writes the tables of expected results, which ../table.rs explains. Needs mpmath.

The results come from exact arithmetic, from mpmath, and from the C library for the special
operands that C's Annex F settles. None comes from zesim or from the `libm` crate that it calls.
"""

import argparse
from pathlib import Path

import conversions
import integers
import reals
import values
import vectors

HEADER = "# Written by ../generate/main.py; ../table.rs explains the format.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path(__file__).parent.parent / "tables")
    parser.add_argument("--random", type=int, default=0, help="seeded operands to add to each list")
    options = parser.parse_args()
    values.Sampling.extra = options.random
    options.output.mkdir(parents=True, exist_ok=True)
    for module in (conversions, integers, reals, vectors):
        text = HEADER + "".join(module.tables())
        (options.output / f"{module.__name__}.txt").write_text(text)


if __name__ == "__main__":
    main()
