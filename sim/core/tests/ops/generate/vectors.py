"""Operations across the components of vectors, and on memory."""

import itertools
import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from typing import Any

import exact
from conversions import letter, narrowing_edges
from values import (
    MODES,
    REALS,
    Function,
    greatest,
    least,
    mangle,
    read,
    rounded,
    saturate,
    table,
    ulps,
    width,
)

Vector = tuple[Any, ...]
LENGTHS = (2, 3, 4, 8, 16)


def vector_type(ty: str, lanes: int) -> str:
    return ty if lanes == 1 else f"{ty}x{lanes}"


def dot(x: Vector, y: Vector) -> Fraction:
    return sum((Fraction(a) * Fraction(b) for a, b in zip(x, y, strict=True)), Fraction(0))


def norm(vector: Vector) -> Fraction:
    square = dot(vector, vector)
    return Fraction(math.isqrt(int(square * 4**1200)), 2**1200)


def geometry(ty: str, lanes: int) -> Iterator[str]:
    vector = vector_type(ty, lanes)
    small = [(3.0, -4.0, 12.0, 0.5), (0.25, 7.0, -1.0, 2.0), (0.0, -0.0, 0.0, 0.0)]
    ends = [
        tuple(rounded(ty, x * scale) for x in small[0]) for scale in (least(ty), greatest(ty) / 32)
    ]
    whole, ranged = [x[:lanes] for x in small], [x[:lanes] for x in small + ends]

    def names(name: str, count: int) -> list[str]:
        forms = [name] + [f"fast_{name}"] * (ty == "f32")
        return forms + [mangle(form, [vector] * count) for form in forms]

    def direction(x: Vector) -> Vector:
        if any(map(math.isnan, x)):
            return (math.nan,) * lanes
        if any(map(math.isinf, x)):
            x = tuple(exact.sign(a) if math.isinf(a) else 0 * a for a in x)
        return tuple(a and rounded(ty, Fraction(a) / norm(x)) for a in x)

    def distance(x: Vector, y: Vector) -> float:
        return rounded(
            ty, norm(tuple(Fraction(a) - Fraction(b) for a, b in zip(x, y, strict=True)))
        )

    def cross(x: Vector, y: Vector) -> Vector:
        return (*(x[i] * y[j] - x[j] * y[i] for i, j in ((1, 2), (2, 0), (0, 1))), 0.0)[:lanes]

    bound = ulps(2)
    yield table(
        names("length", 1), f"{vector} -> {ty}", lambda x: rounded(ty, norm(x)), [ranged], bound
    )
    yield table(names("distance", 2), f"{vector} {vector} -> {ty}", distance, [ranged] * 2, bound)
    special = [(math.inf, 1.0, -math.inf, -2.0)[:lanes], (math.nan, math.inf, 0.0, 1.0)[:lanes]]
    yield table(
        names("normalize", 1), f"{vector} -> {vector}", direction, [ranged + special], bound
    )
    pairs = [whole[:2]] * 2
    forms = ["OpDot"] * (lanes > 1) + [mangle("dot", [vector] * 2)]
    yield table(forms, f"{vector} {vector} -> {ty}", lambda x, y: float(dot(x, y)), pairs)
    if lanes > 1:
        signature, operands = f"{vector} {ty} -> {vector}", (whole, [-1.5, math.inf])
        yield table(
            ["OpVectorTimesScalar"], signature, lambda x, k: tuple(a * k for a in x), operands
        )
        forms = [mangle("fmax", [vector, ty])]
        yield table(forms, signature, lambda x, k: tuple(max(a, k) for a in x), operands)
    if lanes > 2:
        forms = ["cross", mangle("cross", [vector] * 2)]
        yield table(forms, f"{vector} {vector} -> {vector}", cross, pairs)


