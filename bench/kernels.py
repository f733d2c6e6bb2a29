#!/usr/bin/env python3
"""Time sets of kernels on a Level Zero driver beside the CPU peers, in one run.

    bench/kernels.py --peer oclgrind -- zesim exec --
    bench/kernels.py --peer oclgrind-races -- zesim exec --check race,uninit --
    bench/kernels.py --large --peer pocl --peer intel-cpu -- zesim exec --no-checks --
    bench/kernels.py --large --set sycl --peer intel-cpu -- zesim exec --no-checks --

Needs Debian's gcc, clang-15, llvm-spirv-15, libze-dev, ocl-icd-opencl-dev, oclgrind and
pocl-opencl-icd. intel-cpu and icpx are those in $ZESIM_TOOLS/dpcpp (default ~/.cache/zesim-tools).
A time is the median over several processes of the best launch in each. A speed-up above 1 means
that the driver is faster than the peer. Only intel-cpu starts from the same SPIR-V as the driver,
so only its cold figure compares like with like, and only it can run the set sycl.
"""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

SOURCES = Path(__file__).resolve().parent / "kernels"
DPCPP = Path(os.environ.get("ZESIM_TOOLS", Path.home() / ".cache/zesim-tools")) / "dpcpp"
INTEL = {"OCL_ICD_VENDORS": f"{DPCPP}/etc/OpenCL/vendors", "LD_LIBRARY_PATH": f"{DPCPP}/lib"}
OPENCL_SETS = ["kernels", "everyday", "fields"]
PEERS = ["oclgrind", "oclgrind-races", "pocl", "intel-cpu"]
DRIVER = "driver"


class Result(NamedTuple):
    seconds: float
    checksum: float


class Command(NamedTuple):
    words: list[str | Path]
    env: dict[str, str]


Rows = dict[str, Result]


def call(*words: str | Path) -> None:
    subprocess.run(words, check=True, env=os.environ | {"PATH": f"{os.environ['PATH']}:{DPCPP}/bin"})


def build_opencl(name: str, folder: Path, large: bool, launcher: list[str]) -> dict[str, Command]:
    """Returns the command with which each peer and the driver run the set."""
    source, bitcode, spirv = SOURCES / f"{name}.cl", folder / f"{name}.bc", folder / f"{name}.spv"
    opencl, level_zero = folder / "cl", folder / "ze"
    if not opencl.exists():
        call("gcc", "-O2", SOURCES / "host.c", "-DOPENCL", "-lOpenCL", "-o", opencl)
        call("gcc", "-O2", SOURCES / "host.c", "-lze_loader", "-o", level_zero)
    call("clang-15", "-cl-std=CL1.2", "-target", "spir64", "-O2", "-emit-llvm", "-c", source, "-o", bitcode)
    call("llvm-spirv-15", bitcode, "-o", spirv)
    work = ["4" if large else "2"]
    for kernel, kind, *sizes in map(str.split, re.findall(r"(?m)^// work (.*)", source.read_text())):
        work.append(",".join([kernel, *(sizes[2:] if large else sizes[:2]), kind]))
    return {
        "oclgrind": Command(["oclgrind", opencl, source, *work], {}),
        "oclgrind-races": Command(["oclgrind", "--data-races", opencl, source, *work], {}),
        "pocl": Command([opencl, source, *work], {"OCL_ICD_VENDORS": "pocl.icd", "POCL_KERNEL_CACHE": "0"}),
        "intel-cpu": Command([opencl, spirv, *work], INTEL),
        DRIVER: Command([*launcher, level_zero, spirv, *work], {}),
    }


def build_sycl(folder: Path, large: bool, launcher: list[str]) -> dict[str, Command]:
    call("icpx", "-fsycl", "-O2", SOURCES / "sycl.cpp", "-o", folder / "sycl")
    words: list[str | Path] = [folder / "sycl", "4", "1024" if large else "128"]
    return {
        "intel-cpu": Command(words, INTEL | {"ONEAPI_DEVICE_SELECTOR": "opencl:cpu"}),
        DRIVER: Command([*launcher, *words], INTEL | {"ONEAPI_DEVICE_SELECTOR": "level_zero:gpu"}),
    }


