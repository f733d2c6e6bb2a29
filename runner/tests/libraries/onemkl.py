"""oneMKL on the GPU through dpnp, checked against numpy."""
# mypy: disable-error-code="import-not-found"

from collections.abc import Callable
from functools import partial
from typing import Any

import dpnp
import numpy as np

from cases import main

Maker = Callable[[], Any]
CASES: dict[str, Callable[[], None]] = {}
rng = np.random.default_rng(1)


def data(shape: int | tuple[int, ...], kind: str) -> Any:
    values = rng.uniform(-4, 4, shape)
    if np.dtype(kind).kind == "c":
        values = values + 1j * rng.uniform(-4, 4, shape)
    return values.astype(kind)


def of(shape: int | tuple[int, ...], kind: str) -> Maker:
    return partial(data, shape, kind)


def positive_definite(rows: int, kind: str) -> Any:
    a = data((rows, rows), kind)
    return (a @ a.conj().T + rows * np.eye(rows)).astype(kind)


def same(name: str, function: Callable[..., Any], *makers: Maker) -> None:
    """`function(module, *arrays)` must agree between dpnp and numpy."""

    def run() -> None:
        host = [make() for make in makers]
        got = function(dpnp, *[dpnp.asarray(array, device="gpu") for array in host])
        want = function(np, *host)
        error = {"e": 2e-2, "f": 1e-3, "F": 1e-3}.get(host[0].dtype.char, 1e-9)
        np.testing.assert_allclose(dpnp.asnumpy(got), want, rtol=error, atol=error * np.abs(want).max())

    CASES[name] = run


def moments(name: str, draw: Maker, mean: float, deviation: float) -> None:
    def run() -> None:
        values = dpnp.asnumpy(draw()).astype("f8")
        np.testing.assert_allclose([values.mean(), values.std()], [mean, deviation], 0, 0.05 * deviation)

    CASES[f"random-{name}"] = run


def product(_: Any, a: Any, b: Any) -> Any:
    return a @ b


for t in ("f2", "f4", "f8", "c8", "c16"):
    same(f"matmul-{t}", product, of((33, 47), t), of((47, 29), t))
same("matmul-big", product, of((256, 256), "f4"), of((256, 256), "f4"))
same("matmul-batch", product, of((5, 8, 9), "f4"), of((5, 9, 7), "f4"))
same("gemv", product, of((33, 47), "f4"), of(47, "f4"))
same("syrk", lambda x, a: a @ a.T, of((33, 47), "f4"))
same("dot", lambda x, a, b: x.dot(a, b), of(1000, "f4"), of(1000, "f4"))
same("vdot", lambda x, a, b: x.vdot(a, b), of(1000, "c16"), of(1000, "c16"))
same("cov", lambda x, a: x.cov(a), of((5, 200), "f8"))

# Small LAPACK calls may launch no kernel.
for t in ("f4", "f8"):
    for rows in (24, 600):
        square, tall = partial(positive_definite, rows, t), of((rows, rows - 7), t)
        same(f"solve-{t}-{rows}", lambda x, a, b: x.linalg.solve(a, b), square, of((rows, 3), t))
        same(f"inv-{t}-{rows}", lambda x, a: x.linalg.inv(a), square)
        same(f"qr-{t}-{rows}", lambda x, a: x.abs(x.linalg.qr(a)[0]), tall)
        same(f"cholesky-{t}-{rows}", lambda x, a: x.linalg.cholesky(a), square)
    same(f"det-{t}", lambda x, a: x.linalg.slogdet(a)[1], partial(positive_definite, 24, t))
    same(f"eigh-{t}", lambda x, a: x.linalg.eigh(a)[0], partial(positive_definite, 24, t))
    same(f"svd-{t}", lambda x, a: x.linalg.svd(a)[1], of((24, 17), t))

same("fft-64", lambda x, a: x.fft.fft(a), of(64, "c8"))
same("fft-1000", lambda x, a: x.fft.fft(a), of(1000, "c16"))
same("fft-prime", lambda x, a: x.fft.fft(a), of(127, "c8"))
same("rfft", lambda x, a: x.fft.rfft(a), of(256, "f4"))
same("fft2", lambda x, a: x.fft.fft2(a), of((16, 32), "c8"))


def add_in_host_memory(module: Any, a: Any) -> Any:
    operand = a if module is np else dpnp.asarray(a, usm_type="host")
    return operand + operand


same("vector-host", add_in_host_memory, of(100_000, "f8"))

DRAWS = 20000
state = partial(dpnp.random.RandomState, 1, device="gpu")
moments("uniform", lambda: state().uniform(0, 1, DRAWS), 0.5, 12**-0.5)
moments("normal", lambda: state().normal(2, 3, DRAWS), 2, 3)
moments("int", lambda: state().randint(0, 100, DRAWS), 49.5, 28.87)
moments("exponential", lambda: dpnp.random.exponential(2, DRAWS), 2, 2)

main(CASES)