def integer_dot(x_signed: bool, y_signed: bool, to: str) -> Iterator[str]:
    vectors = [(1, 2, 3, 4), (-1, -1, -1, -1), (127, -128, 127, -128), (-128,) * 4]
    packed = [int.from_bytes(bytes(x % 256 for x in vector), "little") for vector in vectors]
    bits, signs = width(to), (letter(x_signed) + letter(y_signed)).lower()
    is_signed = x_signed or y_signed
    totals = [0, -1, (1 << (bits - 1)) - 1, 1 << (bits - 1)]

    def product(x: Vector | int, y: Vector | int) -> int:
        a, b = (vectors[packed.index(v)] if isinstance(v, int) else v for v in (x, y))
        return sum(read(i, 8, x_signed) * read(j, 8, y_signed) for i, j in zip(a, b, strict=True))

    def accumulate(x: Vector | int, y: Vector | int, total: int) -> int:
        return saturate(product(x, y) + read(total, bits, is_signed), bits, is_signed)

    def names(ty: str, op_suffix: str, name: str, total: str) -> list[str]:
        op = {"ss": "OpSDot", "uu": "OpUDot", "su": "OpSUDot"}.get(signs)
        found = [op + op_suffix + " PackedVectorFormat4x8Bit" * (ty == "i32")] if op else []
        name += f"_4x8packed_{signs}_{'int' if is_signed else 'uint'}" * (ty == "i32")
        types = "jj" if ty == "i32" else "Dv4_" + "hc"[x_signed]
        if ty != "i32":
            types += "S_" if x_signed == y_signed else "Dv4_" + "hc"[y_signed]
        return found + [f"_Z{len(name)}{name}{types}{total}"] * (to == "i32")

    forms: list[tuple[str, list[Any]]] = [("i8x4", vectors), ("i32", packed)]
    for ty, operands in forms:
        if found := names(ty, "", "dot", ""):
            yield table(found, f"{ty} {ty} -> {to}", product, [operands] * 2)
            found = names(ty, "AccSat", "dot_acc_sat", "ji"[is_signed])
            yield table(found, f"{ty} {ty} {to} -> {to}", accumulate, [operands] * 2 + [totals])


def choices() -> Iterator[str]:
    truths = [(False,) * 3, (False, True, False), (True,) * 3]
    signs = [(0, 1, 0x7F), (1, -128, 0), (-1, -2, -128)]
    for function in (any, all):
        name = function.__name__
        yield table([f"Op{name.title()}"], "boolx3 -> bool", function, [truths])
        names = [mangle(name, ["i8x3"])]
        yield table(names, "i8x3 -> i32", lambda x, f=function: f(a < 0 for a in x), [signs])
    names, operands = [mangle("isnan", ["f64x2"])], [[(math.nan, 1.0)]]
    yield table(names, "f64x2 -> i64x2", lambda x: tuple(-math.isnan(a) for a in x), operands)
    for ty in ("bool", "i8", "i24", "i64", "ptr", *REALS):
        options = "" if ty == "ptr" else "lanewise"
        signature = f"bool {ty} {ty} -> {ty}"
        yield table(["OpSelect"], signature, lambda c, x, y: x if c else y, [[0, 1]] * 3, options)
    yes, no = [(1.0, 2.0, 3.0)], [(4.0, 5.0, 6.0)]
    signature = "bool f32x3 f32x3 -> f32x3"
    yield table(["OpSelect"], signature, lambda c, x, y: x if c else y, [[0, 1], yes, no])

    def by_sign(x: Vector, y: Vector, mask: Vector) -> Vector:
        return tuple(b if m < 0 else a for a, b, m in zip(x, y, mask, strict=True))

    types = ["f32x3", "f32x3", "i32x3"]
    signature = " ".join(types) + " -> f32x3"
    yield table(["select", mangle("select", types)], signature, by_sign, [no, yes, signs])
    signature = "i8 i8 i8 -> i8"
    yield table(["select"], signature, lambda x, y, c: y if c else x, [[4], [5], [0, 1, -128]])
    for ty in REALS:
        signature, masks = f"{ty} {ty} {ty} -> {ty}", [[1.5], [-7.0], [0.0, -0.0]]
        yield table(["bitselect"], signature, lambda x, _, mask: x * exact.sign(mask), masks)


def shuffle(ty: str, lanes: int, picked: int, sources: int) -> str:
    name = "shuffle" + "2" * (sources == 2)
    types = [vector_type(ty, lanes)] * sources + [f"i{width(ty)}x{picked}"]
    operands = [
        [tuple(range(start * lanes + 1, (start + 1) * lanes + 1))] for start in range(sources)
    ]
    masks = [tuple(range(picked))[::-1], tuple(37 * lane - 1 for lane in range(picked))]

    def pick(*vectors: Vector) -> Vector:
        source = sum(vectors[:-1], ())
        return tuple(source[index % len(source)] for index in vectors[-1])

    signature = f"{' '.join(types)} -> {ty}x{picked}"
    return table([name, mangle(name, types)], signature, pick, [*operands, masks])


