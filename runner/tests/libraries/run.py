#!/usr/bin/env python3
"""Installs the libraries from PyPI, and runs our programs for them on zesim, each case in a process.

The environments take about 14 GB in $ZESIM_TOOLS/libraries. It also needs Python 3.12, and the tools
of .ci/install-tools.
"""

import argparse
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from catalogue import ENVIRONMENTS, LIBRARIES, Library

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TOOLS = Path(os.environ.get("ZESIM_TOOLS", CACHE / "zesim-tools")).resolve()
SECONDS_PER_CASE = 600


def install(name: str, python: str) -> Path:
    """The folder is marked when complete, so that an interrupted install is made again."""
    prefix, wanted = TOOLS / "libraries" / name, "\n".join(ENVIRONMENTS[name])
    mark = prefix / ".complete"
    if mark.exists() and mark.read_text() == wanted:
        return prefix
    print(f"installing {name}", file=sys.stderr)
    subprocess.run([python, "-m", "venv", "--clear", prefix], check=True)
    for packages in ENVIRONMENTS[name]:
        subprocess.run([prefix / "bin/pip", "install", "--quiet", "--no-compile", *packages.split()], check=True)
    if name == "compiler":
        # conda-forge's DPC++ has no OpenMP, and looks for it only in its own folder.
        subprocess.run(["cp", "--archive", "--link", "--no-clobber", f"{TOOLS}/dpcpp/.", prefix], check=False)
    mark.write_text(wanted)
    return prefix


class Bench:
    """Where one library's program is built and run."""

    def __init__(self, name: str, python: str) -> None:
        self.library = LIBRARIES[name]
        prefix = install(self.library.environment, python)
        self.variables = os.environ | {
            "HERE": str(HERE),
            "PREFIX": str(prefix),
            "DPCPP": str(TOOLS / "dpcpp"),
            "PATH": f"{prefix}/bin:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": str(prefix / "lib"),
            "PYTHONPYCACHEPREFIX": str(prefix / "bytecode"),
        }
        self.variables.pop("PYTHONDONTWRITEBYTECODE", None)
        self.folder = prefix / "builds" / f"{name}-{digest(self.library)}"
        if not (self.folder / "built").exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            self.require(self.library.build)
            (self.folder / "built").touch()

    def shell(self, command: str) -> subprocess.CompletedProcess[str]:
        limited = ["timeout", "--kill-after=5", str(SECONDS_PER_CASE), "sh", "-c", command]
        return subprocess.run(
            limited,
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )

    def require(self, command: str) -> str:
        done = self.shell(command)
        if done.returncode:
            sys.exit(f"`{command}` failed:\n{done.stderr}")
        return done.stdout

    def run(self, zesim: str, case: str) -> subprocess.CompletedProcess[str]:
        library = self.library
        return self.shell(f"{zesim} {library.options} -- {library.launcher} {library.program} {case}")


def digest(library: Library) -> str:
    sources = [file.read_bytes() for file in sorted(HERE.glob("*.c*")) if file.name in library.build]
    return hashlib.sha256(b"".join([library.build.encode(), *sources])).hexdigest()[:12]


def is_as_expected(library: Library, case: str, done: subprocess.CompletedProcess[str]) -> bool:
    if case in library.failing:
        return done.returncode != 0 and library.failing[case][0] in done.stderr
    return done.returncode == 0 and done.stdout.count("PASS") == library.ranks


def check(name: str, bench: Bench, zesim: str, text: str) -> bool:
    library = bench.library
    cases = [case for case in bench.require(f"{library.program} list").split() if text in case]
    passed, is_well = 0, bool(cases)
    for case in cases:
        done = bench.run(f"{zesim} exec", case)
        if not is_as_expected(library, case, done):
            is_well = False
            last = (done.stdout + done.stderr).splitlines()[-8:]
            print(f"{name} {case}: unexpected, status {done.returncode}", *last, sep="\n    ", flush=True)
        elif case in library.failing:
            print(f"{name} {case}: fails, since {library.failing[case][1]}")
        else:
            passed += 1
    print(f"{name}: {passed} of {len(cases)} pass", flush=True)
    return is_well


def compare(name: str, bench: Bench, zesim: str, text: str) -> bool:
    """The verdict `ignored` is for a library that has no SYCL runtime build anything."""
    library, is_well = bench.library, True
    ignored = shlex.join(f"--ignore={part}" for part in library.varying)
    cases = bench.require(f"{library.program} list").split()
    for case in [case for case in cases if text in case and case not in library.failing]:
        done = bench.run(f"{zesim} compare {ignored}", case)
        verdict = "\n".join(done.stdout.splitlines()[2:]) or done.stderr
        is_well &= verdict.startswith(("same", "ignored"))
        print(f"{name} {case}: {verdict}", flush=True)
    return is_well


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=f"of {', '.join(LIBRARIES)}; all by default")
    parser.add_argument("--zesim", default="zesim")
    parser.add_argument("--python", default="python3.12", help="makes the environments")
    parser.add_argument("--case", default="", metavar="TEXT", help="only the cases whose names hold this")
    parser.add_argument("--compare", action="store_true", help="print what `zesim compare` says of each case")
    options = parser.parse_args()
    if unknown := [name for name in options.libraries if name not in LIBRARIES]:
        parser.error(f"there is no library `{unknown[0]}`")
    zesim = shutil.which(options.zesim) or sys.exit(f"{options.zesim} is missing; name it with --zesim")
    if not (TOOLS / "dpcpp").exists():
        sys.exit(f"{TOOLS / 'dpcpp'} is missing; .ci/install-tools installs it")
    action, command = compare if options.compare else check, shlex.quote(os.path.abspath(zesim))
    try:
        names = options.libraries or LIBRARIES
        results = [action(name, Bench(name, options.python), command, options.case) for name in names]
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot install or run: {error}")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
