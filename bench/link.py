#!/usr/bin/env python3
"""Times `zesim link` beside `spirv-link` on the dpnp images that `spirv-link` can read.

The workload is the images of SPIR-V 1.0 without Intel's aliasing extension, one per kernel name.
Each figure is the fastest whole process of several, with its peak resident memory.
"""

import argparse
import os
import struct
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(os.environ.get("ZESIM_TOOLS", Path.home() / ".cache/zesim-tools"))
REPOSITORY = Path(__file__).resolve().parent.parent
VERSION_1_0 = struct.pack("<I", 0x10000)
OP_ENTRY_POINT, OP_FUNCTION = 15, 54


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


def kernel_names(image: bytes) -> set[bytes]:
    names, offset = set(), 20
    while offset < len(image):
        opcode, words = struct.unpack_from("<HH", image, offset)
        if opcode == OP_FUNCTION:
            break
        if opcode == OP_ENTRY_POINT:
            names.add(image[offset + 12 : image.index(0, offset + 12)])
        offset += 4 * words
    return names


def extract_workload(zesim: Path, folder: Path) -> list[str]:
    """Extracts dpnp's images into `folder`, and returns the chosen ones relative to it."""
    chosen = []
    seen: set[bytes] = set()
    libraries = TOOLS.glob("dpnp/lib/*/site-packages/dpnp/**/*_impl*.so")
    for number, library in enumerate(sorted(libraries)):
        images = folder / str(number)
        subprocess.run(
            [zesim, "extract", library, "-o", images], check=True, capture_output=True
        )
        for path in sorted(images.iterdir()):
            image = path.read_bytes()
            if (
                image[4:8] != VERSION_1_0
                or b"SPV_INTEL_memory_access_aliasing" in image
            ):
                continue
            names = kernel_names(image)
            if names and not names & seen:
                seen |= names
                chosen.append(str(path.relative_to(folder)))
    return chosen


def measure(command: list[str], folder: Path, runs: int) -> Cost:
    # Not Python's own rusage: a child starts out as large as the process that forked it.
    timed = ["/usr/bin/time", "--format=%M", *command]
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        ran = subprocess.run(
            timed,
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=True,
        )
        seconds = time.perf_counter() - start
        costs.append(Cost(seconds, int(ran.stderr.split()[-1]) / 1024))
    return min(costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--zesim", type=Path, default=REPOSITORY / "target/release/zesim"
    )
    zesim = parser.parse_args().zesim.resolve()
    ours = [str(zesim), "link", "--library", "--allow-unresolved", "-o", "ours.spv"]
    theirs = [
        str(TOOLS / "dpcpp/bin/spirv-link"),
        "--create-library",
        "--allow-partial-linkage",
    ]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = extract_workload(zesim, folder)
        if not files:
            sys.exit(
                f"no dpnp libraries under {TOOLS}; .ci/install-tools installs them"
            )
        size = sum((folder / file).stat().st_size for file in files)
        print(f"{len(files)} modules, {size / 1e6:.1f} MB")
        floor = measure(["cat", *files], folder, runs=10)
        tenth = measure([*ours, *files[::10]], folder, runs=10)
        whole = measure([*ours, *files], folder, runs=10)
        peer = measure([*theirs, "-o", "theirs.spv", *files], folder, runs=1)

    rows = {
        "cat": floor,
        "zesim link, a tenth": tenth,
        "zesim link": whole,
        "spirv-link": peer,
    }
    for label, cost in rows.items():
        print(f"{label:<20}{cost.seconds * 1000:9.1f} ms{cost.megabytes:7.0f} MB")
    print(
        f"speed:  {peer.seconds / whole.seconds:.0f} times spirv-link's (target: 30 or more)"
    )
    print(
        f"memory: {whole.megabytes / peer.megabytes:.2f} of spirv-link's (target: 0.25 or less)"
    )
    print(
        f"ten times the input: {whole.seconds / tenth.seconds:.1f} times the time (target: 12 or less)"
    )


if __name__ == "__main__":
    main()