def reductions() -> Iterator[str]:
    def reduction(name: str, ty: str, function: Function, operands: list[Vector]) -> str:
        names = [f"llvm.vector.reduce.{name}.v4{ty}"]
        return table(names, f"{ty}x4 -> {ty}", lambda x: reduce(function, x), [operands])

    ints = [(1, 3, 7, 15), (-1, 127, -128, 9)]
    for name in ("add", "mul", "and", "or", "xor"):
        yield reduction(name, "i8", getattr(operator, f"__{name}__"), ints)
    for name, function in ("max", max), ("min", min):
        yield reduction(f"s{name}", "i8", function, ints)
        yield reduction(f"u{name}", "i8", function, [tuple(a % 256 for a in x) for x in ints])
    reals = [(1.5, -2.0, 8.0, 0.25), (math.nan, 3.0, -math.inf, 1.0)]
    yield reduction("fmax", "f32", exact.fmax, reals)
    yield reduction("fmin", "f32", exact.fmin, reals)
    for name in ("add", "mul"):
        names, step = [f"llvm.vector.reduce.f{name}.v4f32"], getattr(operator, name)
        yield table(names, "f32 f32x4 -> f32", lambda a, x, f=step: reduce(f, x, a), [[3.0], reals])


def transfers(ty: str, stored: str, lanes: int, is_aligned: bool) -> Iterator[str]:
    """Loads and stores of the second vector in an array."""
    stride = 4 if is_aligned and lanes == 3 else lanes
    memory, data = tuple(range(1, 2 * stride + 1)), tuple(range(-lanes, 0))
    vector, array = vector_type(ty, lanes), f"*{stored}x{len(memory)}"
    kind = "a" * is_aligned + "_half" * (ty != stored)
    generic, digits = ("n", str(lanes)) if lanes > 1 else ("", "")

    def load(index: int, memory: Vector) -> list[Vector]:
        return [memory[index * stride :][:lanes], memory]

    def store(data: Vector, index: int, memory: Vector) -> Vector:
        return memory[: index * stride] + data + memory[index * stride + lanes :]

    if ty != "f64" or stored == ty:
        names = [f"vload{kind}{generic} {digits}".strip()]
        names.append(mangle(f"vload{kind}{digits}", ["i64", f"*{stored}"]))
        yield table(names, f"i64 {array} -> {vector}", load, [[0, 1], [memory]])
    names = [
        f"vstore{kind}{generic}",
        mangle(f"vstore{kind}{digits}", [vector, "i64", f"*{stored}"]),
    ]
    if ty != stored:
        names.append(f"vstore{kind}{generic}_r RTZ")
    yield table(names, f"{vector} i64 {array} ->", store, [[data], [0, 1], [memory]])


def rounding_store(ty: str, mode: str) -> str:
    names = [f"vstore_half_r {mode}", mangle(f"vstore_half_{mode.lower()}", [ty, "i64", "*f16"])]
    names += ["vstore_half"] * (mode == "RTE")
    operands: list[list[Any]] = [narrowing_edges(ty, "f16"), [0], [7.0]]
    return table(names, f"{ty} i64 *f16 ->", lambda x, *_: rounded("f16", x, mode), operands)


def other_memory() -> Iterator[str]:
    def exchange(found: int, expected: int, desired: int) -> list[int]:
        return [found == expected, desired if found == expected else found, found]

    names = ["_Z30atomic_compare_exchange_strongPU3AS1VU7_AtomiciPU3AS1ii"]
    yield table(names, "*i32 *i32 i32 -> bool", exchange, [[1, -1], [1, 2], [9]])
    yield table(["prefetch"], "*i32 i64 ->", lambda x, _: x, [[5], [1, 1 << 40]])
    # The format is empty, or a lone percent sign.
    formats = [[(0, 0), (ord("%"), 0)]]
    yield table(["printf"], "*i8x2 -> i32", lambda text: [-(text[0] != 0), text], formats)


def tables() -> Iterator[str]:
    for ty, lanes in itertools.product(REALS, (1, 2, 3, 4)):
        yield from geometry(ty, lanes)
    for x_signed, y_signed, to in itertools.product((True, False), (True, False), ("i32", "i64")):
        yield from integer_dot(x_signed, y_signed, to)
    yield from choices()
    for (ty, lanes, picked), sources in itertools.product(
        [("i8", 16, 4), ("f16", 2, 8), ("f32", 4, 4), ("i64", 8, 16)], (1, 2)
    ):
        yield shuffle(ty, lanes, picked, sources)
    yield from reductions()
    for ty, lanes in itertools.product(("i8", "i16", "f32", "f64"), LENGTHS):
        yield from transfers(ty, ty, lanes, False)
    for ty, lanes in itertools.product(("f32", "f64"), (1, *LENGTHS)):
        yield from transfers(ty, "f16", lanes, False)
        if lanes > 1:
            yield from transfers(ty, "f16", lanes, True)
    for ty, mode in itertools.product(("f32", "f64"), MODES):
        yield rounding_store(ty, mode)
    yield from other_memory()
