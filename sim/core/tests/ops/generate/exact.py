"""Floating-point functions as the specifications define them, before any rounding.

Each takes Python floats, and gives a Fraction or a float. A zero with a sign is a float.
"""

import ctypes
import math
from fractions import Fraction
from typing import Any

import mpmath  # type: ignore[import-untyped,import-not-found,unused-ignore]
from values import Function, exponent

Exact = Fraction | float

mpmath.mp.prec = 400
C_LIBRARY = ctypes.CDLL("libm.so.6")


def c_function(name: str) -> Function:
    function = C_LIBRARY[name]
    function.restype = ctypes.c_double
    return lambda *operands: function(*map(ctypes.c_double, operands))


def is_special(*operands: float) -> bool:
    return any(x == 0 or not math.isfinite(x) for x in operands)


def sign(x: float) -> float:
    return math.copysign(1, x)


def fraction(x: Any) -> Exact:
    """An mpmath number, held to a range that reaches well past `double`'s."""
    if isinstance(x, mpmath.mpc):
        return math.nan
    if x == 0 or not mpmath.isfinite(x):
        return float(x)
    magnitude = min(max(abs(x), mpmath.ldexp(1, -1200)), mpmath.ldexp(1, 1200))
    mantissa, power = magnitude.man_exp
    return Fraction(2) ** int(power) * int(mantissa) * (-1 if x < 0 else 1)


def annex_f(name: str, function: Function) -> Function:
    """`function` in mpmath, but C's own for special operands, poles and domain errors."""
    c = c_function(name)

    def evaluate(*operands: float) -> Exact:
        special: float = c(*operands)
        if is_special(*operands) or not math.isfinite(special):
            return special
        return fraction(function(*map(mpmath.mpf, operands)))

    return evaluate


def rational(function: Function) -> Function:
    """`function` on fractions, but in IEEE arithmetic where only that gives zero a sign."""

    def evaluate(*operands: float) -> Exact:
        finite = all(map(math.isfinite, operands))
        result: Exact = finite and function(*map(Fraction, operands)) or function(*operands)
        return result

    return evaluate


def divide(x: float, y: float) -> Exact:
    if y == 0:
        return x * math.inf * sign(y)
    return x / y if is_special(x, y) else Fraction(x) / Fraction(y)


def fma(x: float, y: float, z: float) -> Exact:
    finite = all(map(math.isfinite, (x, y, z)))
    result: Exact = finite and Fraction(x) * Fraction(y) + Fraction(z) or c_function("fma")(x, y, z)
    return result


def over_pi(function: Function) -> Function:
    def evaluate(*operands: float) -> Exact:
        angle: Exact = function(*operands)
        if isinstance(angle, Fraction):
            return angle / fraction(+mpmath.pi)
        # A special operand gives a multiple of a quarter of pi.
        return angle if is_special(angle) else round(4 * angle / math.pi) / 4

    return evaluate


def sinpi(x: float) -> Exact:
    return fraction(mpmath.sinpi(x)) or 0 * sign(x) if math.isfinite(x) else math.nan


def cospi(x: float) -> Exact:
    return fraction(mpmath.cospi(x)) if math.isfinite(x) else math.nan


def tanpi(x: float) -> Exact:
    if not math.isfinite(x):
        return math.nan
    parity = -1 if math.floor(x) % 2 else 1
    if x.is_integer():
        return 0 * sign(x) * parity
    return parity * math.inf if (2 * x).is_integer() else sinpi(x) / cospi(x)


power = annex_f("pow", lambda x, y: abs(x) ** y * (-1 if x < 0 and y % 2 else 1))
sqrt = annex_f("sqrt", mpmath.sqrt)


def powr(x: float, y: float) -> Any:
    indeterminate = y == 0 and x in (0, math.inf) or x == 1 and math.isinf(y)
    return power(abs(x), y) if x >= 0 and not math.isnan(y) and not indeterminate else math.nan


def rootn(x: float, n: int) -> Exact:
    if n == 0 or math.isnan(x) or x < 0 and n % 2 == 0:
        return math.nan
    result_sign = int(sign(x)) if n % 2 else 1
    if is_special(x):
        return result_sign * (0.0 if (x == 0) == (n > 0) else math.inf)
    return result_sign * fraction(mpmath.mpf(abs(x)) ** (mpmath.mpf(1) / n))


def rsqrt(x: float) -> Exact:
    root = sqrt(x)
    return 1 / root if isinstance(root, Fraction) else divide(1, root)


def ldexp(x: float, n: int) -> Exact:
    return x if is_special(x) else fraction(mpmath.ldexp(x, n))


def whole(function: Function) -> Function:
    return lambda x: x if is_special(x) else math.copysign(function(Fraction(x)), x)


def ties_away(x: Fraction) -> int:
    return math.floor(abs(x) + Fraction(1, 2))


def rest(quotient: Function) -> Function:
    """What is left of `x` after the whole number of `y`s that `quotient` picks."""

    def evaluate(x: float, y: float) -> Exact:
        if not math.isfinite(x) or y == 0 or math.isnan(y):
            return math.nan
        if math.isinf(y):
            return x
        left: Fraction = Fraction(x) - Fraction(y) * quotient(Fraction(x) / Fraction(y))
        return left or 0 * sign(x)

    return evaluate


def modulo(x: float, y: float) -> Any:
    return None if is_special(y) else rest(math.floor)(x, y) or 0 * sign(y)


def remquo(x: float, y: float) -> list[Any]:
    quotient = 0 if is_special(x, y) else round(Fraction(x) / Fraction(y))
    return [rest(round)(x, y), abs(quotient) % 128 * (-1 if quotient < 0 else 1)]


def frexp(x: float) -> list[Any]:
    if is_special(x):
        return [x, 0]
    scale = exponent(Fraction(x)) + 1
    return [Fraction(x) / Fraction(2) ** scale, scale]


def ilogb(x: float) -> int:
    if is_special(x):
        return -(1 << 31) if x == 0 else (1 << 31) - 1
    return exponent(Fraction(x))


def modf(x: float) -> list[Any]:
    integral = whole(int)(x)
    return [math.copysign(0 if math.isinf(x) else x - integral, x), integral]


def gamma_sign(x: float) -> int | None:
    if not math.isfinite(x):
        return None
    return 1 if x > 0 else 0 if x.is_integer() else -1 if math.floor(x) % 2 else 1


def fmax(x: float, y: float) -> float:
    return y if x < y or math.isnan(x) else x


def fmin(x: float, y: float) -> float:
    return y if y < x or math.isnan(x) else x


def extreme(function: Function) -> Function:
    """LLVM's `maximum` or `minimum`: a NaN wins, and -0 is below +0."""

    def evaluate(x: float, y: float) -> Any:
        unordered = math.isnan(x) or math.isnan(y)
        return math.nan if unordered else function(x, y, key=lambda z: (z, sign(z)))

    return evaluate


def smoothstep(low: float, high: float, x: float) -> Exact:
    t = (Fraction(min(max(x, low), high)) - Fraction(low)) / (Fraction(high) - Fraction(low))
    return t * t * (3 - 2 * t)
