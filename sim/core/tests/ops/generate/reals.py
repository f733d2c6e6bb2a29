"""Operations on floating-point values, with the error bounds of OpenCL's full profile."""

import math
import operator
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import exact
import mpmath  # type: ignore[import-untyped,import-not-found,unused-ignore]
from exact import annex_f, over_pi, rational
from values import (
    FORMATS,
    REALS,
    Function,
    greatest,
    least,
    mangle,
    real_edges,
    rounded,
    table,
    ulps,
)

# Each has its bound for `float` and `double`; `half`'s is 2, or 4 where this is 16.
ELEMENTARY: dict[str, tuple[Function, int]] = {
    "acos": (mpmath.acos, 4),
    "acosh": (mpmath.acosh, 4),
    "asin": (mpmath.asin, 4),
    "asinh": (mpmath.asinh, 4),
    "atan": (mpmath.atan, 5),
    "atanh": (mpmath.atanh, 5),
    "cbrt": (lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)), 2),
    "cos": (mpmath.cos, 4),
    "cosh": (mpmath.cosh, 4),
    "erf": (mpmath.erf, 16),
    "erfc": (lambda x: mpmath.erfc(min(max(x, -40), 40)), 16),
    "exp": (mpmath.exp, 3),
    "exp2": (lambda x: 2**x, 3),
    "exp10": (lambda x: 10**x, 3),
    "expm1": (mpmath.expm1, 3),
    # OpenCL sets no bound on it.
    "lgamma": (lambda x: mpmath.re(mpmath.loggamma(x)), 16),
    "log": (mpmath.log, 3),
    "log2": (lambda x: mpmath.log(x, 2), 3),
    "log10": (mpmath.log10, 3),
    "log1p": (mpmath.log1p, 2),
    "sin": (mpmath.sin, 4),
    "sinh": (mpmath.sinh, 4),
    "tan": (mpmath.tan, 5),
    "tanh": (mpmath.tanh, 5),
    "tgamma": (mpmath.gamma, 16),
}
FUNCTIONS = {name: annex_f(name, function) for name, (function, _) in ELEMENTARY.items()}
RELAXED = "cos divide exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan"
INTRINSICS = (
    "acos asin atan atan2 ceil copysign cos cosh exp exp10 exp2 fabs floor fma ldexp log log10"
    " log2 pow rint round sin sinh sqrt tan tanh trunc"
)
COMPARISONS: dict[str, tuple[Function, str]] = {
    "Equal": (operator.eq, "isequal"),
    "NotEqual": (operator.ne, "islessgreater"),
    "LessThan": (operator.lt, "isless"),
    "LessThanEqual": (operator.le, "islessequal"),
    "GreaterThan": (operator.gt, "isgreater"),
    "GreaterThanEqual": (operator.ge, "isgreaterequal"),
}


def is_unordered(x: float, y: float) -> bool:
    return math.isnan(x) or math.isnan(y)


