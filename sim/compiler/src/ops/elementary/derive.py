"""Derives the constants and polynomials in `coefficients.rs`, and writes that file beside this one.

A polynomial is a weighted least-squares fit at Chebyshev nodes, which comes close to the least
greatest error. It gets the fewest terms that reach its accuracy. Needs mpmath and rustfmt.
"""

import struct
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mpmath as mp  # type: ignore[import-untyped,import-not-found,unused-ignore]

mp.mp.dps = 120
NODES = 200
MOST_TERMS = 30
FLOAT, DOUBLE = 24, 53

Function = Callable[[Any], Any]


def rounded(value: Any, precision: int) -> Any:
    with mp.workprec(precision):
        return +value


def parts(value: Any, precision: int, count: int) -> list[Any]:
    """Numbers whose sum is ever closer to the value."""
    found: list[Any] = []
    for _ in range(count):
        found.append(rounded(value - sum(found), precision))
    return found


@dataclass
class Fit:
    """An error in `function` at x, times `weight` there, is the result's relative error."""

    function: Function
    weight: Function
    low: Any
    high: Any

    def coefficients(self, precision: int, accurate_bits: float) -> list[Any]:
        middle, radius = (self.low + self.high) / mp.mpf(2), (self.high - self.low) / mp.mpf(2)
        nodes = [middle + radius * mp.cospi((i + mp.mpf(0.5)) / NODES) for i in range(NODES)]
        samples = [(x, self.function(x), self.weight(x)) for x in nodes]
        moments = [sum(w * w * x**n for x, _, w in samples) for n in range(2 * MOST_TERMS)]
        targets = [sum(w * w * x**n * y for x, y, w in samples) for n in range(MOST_TERMS)]
        for count in range(1, MOST_TERMS):
            found: list[Any] = []
            # The later terms make up for the rounding of the earlier ones.
            for first in range(count):
                free = range(first, count)
                matrix = mp.matrix([[moments[i + j] for j in free] for i in free])
                rest = [targets[i] - mp.fdot(found, moments[i : i + first]) for i in free]
                found.append(rounded(mp.lu_solve(matrix, rest)[0], precision))
            error = max(
                abs(w * (sum(c * x**n for n, c in enumerate(found)) - y)) for x, y, w in samples
            )
            if error < mp.mpf(2) ** -accurate_bits:
                return found
        raise ValueError(f"no polynomial has {accurate_bits} accurate bits")


def odd(function: Function, high: Any, slope: Any = 1) -> Fit:
    """P in `function(x) = slope x + x^3 P(x^2)`, for x up to `high`."""
    return Fit(
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - slope) / z,
        lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
        0,
        mp.mpf(high) ** 2,
    )


# Reductions choose their multiple with a rounded factor, so they overshoot a little.
HALF_LN2 = mp.ln2 / 2 * 1.001
EIGHTH_TURN = mp.pi / 4 * 1.04
# The greatest (m - 1) / (m + 1) for m within a factor of the root of 2 from 1.
RATIO = (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)


def log_of_ratio(s: Any) -> Any:
    return 2 * mp.atanh(s)


def exponential(result: Function) -> Fit:
    return Fit(lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / result(r), -HALF_LN2, HALF_LN2)


def erf_tail(precision: int) -> Fit:
    # The floor keeps the error in the exponent small where the result no longer feels it.
    floor = mp.mpf(2) ** (4 - precision)
    high = 3 if precision == FLOAT else 5
    return Fit(lambda u: mp.log(mp.erfc(u + 1)), lambda u: max(mp.erfc(u + 1), floor), 0, high)


def erfc(precision: int) -> Fit:
    def scaled(v: Any) -> Any:
        x = 3 * (1 + v) / (1 - v)
        return mp.erfc(x) * mp.exp(x * x) * (1 + 2 * x)

    high = mp.mpf(10.5 if precision == FLOAT else 27.5)
    return Fit(
        lambda v: (scaled(v) - 1) * 2 / (1 + v),
        lambda v: (1 + v) / 2 / scaled(v),
        -1,
        (high - 3) / (high + 3),
    )


EXP2 = Fit(lambda r: (2**r - 1) / r, lambda r: r / 2**r, -0.5, 0.5)
COS = Fit(
    lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, lambda z: z / mp.cos(mp.sqrt(z)), 0, EIGHTH_TURN**2
)
ERF = Fit(
    lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)), 0, 1
)
CBRT = Fit(mp.cbrt, lambda m: 1 / mp.cbrt(m), mp.sqrt(0.5), mp.sqrt(2))
LOG = odd(log_of_ratio, RATIO, 2)
LOG_TAIL = Fit(
    lambda z: (LOG.function(z) - mp.mpf(2) / 3) / z, lambda z: z * LOG.weight(z), 0, LOG.high
)
LOG2 = Fit(
    lambda z: log_of_ratio(mp.sqrt(z)) / mp.sqrt(z) / mp.ln2, lambda _: mp.ln2 / 2, 0, LOG.high
)

