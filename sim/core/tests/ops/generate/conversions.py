"""Conversions between all scalar types, in every rounding mode, and bitcasts."""

import itertools
import math
import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import exact
from values import (
    FORMATS,
    INTS,
    MODES,
    REALS,
    greatest,
    int_edges,
    least,
    mangle,
    read,
    real_edges,
    rounded,
    saturate,
    scalar,
    table,
    to_whole,
    unsigned,
    width,
)

C_NAMES = {
    "i8": "char", "i16": "short", "i32": "int", "i64": "long",
    "f16": "half", "f32": "float", "f64": "double",
}  # fmt: skip
SIGNS = (True, False)


def letter(is_signed: bool) -> str:
    return "S" if is_signed else "U"


def c_name(to: str, is_signed: bool) -> str:
    return "u" * (not is_signed) + C_NAMES[to]


def int_to_int(source: str, to: str, from_signed: bool) -> Iterator[str]:
    bits, signature = width(to), f"{source} -> {to}"
    limits = [(1 << (bits - 1)) + step for step in (-1, 0)] + [-(1 << (bits - 1)) - 1, 1 << bits]
    edges = dict.fromkeys(read(x, width(source), from_signed) for x in int_edges(source) + limits)
    op = f"Op{letter(from_signed)}Convert"

    def built_in(to_signed: bool, suffix: str) -> list[str]:
        if source != "i32" or to not in C_NAMES:
            return []
        return [mangle(f"convert_{c_name(to, to_signed)}{suffix}", [source], from_signed)]

    def saturating(names: list[str], to_signed: bool) -> str:
        names += built_in(to_signed, "_sat")
        return table(
            names, signature, lambda x: saturate(x, bits, to_signed), [[*edges]], "lanewise"
        )

    if source != to:
        names = [op, *built_in(True, ""), *built_in(False, "")]
        yield table(names, signature, int, [[*edges]], "lanewise")
        yield saturating([f"{op} +SaturatedConversion"], from_signed)
    yield saturating(
        [f"OpSatConvert{letter(from_signed)}To{letter(not from_signed)}"], not from_signed
    )


def real_to_int(source: str, to: str, is_signed: bool, mode: str) -> Iterator[str]:
    bits, op = width(to), f"OpConvertFTo{letter(is_signed)}"
    limits = [2.0 ** (bits - 1), 2.0**bits]
    near = [x + step for x in limits for step in (-0.5, 0, 1)]
    near += [rounded(source, Fraction(x) - Fraction(1, 4), "RTZ") for x in limits]
    edges = [real_edges(source, [least(source), 0.5, 0.75, 1.5, 2.5, *near, greatest(source)])]

    def saturated(x: float) -> int:
        finite = 0 if math.isnan(x) else max(min(x, 1e30), -1e30)
        return saturate(to_whole(Fraction(finite), mode), bits, is_signed)

    def plain(x: float) -> int | None:
        fits = math.isfinite(x) and saturated(x) == to_whole(Fraction(x), mode)
        return saturated(x) if fits else None

    names = [f"{op} +SaturatedConversion +{mode}"]
    if source == "f32" and to in C_NAMES:
        suffix = f"{c_name(to, is_signed)}_sat_{mode.lower()}"
        names += [
            mangle(f"convert_{suffix}", [source]),
            mangle(f"__spirv_{op[2:]}_R{suffix}", [source]),
        ]
    if mode == "RTZ":
        names.append(f"llvm.fpto{letter(is_signed).lower()}i.sat.{to}.{source}")
        yield table([op], f"{source} -> {to}", plain, edges, "lanewise")
    yield table(names, f"{source} -> {to}", saturated, edges, "lanewise")


def with_mode(op: str, source: str, to: str, is_signed: bool, mode: str) -> list[str]:
    names = [f"{op} +{mode}"] + [op] * (mode == "RTE")
    if source in ("i32", "f64"):
        names.append(mangle(f"convert_{C_NAMES[to]}_{mode.lower()}", [source], is_signed))
    return names


def int_to_real(source: str, to: str, is_signed: bool, mode: str) -> str:
    precision, bits = FORMATS[to][0], width(source)
    ties = [(1 << precision) + 1, (1 << precision) + 3, 65519, 65520]
    # Rounding twice, by way of `double`, would take this for a tie.
    ties.append((1 << 62) + (1 << (62 - precision)) + 1)
    edges = int_edges(source) + [sign * x for x in ties for sign in (1, -1)]
    operands = [[*dict.fromkeys(read(x, bits, is_signed) for x in edges)]]
    names = with_mode(f"OpConvert{letter(is_signed)}ToF", source, to, is_signed, mode)
    return table(names, f"{source} -> {to}", lambda x: rounded(to, x, mode), operands, "lanewise")