class Reals:
    """The operations of one type."""

    def __init__(self, ty: str) -> None:
        self.ty = ty
        precision, top = FORMATS[ty]
        self.unit, self.least_normal = 2.0**-precision, 2.0 ** (1 - top)
        ends = [least(ty), greatest(ty)]
        near_ties = [0.5 - self.unit / 2, 0.5, 1 - self.unit, 1, 1 + 2 * self.unit, 1.5, 2, 2.5]
        large = [
            math.pi,
            10.75,
            (top + 1) * math.log(2),
            0.5 / self.unit + 1,
            2.0 ** (top // 2 + 1),
        ]
        self.many = real_edges(ty, [*ends, self.least_normal, 1e-3, 0.3, *near_ties, *large], 20)
        self.some = real_edges(ty, [*ends, 0.3, 1, 3], 0.5)
        self.few = real_edges(ty, [1 + 2 * self.unit], 0.05)

    def spellings(self, names: str, types: Sequence[str]) -> list[str]:
        """Adds the relaxed, LLVM and OpenCL C forms of the names in OpenCL.std."""
        found = []
        for name in names.split():
            if name.startswith("llvm."):
                found.append(f"{name}.{self.ty}")
            elif name.startswith("cl:"):
                found.append(mangle(name[3:], types))
            elif name.startswith("Op") or "_common" in name or name == "fclamp":
                found.append(name)
            else:
                full = [] if name in ("divide", "recip") else [name]
                relaxed = [f"half_{name}", f"native_{name}"] if name in RELAXED.split() else []
                forms = full + relaxed if self.ty == "f32" else full
                found += forms + [mangle(form, types) for form in forms]
                if self.ty == "f64" and name in INTRINSICS.split():
                    found.append(f"llvm.{name}.f64")
        return found

    def table(
        self,
        names: str,
        function: Function,
        operands: int | Sequence[Sequence[Any]] = 1,
        bound: float = 0,
        signature: str = "",
    ) -> str:
        """In a signature, T stands for the type."""
        if isinstance(operands, int):
            operands = [[self.many, self.some, self.few][operands - 1]] * operands
        signature = (signature or "T " * len(operands) + "-> T").replace("T", self.ty)
        inputs, outputs = (side.split() for side in signature.split("->"))
        outputs += [ty[1:] for ty in inputs if ty[0] == "&"]

        def evaluate(*row: Any) -> list[Any]:
            result = function(*row)
            pairs = zip(outputs, result if isinstance(result, list) else [result], strict=True)
            return [rounded(ty, x) if ty in REALS and x is not None else x for ty, x in pairs]

        if self.ty == "f16" and bound:
            bound = 4 if bound == 16 else 2
        options = f"lanewise {ulps(bound)}"
        return table(self.spellings(names, inputs), signature, evaluate, operands, options)

    def arithmetic(self) -> Iterator[str]:
        table = self.table
        yield table("OpFNegate", operator.neg)
        yield table("OpArithmeticFenceEXT llvm.arithmetic.fence llvm.canonicalize", float)
        yield table("OpFAdd", rational(operator.add), 2)
        yield table("OpFSub", rational(operator.sub), 2)
        yield table("OpFMul", rational(operator.mul), 2)
        yield table("OpFDiv divide", exact.divide, 2)
        yield table("OpFRem fmod", exact.rest(int), 2)
        yield table("OpFMod", exact.modulo, 2)
        yield table("remainder", exact.rest(round), 2)
        yield table("remquo", exact.remquo, 2, signature="T T &i32 -> T")
        cancelling = [*self.few, -rounded(self.ty, 1 + 4 * self.unit), least(self.ty)]
        yield table("fma OpFmaKHR", exact.fma, [self.few, self.few, cancelling])
        yield table("mad llvm.fmuladd", exact.fma, [[0.5, -3.0, math.inf]] * 3)
        yield table("fdim", lambda x, y: 0 if x <= y else rational(operator.sub)(x, y), 2)
        yield table("mix", lambda x, y, a: x + (y - x) * a, [[-2.0, 1.5]] * 2 + [[0, 0.25, 1.0]])
        yield table("smoothstep", exact.smoothstep, [[-1.0], [3.0], [-2, -1, 0, 1, 2.5, 3, 9]])
        yield table("step", lambda edge, x: float(not x < edge), 2)
        yield table("sqrt", exact.sqrt)
        yield table("rsqrt", exact.rsqrt, bound=0 if self.ty == "f16" else 2)
        if self.ty == "f32":
            yield table("recip", lambda x: exact.divide(1, x))

    def parts(self) -> Iterator[str]:
        """Signs, order, whole parts and exponents."""
        table, whole, fmax, fmin = self.table, exact.whole, exact.fmax, exact.fmin
        yield table("fabs", abs)
        yield table("copysign", math.copysign, [self.some, self.some[:-1]])
        yield table("sign", lambda x: 0 if math.isnan(x) else x and exact.sign(x))
        yield table("fmax fmax_common cl:max llvm.maxnum llvm.maximumnum", fmax, 2)
        yield table("fmin fmin_common cl:min llvm.minnum llvm.minimumnum", fmin, 2)
        yield table("llvm.maximum", exact.extreme(max), 2)
        yield table("llvm.minimum", exact.extreme(min), 2)
        yield table("maxmag", lambda x, y: self.by_magnitude(x, y, [y, x, fmax(x, y)]), 2)
        yield table("minmag", lambda x, y: self.by_magnitude(x, y, [x, y, fmin(x, y)]), 2)
        limits = [self.some, [-1.0], [-1.0, 2.0]]
        yield table("fclamp cl:clamp", lambda x, low, high: fmin(fmax(x, low), high), limits)
        yield table("ceil", whole(math.ceil))
        yield table("floor", whole(math.floor))
        yield table("trunc", whole(int))
        yield table("rint llvm.nearbyint llvm.roundeven", whole(round))
        yield table("round", whole(exact.ties_away))
        yield table("fract", self.fract, signature="T &T -> T")
        yield table("modf", exact.modf, signature="T &T -> T")
        yield table("llvm.modf", exact.modf, signature="T -> T T")
        yield table("frexp", exact.frexp, signature="T &i32 -> T")
        yield table("llvm.frexp", exact.frexp, signature="T -> T i32")
        yield table("ilogb", exact.ilogb, signature="T -> i32")
        yield table("logb", annex_f("logb", lambda x: mpmath.mpf(exact.ilogb(float(x)))))
        yield table("nextafter", self.next_after, 2)
        top = FORMATS[self.ty][1]
        scales = [0, 1, -1, top, -top - 3, 2 * top, -(1 << 31), (1 << 31) - 1]
        yield table("ldexp", exact.ldexp, [self.some, scales], signature="T i32 -> T")
        yield table("nan", lambda _: math.nan, [[0, 1, -1]], signature=f"i{self.ty[1:]} -> T")

    @staticmethod
    def by_magnitude(x: float, y: float, choices: list[float]) -> float:
        return choices[0 if abs(x) < abs(y) else 1 if abs(x) > abs(y) else 2]

    def fract(self, x: float) -> list[Any]:
        if exact.is_special(x):
            return [x if math.isnan(x) else 0 * exact.sign(x), x]
        return [min(Fraction(x) % 1, Fraction(1 - self.unit)), float(math.floor(x))]

    def next_after(self, x: float, y: float) -> float:
        if x == y or is_unordered(x, y):
            return y if x == y else math.nan
        if math.isinf(x):
            return exact.sign(x) * greatest(self.ty)
        step = Fraction(1 if y > x else -1, 1 << 1100)
        return rounded(self.ty, Fraction(x) + step, "RTP" if y > x else "RTN")

    def transcendental(self) -> Iterator[str]:
        table, known = self.table, FUNCTIONS
        for name, (_, bound) in ELEMENTARY.items():
            yield table(name, known[name], bound=bound)
        for name in ("acos", "asin", "atan"):
            yield table(f"{name}pi", over_pi(known[name]), bound=5)
        atan2 = annex_f("atan2", mpmath.atan2)
        yield table("atan2", atan2, 2, 6)
        yield table("atan2pi", over_pi(atan2), 2, 6)
        yield table("sinpi", exact.sinpi, bound=4)
        yield table("cospi", exact.cospi, bound=4)
        yield table("tanpi", exact.tanpi, bound=6)
        for name, signature in ("sincos", "T &T -> T"), ("llvm.sincos", "T -> T T"):
            yield table(name, lambda x: [known["sin"](x), known["cos"](x)], 1, 4, signature)
        yield table(
            "lgamma_r", lambda x: [known["lgamma"](x), exact.gamma_sign(x)], 1, 16, "T &i32 -> T"
        )
        degree = Fraction(exact.fraction(mpmath.pi / 180))
        yield table("degrees", rational(lambda x: x / degree), bound=2)
        yield table("radians", rational(lambda x: x * degree), bound=2)
        yield table("hypot", annex_f("hypot", mpmath.hypot), 2, 4)
        yield table("pow", exact.power, 2, 16)
        yield table("powr", exact.powr, 2, 16)
        if self.ty == "f32":
            yield table("half_powr native_powr", exact.powr, 2, 8192)
        counts = self.some, [0, 1, -1, 2, -2, 3, -3, 7, 100, -(1 << 31), (1 << 31) - 1]
        yield table("pown llvm.powi", exact.power, counts, 16, "T i32 -> T")
        yield table("rootn", exact.rootn, counts, 16, "T i32 -> T")

    def test(self, names: str, built_in: str, function: Function, count: int) -> Iterator[str]:
        """An instruction, and the OpenCL C function that returns its result as an `int`."""
        operands = [self.many] if count == 1 else [self.few] * 2
        yield self.table(names, function, operands, signature="T " * count + "-> bool")
        if built_in and self.ty == "f32":
            yield self.table(
                f"cl:{built_in}", function, operands, signature="T " * count + "-> i32"
            )

    def comparison(self, name: str, function: Function, built_in: str) -> Iterator[str]:
        def ordered(x: float, y: float) -> bool:
            return not is_unordered(x, y) and function(x, y)

        def unordered(x: float, y: float) -> bool:
            return is_unordered(x, y) or function(x, y)

        is_inequality = name == "NotEqual"
        yield from self.test(
            f"OpFOrd{name}" + " OpLessOrGreater" * is_inequality, built_in, ordered, 2
        )
        yield from self.test(f"OpFUnord{name}", "isnotequal" * is_inequality, unordered, 2)

    def tests(self) -> Iterator[str]:
        test = self.test
        for name, (function, built_in) in COMPARISONS.items():
            yield from self.comparison(name, function, built_in)
        yield from test("OpOrdered", "isordered", lambda x, y: not is_unordered(x, y), 2)
        yield from test("OpUnordered", "isunordered", is_unordered, 2)
        yield from test("OpIsNan", "isnan", math.isnan, 1)
        yield from test("OpIsInf", "isinf", math.isinf, 1)
        yield from test("OpIsFinite", "isfinite", math.isfinite, 1)
        yield from test(
            "OpIsNormal", "isnormal", lambda x: self.least_normal <= abs(x) < math.inf, 1
        )
        yield from test("OpSignBitSet", "signbit", lambda x: exact.sign(x) < 0, 1)
        masks = self.some, [1 << bit for bit in range(10)]
        yield self.table("llvm.is.fpclass", self.is_class, masks, signature="T i32 -> bool")

    def is_class(self, x: float, mask: int) -> bool:
        negative, positive = (
            (0x2, 0x2) if math.isnan(x)
            else (0x4, 0x200) if math.isinf(x)
            else (0x8, 0x100) if abs(x) >= self.least_normal
            else (0x10, 0x80) if x
            else (0x20, 0x40)
        )  # fmt: skip
        return bool(mask & (negative if exact.sign(x) < 0 else positive))


def tables() -> Iterator[str]:
    for reals in map(Reals, REALS):
        yield from reals.arithmetic()
        yield from reals.parts()
        yield from reals.transcendental()
        yield from reals.tests()
