#!/usr/bin/env python3
"""Time six kernels on a Level Zero driver beside the CPU peers, in one run.

    bench/kernels.py --peer oclgrind -- zesim exec --
    bench/kernels.py --large --peer pocl --peer intel-cpu -- zesim exec --no-checks --

Needs Debian's gcc, clang-15, llvm-spirv-15, libze-dev, ocl-icd-opencl-dev, oclgrind and
pocl-opencl-icd. intel-cpu is the runtime in $ZESIM_TOOLS/dpcpp (default ~/.cache/zesim-tools).
A speed-up above 1 means that the driver is faster than the peer. Only intel-cpu starts from the
same SPIR-V as the driver, so only its cold figure compares like with like.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

SOURCES = Path(__file__).resolve().parent / "kernels"
KERNELS = SOURCES / "kernels.cl"
TOOLS = Path(os.environ.get("ZESIM_TOOLS", Path.home() / ".cache/zesim-tools"))


class Result(NamedTuple):
    seconds: float
    checksum: float


Rows = dict[str, Result]
Command = list[str | Path]


def build(folder: Path) -> None:
    host = SOURCES / "host.c"
    clang = ["clang-15", "-cl-std=CL1.2", "-target", "spir64", "-O2", "-emit-llvm", "-c"]
    steps: list[Command] = [
        ["gcc", "-O2", host, "-DOPENCL", "-lOpenCL", "-o", "cl"],
        ["gcc", "-O2", host, "-lze_loader", "-o", "ze"],
        [*clang, KERNELS, "-o", "kernels.bc"],
        ["llvm-spirv-15", "kernels.bc", "-o", "kernels.spv"],
    ]
    for step in steps:
        subprocess.run(step, cwd=folder, check=True)


def measure(command: Command, **env: str) -> Rows:
    output = subprocess.check_output(command, env=os.environ | env, text=True)
    rows = map(str.split, output.splitlines())
    return {name: Result(float(seconds), float(checksum)) for name, seconds, checksum in rows}


def measure_peer(peer: str, folder: Path, size: str) -> Rows:
    host = folder / "cl"
    if peer == "oclgrind":
        return measure(["oclgrind", host, KERNELS, size])
    if peer == "pocl":
        return measure([host, KERNELS, size], OCL_ICD_VENDORS="pocl.icd", POCL_KERNEL_CACHE="0")
    return measure(
        [host, folder / "kernels.spv", size],
        OCL_ICD_VENDORS=f"{TOOLS}/dpcpp/etc/OpenCL/vendors",
        LD_LIBRARY_PATH=f"{TOOLS}/dpcpp/lib",
    )


def compare(peer: str, theirs: Rows, ours: Rows) -> None:
    for name, (_, checksum) in theirs.items():
        if not math.isclose(checksum, ours[name].checksum, rel_tol=1e-4):
            sys.exit(f"{name}: checksum {ours[name].checksum} differs from {peer}'s {checksum}")
    ratios = {name: row.seconds / max(ours[name].seconds, 1e-6) for name, row in theirs.items()}
    cold = ratios.pop("cold")
    print(f"vs {peer}: cold {cold:.2f}x, kernels {statistics.geometric_mean(ratios.values()):.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--large", action="store_true", help="sizes too large for Oclgrind")
    parser.add_argument(
        "--peer", action="append", default=[], choices=["oclgrind", "pocl", "intel-cpu"]
    )
    parser.add_argument("launcher", nargs="*", help="the command that selects the driver")
    args = parser.parse_args()
    size = "large" if args.large else "small"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder)
        results = {peer: measure_peer(peer, folder, size) for peer in args.peer}
        if args.launcher:
            command = [*args.launcher, folder / "ze", folder / "kernels.spv", size]
            results["driver"] = measure(command)

    for who, rows in results.items():
        times = (f"{name} {row.seconds * 1e3:.2f} ms" for name, row in rows.items())
        print(f"{who:10}", ", ".join(times))
    for peer in args.peer if args.launcher else ():
        compare(peer, results[peer], results["driver"])


if __name__ == "__main__":
    main()