CONSTANTS = [
    ("LN_2", "ln 2", mp.ln2, 2),
    ("LN_10", "ln 10", mp.ln10, 2),
    ("LOG2_E", "1 / ln 2", 1 / mp.ln2, 2),
    ("LOG10_E", "1 / ln 10", 1 / mp.ln10, 2),
    ("LOG10_2", "ln 2 / ln 10", mp.ln2 / mp.ln10, 2),
    ("TWO_THIRDS", "2 / 3", mp.mpf(2) / 3, 2),
    ("PI", "pi", mp.pi, 2),
    ("HALF_PI", "pi / 2", mp.pi / 2, 3),
]

# With the bits of accuracy that each has beyond its type's precision.
POLYNOMIALS: list[tuple[str, str, Callable[[int], Fit], float]] = [
    ("EXP", "e^r = 1 + r + r^2 P(r)", lambda _: exponential(mp.exp), 3),
    ("EXPM1", "e^r - 1 = r + r^2 P(r)", lambda _: exponential(mp.expm1), 3),
    ("EXP2", "2^r = 1 + r P(r)", lambda _: EXP2, 2),
    ("SINH", "sinh x = x + x^3 P(x^2)", lambda _: odd(mp.sinh, 1), 2),
    ("TANH", "tanh x = x + x^3 P(x^2)", lambda _: odd(mp.tanh, 0.625), 2),
    ("LOG", "ln((1 + s) / (1 - s)) = 2 s + s^3 P(s^2)", lambda _: LOG, 3),
    ("SIN", "sin r = r + r^3 P(r^2)", lambda _: odd(mp.sin, EIGHTH_TURN), 2),
    ("COS", "cos r = 1 + r^2 P(r^2)", lambda _: COS, 2),
    ("TAN", "tan r = r + r^3 P(r^2)", lambda _: odd(mp.tan, EIGHTH_TURN), 2),
    ("ASIN", "asin x = x + x^3 P(x^2)", lambda _: odd(mp.asin, 0.5), 2),
    ("ATAN", "atan x = x + x^3 P(x^2)", lambda _: odd(mp.atan, 1), 2),
    ("ERF", "erf x = x + x P(x^2)", lambda _: ERF, 1),
    ("ERF_TAIL", "erf x = 1 - e^P(x - 1)", erf_tail, 2),
    ("ERFC", "e^(x^2) (1 + 2 x) erfc x = 1 + t P(2 t - 1), t = x / (x + 3)", erfc, 1),
]

# With the precision of their coefficients and their bits of accuracy.
SINGLE_POLYNOMIALS = [
    ("CBRT_GUESS", "cbrt m = P(m)", CBRT, FLOAT, 15),
    ("FLOAT_POW_LOG2", "log2((1 + s) / (1 - s)) = s P(s^2)", LOG2, DOUBLE, 36),
    ("FLOAT_POW_EXP2", "2^r = 1 + r P(r)", EXP2, DOUBLE, 32),
    ("DOUBLE_POW_LOG", "ln((1 + s) / (1 - s)) = 2 s + 2/3 s^3 + s^5 P(s^2)", LOG_TAIL, DOUBLE, 66),
]


def literal(value: Any, precision: int) -> str:
    """The shortest text that gives the value, once it is rounded to the precision."""
    if precision == DOUBLE:
        return repr(float(value))
    texts = (f"{float(value):.{digits}e}" for digits in range(17))
    bits = struct.pack("f", float(value))
    return next(repr(float(text)) for text in texts if struct.pack("f", float(text)) == bits)


def array(values: list[Any], precision: int) -> str:
    return f"[{', '.join(literal(value, precision) for value in values)}]"


def lines() -> Iterator[str]:
    yield "//! Written by `derive.py`. Polynomials start with their constant term.\n"
    yield "#![allow(clippy::approx_constant)]\n"
    yield "use super::real::ByType;\n"
    for name, meaning, value, count in CONSTANTS:
        single, double = (array(parts(value, bits, count), bits) for bits in (FLOAT, DOUBLE))
        yield f"/// Parts whose sum is `{meaning}`."
        yield f"pub(super) const {name}: ByType<[f64; {count}]> ="
        yield f"ByType {{ float: {single}, double: {double} }};\n"
    for name, meaning, fit, extra in POLYNOMIALS:
        single, double = (
            array(fit(bits).coefficients(bits, bits + extra), bits) for bits in (FLOAT, DOUBLE)
        )
        yield f"/// `{meaning}`"
        yield f"pub(super) const {name}: ByType<&[f64]> ="
        yield f"ByType {{ float: &{single}, double: &{double} }};\n"
    for name, meaning, only, bits, accuracy in SINGLE_POLYNOMIALS:
        yield f"/// `{meaning}`, to {accuracy} bits."
        yield f"pub(super) const {name}: &[f64] = &{array(only.coefficients(bits, accuracy), bits)};\n"


if __name__ == "__main__":
    path = Path(__file__).with_name("coefficients.rs")
    path.write_text("\n".join(lines()))
    subprocess.run(["rustfmt", "--edition", "2024", path], check=True)