def narrowing_edges(source: str, to: str) -> list[float]:
    """Values on and beside the ties of the format `to`, at both of its ends and near one."""
    unit = 2.0 ** -FORMATS[to][0]
    ties = [least(to) / 2, least(to) * 1.5, 1 + unit, 1 + 3 * unit, greatest(to) * (1 + unit / 2)]
    nudges = [1 + step * 2.0 ** (2 - FORMATS[source][0]) for step in (-1, 0, 1)]
    near = [x * nudge for x in ties for nudge in nudges]
    return real_edges(source, [least(source), 0.1, *near, greatest(to), greatest(source)], 10)


def real_to_real(source: str, to: str, mode: str) -> str:
    names, edges = with_mode("OpFConvert", source, to, True, mode), [narrowing_edges(source, to)]
    return table(names, f"{source} -> {to}", lambda x: rounded(to, x, mode), edges, "lanewise")


def short_formats() -> Iterator[str]:
    def to_bfloat(x: float) -> int:
        return int.from_bytes(struct.pack(">f", rounded("bf16", x))[:2])

    def from_bfloat(x: int) -> Any:
        return struct.unpack(">f", unsigned(x, 16).to_bytes(2) + bytes(2))[0]

    edges = narrowing_edges("f32", "bf16")
    names = ["OpConvertFToBF16INTEL", mangle("intel_convert_bfloat16_as_ushort", ["f32"])]
    yield table(names, "f32 -> i16", to_bfloat, [edges], "lanewise")
    patterns = [[*dict.fromkeys(map(to_bfloat, edges))]]
    names = ["OpConvertBF16ToFINTEL", mangle("intel_convert_as_bfloat16_float", ["i16"], False)]
    yield table(names, "i16 -> f32", from_bfloat, patterns, "lanewise")
    edges = narrowing_edges("f32", "tf32")
    yield table(
        ["OpRoundFToTF32INTEL"], "f32 -> f32", lambda x: rounded("tf32", x), [edges], "lanewise"
    )


def c_rounding(ty: str) -> Iterator[str]:
    edges = [[sign * x for x in (0.25, 0.5, 1.5, 2.5, 1023.5) for sign in (1, -1)]]
    for name, function in ("rint", round), ("round", exact.ties_away):
        names = [f"llvm.l{name}.i64.{ty}", f"llvm.ll{name}.i64.{ty}"]
        yield table(names, f"{ty} -> i64", lambda x, f=function: int(exact.whole(f)(x)), edges)


def bitcast(source: str, to: str) -> str:
    def lanes(ty: str, pattern: int) -> tuple[Any, ...]:
        bits, count = width(ty), int(ty.partition("x")[2] or 1)
        fields = [unsigned(pattern >> bits * lane, bits) for lane in range(count)]
        if scalar(ty) not in REALS:
            return tuple(fields)
        code = ">" + "efd"[REALS.index(scalar(ty))]
        return tuple(struct.unpack(code, x.to_bytes(bits // 8))[0] for x in fields)

    patterns = [0, 0x8000_0000_8000_8000, int.from_bytes(bytes(range(0x11, 0x77, 3)))]
    results = {repr(lanes(source, pattern)): lanes(to, pattern) for pattern in patterns}
    operands = [[lanes(source, pattern) for pattern in patterns]]
    return table(["OpBitcast"], f"{source} -> {to}", lambda x: results[repr(x)], operands)


def tables() -> Iterator[str]:
    ints = (*INTS, "i24")
    for source, to, is_signed in itertools.product((*ints, "i4"), ints, SIGNS):
        yield from int_to_int(source, to, is_signed)
    for real, whole, is_signed, mode in itertools.product(REALS, ints, SIGNS, MODES):
        yield from real_to_int(real, whole, is_signed, mode)
        yield int_to_real(whole, real, is_signed, mode)
    for (source, to), mode in itertools.product(itertools.permutations(REALS, 2), MODES):
        yield real_to_real(source, to, mode)
    for ty in REALS:
        yield from c_rounding(ty)
    yield from short_formats()
    for types in (
        "i16 f16 i8x2", "i24 i8x3", "i32 f32 f16x2 i8x4 i4x8", "i16x3 i24x2",
        "i64 f64 ptr f32x2 i16x4", "f64x4 f16x16 i32x8",
    ):  # fmt: skip
        yield from itertools.starmap(bitcast, itertools.permutations(types.split(), 2))
    for ty in ("i32", "i64"):
        yield table(["OpConvertPtrToU"], f"ptr -> {ty}", int, [int_edges("i64")])
        edges = [unsigned(x, width(ty)) for x in int_edges(ty)]
        yield table(["OpConvertUToPtr"], f"{ty} -> ptr", int, [edges])
