"""Types, edge values, exact rounding, and the text of a table."""

import itertools
import math
import random
import struct
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

# Takes the operands, and gives the result: a list if there are several, a tuple for a vector, and
# None where the specification leaves it open.
Function = Callable[..., Any]

INTS = ("i8", "i16", "i32", "i64")
REALS = ("f16", "f32", "f64")
MODES = ("RTE", "RTZ", "RTP", "RTN")
# The bits of precision and the greatest exponent.
FORMATS = {
    "f16": (11, 15),
    "f32": (24, 127),
    "f64": (53, 1023),
    "bf16": (8, 127),
    "tf32": (11, 127),
}
MANGLED = {
    "i8": "ch", "i16": "st", "i32": "ij", "i64": "lm",
    "f16": ("Dh", "Dh"), "f32": "ff", "f64": "dd",
}  # fmt: skip


class Sampling:
    """How many random operands join each list of edge values."""

    extra = 0


def scalar(ty: str) -> str:
    return ty.lstrip("*&").split("x")[0]


def width(ty: str) -> int:
    return {"bool": 1, "ptr": 64}.get(scalar(ty)) or int(scalar(ty)[1:])


def unsigned(x: int, bits: int) -> int:
    return x % (1 << bits)


def signed(x: int, bits: int) -> int:
    return unsigned(x + (1 << (bits - 1)), bits) - (1 << (bits - 1))


def read(x: int, bits: int, is_signed: bool) -> int:
    return signed(x, bits) if is_signed else unsigned(x, bits)


def saturate(x: int, bits: int, is_signed: bool) -> int:
    least = -(1 << (bits - 1)) if is_signed else 0
    return max(least, min(x, least + (1 << bits) - 1))


def exponent(x: Fraction) -> int:
    """The floor of log2(|x|)."""
    guess = x.numerator.bit_length() - x.denominator.bit_length()
    return guess if abs(x) >= Fraction(2) ** guess else guess - 1


def to_whole(x: Fraction, mode: str) -> int:
    modes: dict[str, Function] = {"RTE": round, "RTZ": int, "RTP": math.ceil, "RTN": math.floor}
    return int(modes[mode](x))


def greatest(ty: str) -> float:
    precision, top = FORMATS[ty]
    return math.ldexp(2 - 2.0 ** (1 - precision), top)


def least(ty: str) -> float:
    precision, top = FORMATS[ty]
    return math.ldexp(1, 2 - top - precision)


def rounded(ty: str, value: Fraction | float, mode: str = "RTE") -> float:
    """The value in a floating-point format. Zeros, infinities and NaN pass through."""
    if value == 0 or isinstance(value, float) and not math.isfinite(value):
        return float(value)
    exact, sign = Fraction(value), -1.0 if value < 0 else 1.0
    unit = max(Fraction(2) ** (exponent(exact) + 1 - FORMATS[ty][0]), Fraction(least(ty)))
    magnitude = abs(to_whole(exact / unit, mode) * unit)
    if magnitude <= greatest(ty):
        return sign * float(magnitude)
    overflows = mode in ("RTE", "RTN" if value < 0 else "RTP")
    return sign * (math.inf if overflows else greatest(ty))


def int_edges(ty: str, few: bool = False) -> list[int]:
    bits = width(ty)
    top = 1 << (bits - 1)
    edges = [0, 1, -1, top - 1, top] + ([] if few else [3, -7, 0x5A3C_96E1_F00D_B427])
    chance = random.Random(ty)
    count = Sampling.extra // (8 if few else 1)
    edges += [chance.getrandbits(bits) >> chance.randrange(bits) for _ in range(count)]
    return list(dict.fromkeys(signed(x, bits) for x in edges))


def real_edges(ty: str, positive: Iterable[float], share: float = 1) -> list[float]:
    """Special values, the given ones and `share` of the random ones, each with both signs."""
    chance = random.Random(ty)
    precision, top = FORMATS[ty]
    ranges = itertools.cycle([(-2, 2), (-9, 9), (2 - top - precision, top)])
    count = int(Sampling.extra * share)
    extra = [math.ldexp(1 + chance.random(), chance.randint(*next(ranges))) for _ in range(count)]
    edges = dict.fromkeys(rounded(ty, x) for x in [0, *positive, *extra, math.inf])
    return [sign * x for x in edges for sign in (1, -1)] + [math.nan]


def mangle(name: str, types: Sequence[str], is_signed: bool = True) -> str:
    """OpenCL C's name for an overload, with references back to a repeated vector type."""
    codes: list[str] = []
    for ty in types:
        code = MANGLED[scalar(ty)][not is_signed]
        if "x" in ty:
            code = f"Dv{ty.split('x')[1]}_{code}"
        codes.append("PU3AS1" + code if ty[0] in "*&" else code)
    rest = ["S_" if code == codes[0] and code.startswith("Dv") else code for code in codes[1:]]
    return f"_Z{len(name)}{name}{codes[0]}{''.join(rest)}"


def show_real(ty: str, x: float) -> str:
    """The shortest text that reads back as `x`."""

    def reads_back(text: str) -> bool:
        value = float(text)
        if ty != "f64" and abs(value) <= greatest("f32"):
            value = struct.unpack("f", struct.pack("f", value))[0]
        return rounded(ty, value) == x

    texts = (f"{x:.{digits}g}" for digits in range(1, 18))
    return next((text for text in texts if reads_back(text)), str(x))


def show(ty: str, value: Any) -> str:
    if value is None:
        return "?"
    if isinstance(value, tuple):
        return ",".join(show(ty, lane) for lane in value)
    if scalar(ty) in REALS:
        return show_real(scalar(ty), value)
    return str(int(value)) if scalar(ty) == "bool" else f"{signed(value, width(ty)):x}"


def table(
    names: Iterable[str],
    signature: str,
    function: Function,
    operands: Sequence[Sequence[Any]],
    options: str = "",
) -> str:
    """Applies a function to every combination of operands."""
    inputs, outputs = (side.split() for side in signature.split("->"))
    outputs += [ty for ty in inputs if ty[0] in "*&"]
    inputs = [ty for ty in inputs if ty[0] != "&"]

    def cell(*row: Any) -> str:
        result = function(*row)
        results = result if isinstance(result, list) else [result] * len(outputs)
        return ";".join(show(ty, x) for ty, x in zip(outputs, results, strict=True))

    lines = [f"\n= {signature} : {options}".rstrip(" :"), "@ " + " | ".join(names)]
    lines.append("| " + " ".join(show(inputs[-1], x) for x in operands[-1]))
    for leading in itertools.product(*operands[:-1]):
        label = "".join(show(ty, x) + " " for ty, x in zip(inputs, leading, strict=False))
        lines.append(label + "| " + " ".join(cell(*leading, last) for last in operands[-1]))
    return "\n".join(lines) + "\n"


def ulps(bound: float) -> str:
    """The option for an error bound. The table's own rounding takes up half a unit of it."""
    return f"ulps={math.floor(bound - 0.5)}" if bound >= 1.5 else ""