def measure_once(command: Command) -> Rows:
    output = subprocess.check_output(command.words, env=os.environ | command.env, text=True)
    rows = map(str.split, output.splitlines())
    return {name: Result(float(seconds), float(checksum)) for name, seconds, checksum in rows}


def measure(commands: dict[str, Command], runs: int) -> dict[str, Rows]:
    """The contestants take turns, so that a busy spell does not fall on one alone."""
    rounds = [{who: measure_once(command) for who, command in commands.items()} for _ in range(runs)]
    return {
        who: {
            name: Result(statistics.median(each[who][name].seconds for each in rounds), row.checksum)
            for name, row in rows.items()
        }
        for who, rows in rounds[0].items()
    }


def speed_ups(peer: str, theirs: Rows, ours: Rows) -> dict[str, float]:
    for name, (_, checksum) in theirs.items():
        if not math.isclose(checksum, ours[name].checksum, rel_tol=1e-4):
            sys.exit(f"{name}: checksum {ours[name].checksum} differs from {peer}'s {checksum}")
    return {name: row.seconds / max(ours[name].seconds, 1e-6) for name, row in theirs.items()}


def print_table(name: str, results: dict[str, Rows], ratios: dict[str, dict[str, float]]) -> None:
    print(f"{name:16}", *(f"{who + ' ms':>18}" for who in results), *(f"{'vs ' + peer:>18}" for peer in ratios))
    for kernel in next(iter(results.values())):
        times = (f"{rows[kernel].seconds * 1e3:18.2f}" for rows in results.values())
        print(f"  {kernel:14}", *times, *(f"{of_peer[kernel]:17.2f}x" for of_peer in ratios.values()))


def summary(ratios: dict[str, float]) -> str:
    worst = min(ratios, key=ratios.__getitem__)
    return f"mean {statistics.geometric_mean(ratios.values()):.2f}x, worst {ratios[worst]:.2f}x ({worst})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--large", action="store_true", help="sizes too large for Oclgrind")
    parser.add_argument("--set", action="append", choices=[*OPENCL_SETS, "sycl"], help="by default all but sycl")
    parser.add_argument("--peer", action="append", default=[], choices=PEERS)
    parser.add_argument("--runs", type=int, default=3, help="the processes that each median is taken over")
    parser.add_argument("launcher", nargs="*", help="the command that selects the driver")
    args = parser.parse_args()
    sets, contestants = args.set or OPENCL_SETS, args.peer + [DRIVER] * bool(args.launcher)
    if not contestants or args.runs < 1:
        parser.error("there is nothing to run")
    if "sycl" in sets and set(args.peer) - {"intel-cpu"}:
        parser.error("only intel-cpu can run the set sycl")

    overall: dict[str, dict[str, float]] = {peer: {} for peer in args.peer if args.launcher}
    with tempfile.TemporaryDirectory() as folder:
        for name in sets:
            how = (Path(folder), args.large, args.launcher)
            commands = build_sycl(*how) if name == "sycl" else build_opencl(name, *how)
            results = measure({who: commands[who] for who in contestants}, args.runs)
            ratios = {peer: speed_ups(peer, results[peer], results[DRIVER]) for peer in overall}
            print_table(name, results, ratios)
            for peer, of_peer in ratios.items():
                cold = of_peer.pop("cold")
                overall[peer] |= of_peer
                print(f"{name} vs {peer}: cold {cold:.2f}x, {summary(of_peer)}\n", flush=True)
    for peer, of_peer in overall.items():
        print(f"all {len(of_peer)} kernels vs {peer}: {summary(of_peer)}")


if __name__ == "__main__":
    main()
