"""The command line of every program here: `list`, or the cases to run. It prints PASS at its end."""

import sys
from collections.abc import Callable, Mapping


def main(cases: Mapping[str, Callable[[], object]]) -> None:
    if sys.argv[1:] == ["list"]:
        print(*cases, sep="\n")
        return
    unknown = [name for name in sys.argv[1:] if name not in cases]
    if unknown or not sys.argv[1:]:
        sys.exit(f"give `list`, or some of: {' '.join(cases)}")
    for name in sys.argv[1:]:
        cases[name]()
    # In one write, since ranks share their output.
    sys.stdout.write("PASS\n")
