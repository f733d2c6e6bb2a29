#!/usr/bin/env python3
"""Compares random OpenCL C kernels on zesim with the same source compiled for the processor.

Each kernel runs in seven launch shapes, as scalar and as SIMD code, with and without checks.
With --check race,uninit,align,usage they must also raise no alarm. With --mutants each lacks one
barrier or initialisation that the reference has seen to be needed, and a check must find that.
Needs clang-15, llvm-spirv-15, gcc, and Level Zero's headers and loader.
"""

import argparse
import json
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
# The share of the mutants that must be caught. An optimiser may turn a bug into something else.
CAUGHT = 0.95


def execute(zesim: str, host: Path, batch: Batch, kernels: list[Expected], code: str, flags: list[str]) -> subprocess.CompletedProcess[str]:
    pairs = [word for kernel in kernels for word in (kernel.name, kernel.hash)]
    command = ["timeout", str(30 + 4 * len(kernels)), zesim, "exec", "--timeout", "10", *flags, "--", str(host), "run", str(batch.reference), str(batch.module), *pairs]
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


def hunt(args: argparse.Namespace, folder: Path, seeds: range) -> tuple[int, set[str]]:
    """Returns how many mutants ran, and the names of those that their check missed."""
    batch, missed = batches.build(folder, seeds, mutants=True), set()
    mutants = [kernel for kernel in batch.kernels if kernel.check]
    with tempfile.NamedTemporaryFile() as summary:
        for mutant in mutants:
            flags = ["--check", mutant.check, "--summary", summary.name]
            ran = execute(args.zesim, folder / "host", batch, [mutant], (args.code or [""])[0], flags)
            if all(report["check"] != mutant.check for report in json.loads(Path(summary.name).read_text())["reports"]):
                missed.add(mutant.name)
                print(mutant.name, batch.level, f"was missed by {mutant.check}\n{ran.stderr}", end="", flush=True)
    return len(mutants), missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--zesim", default="zesim", help="the binary to test")
    parser.add_argument("--seed", type=int, default=0, help="that of the first kernel; kernel k12_8 has seed 12")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="a folder for the sources, modules and results, which later runs reuse")
    parser.add_argument("--code", choices=CODES, action="append", help="run only this code")
    parser.add_argument("--check", metavar="LIST", help="run only with these checks, none of which may speak")
    parser.add_argument("--mutants", action="store_true", help="take something out of each kernel that has it")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:
        folder = batches.prepare((args.keep or Path(scratch)).resolve())
        parts = batches.split(range(args.seed, args.seed + args.count))
        outcomes = list(pool.map(lambda seeds: (hunt if args.mutants else compare)(args, folder, seeds), parts))
    total, failed = sum(count for count, _ in outcomes), [name for _, names in outcomes for name in names]
    print(f"{total - len(failed)} of {total}", "mutants are caught" if args.mutants else "kernels agree")
    if failed:
        seeds = sorted(int(name[1:].split("_")[0]) for name in failed)
        print("failing seeds:", *seeds, f"\nto keep one's source: --seed {seeds[0]} --count 1 --keep FOLDER")
    return total == 0 or len(failed) > (1 - CAUGHT) * total * args.mutants


if __name__ == "__main__":
    sys.exit(main())
