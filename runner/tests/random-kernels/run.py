#!/usr/bin/env python3
"""Compares random OpenCL C kernels on zesim with the same source compiled for the processor.

Each kernel runs in seven launch shapes, as scalar and as SIMD code, with and without checks.
Needs clang-15, llvm-spirv-15, gcc, and Level Zero's headers and loader.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
import batches
from batches import Batch, Expected

CODES = ["scalar", "simd"]


def execute(zesim: str, host: Path, batch: Batch, kernels: list[Expected], code: str, flags: list[str]) -> subprocess.CompletedProcess[str]:
    pairs = [word for kernel in kernels for word in (kernel.name, kernel.hash)]
    command = [zesim, "exec", "--timeout", "10", *flags, "--", str(host), "run", str(batch.reference), str(batch.module), *pairs]
    return subprocess.run(command, capture_output=True, text=True, check=False, env={**os.environ, "ZESIM_CODE": code})


def failures(zesim: str, host: Path, batch: Batch, code: str, flags: list[str]) -> Iterator[tuple[str, str]]:
    """Yields the name of each kernel that differs, ends the process or gets a report, and what happened."""
    kernels = batch.kernels
    while kernels:
        ran = execute(zesim, host, batch, kernels, code, flags)
        lines = ran.stdout.splitlines()
        for kernel, line in zip(kernels, lines, strict=False):
            if line != f"{kernel.name} agrees":
                yield kernel.name, line.removeprefix(f"{kernel.name} ")
            elif f"`{kernel.name}`" in ran.stderr:
                yield kernel.name, f"was reported\n{ran.stderr}"
        if len(lines) < len(kernels) or ran.returncode and not any(f"`{it.name}`" in ran.stderr for it in kernels):
            last = kernels[min(len(lines), len(kernels) - 1)]
            yield last.name, f"ended the process with status {ran.returncode}\n{ran.stderr}"
        kernels = kernels[len(lines) + 1:]


def compare(args: argparse.Namespace, folder: Path, seeds: range) -> tuple[int, set[str]]:
    """Returns how many kernels ran, and the names of those that failed."""
    batch, failed = batches.build(folder, seeds, mutants=False), set()
    for code in args.code or CODES:
        for flags in [["--check", args.check]] if args.check else [[], ["--no-checks"]]:
            for name, what in failures(args.zesim, folder / "host", batch, code, flags):
                failed.add(name)
                print(name, batch.level, code, *flags, what, flush=True)
    return len(batch.kernels), failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--zesim", default="zesim", help="the binary to test")
    parser.add_argument("--seed", type=int, default=0, help="that of the first kernel; kernel k12_8 has seed 12")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a folder for the sources, modules and results, which later runs reuse")
    parser.add_argument("--code", choices=CODES, action="append", help="run only this code")
    parser.add_argument("--check", metavar="LIST", help="run only with these checks, none of which may speak")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:
        folder = batches.prepare((args.keep or Path(scratch)).resolve())
        parts = batches.split(range(args.seed, args.seed + args.count))
        outcomes = list(pool.map(lambda seeds: compare(args, folder, seeds), parts))
    total, failed = sum(count for count, _ in outcomes), [name for _, names in outcomes for name in names]
    print(f"{total - len(failed)} of {total} kernels agree")
    if failed:
        seeds = sorted(int(name[1:].split("_")[0]) for name in failed)
        print("failing seeds:", *seeds, f"\nto keep one's source: --seed {seeds[0]} --count 1 --keep FOLDER")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
