"""Compiles batches of kernels to SPIR-V and for the processor, and keeps them with their expected results."""

import hashlib
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import kernel

HERE = Path(__file__).resolve().parent
CLANG = ["clang-15", "-cl-std=CL2.0", "-w", "-fno-strict-aliasing", "-include", str(HERE / "prelude.h")]
EXTENSIONS = "+SPV_INTEL_arbitrary_precision_integers,+SPV_INTEL_function_pointers"
SIZE = 50


@dataclass
class Expected:
    name: str
    hash: str
    # For a mutant whose bug is reached, the check that must find it.
    check: str


@dataclass
class Batch:
    level: str
    reference: Path
    module: Path
    kernels: list[Expected]


def call(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def prepare(root: Path) -> Path:
    """Returns a folder that holds the host program, and is named after all that its contents depend on."""
    sources = [path for path in sorted(HERE.iterdir()) if path.is_file() and path.name != "run.py"]
    folder = root / hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "host").exists():
        call("gcc", "-O2", "-Wall", "-rdynamic", HERE / "host.c", HERE / "reference.c", "-lze_loader", "-o", folder / "host")
    return folder


def split(seeds: range) -> list[range]:
    """Cuts at multiples of the size, so that a seed's level does not depend on where a run starts."""
    starts = range(seeds.start - seeds.start % SIZE, seeds.stop, SIZE)
    return [range(max(start, seeds.start), min(start + SIZE, seeds.stop)) for start in starts]


def widen_switch(match: re.Match[str]) -> str:
    narrow, selector, rest = match.groups()
    wide = f"%wide{match.start()}"
    return f"{wide} = sext {narrow} {selector} to i32\n  switch i32 {wide}" + rest.replace(f"{narrow} ", "i32 ")


def build_module(source: Path, level: str, module: Path) -> None:
    text, bitcode = source.with_suffix(".ll"), source.with_suffix(".bc")
    # The closed form of a loop's sum can need 65 bits.
    options = [level, "-fno-slp-vectorize", "-fno-vectorize", "-mllvm", "-replexitval=never"]
    # LLVM 15 merges equal sub-group operations from the two arms of a branch, which changes who takes part.
    options += ["-mllvm", "-simplifycfg-sink-common=false", "-mllvm", "-simplifycfg-hoist-common=false"]
    call(*CLANG, "-target", "spir64", *options, "-S", "-emit-llvm", source, "-o", text)
    # Debian's translator cannot take `freeze` or a switch on less than a byte, and drops the sign of an `i1`.
    code = re.sub(r"= freeze (<.*?>|\w+) ([^,\n]+)", r"= bitcast \1 \2 to \1", text.read_text())
    code = re.sub(r"sitofp i1 (%\w+) to (\w+)", r"select i1 \1, \2 -1.0, \2 0.0", code)
    text.write_text(re.sub(r"switch (i[1-7]) (%\w+)(,.*?\])", widen_switch, code, flags=re.DOTALL))
    call("clang-15", "-target", "spir64", "-w", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm", text, "-o", bitcode)
    call("llvm-spirv-15", f"--spirv-ext={EXTENSIONS}", "--spirv-allow-unknown-intrinsics", bitcode, "-o", module)
    text.unlink()
    bitcode.unlink()


def build(folder: Path, seeds: range, mutants: bool) -> Batch:
    """Batches take turns at -O0 and -O2. One that the folder holds already is not built again."""
    level = "-O2" if seeds.start // SIZE % 2 else "-O0"
    source = folder / f"{'mutants' if mutants else 'kernels'}-{seeds.start}-{seeds.stop - 1}.cl"
    reference, module, table = (source.with_suffix(suffix) for suffix in (".so", ".spv", ".expected"))
    if not table.exists():
        kernels = [made for made in map(kernel.mutant if mutants else kernel.intact, seeds) if made]
        if not kernels:
            return Batch(level, reference, module, [])
        source.write_text("".join(made.source for made in kernels))
        build_module(source, level, module)
        call(*CLANG, "-DHOST", "-cl-no-stdinc", "-O0", "-ffp-contract=off", "-fPIC", "-shared", source, "-lm", "-o", reference)
        lines = call(folder / "host", "expect", reference, *(made.name for made in kernels)).splitlines()
        rows = [(*line.split(), made.check) for line, made in zip(lines, kernels, strict=True)]
        table.write_text("".join(f"{name} {digest} {check * int(needed)}\n" for name, digest, needed, check in rows))
    return Batch(level, reference, module, [Expected(*row.split(" ")) for row in table.read_text().splitlines()])
