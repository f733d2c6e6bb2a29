"""JAX's oneAPI plug-in, in which XLA writes its own SPIR-V, checked against numpy."""
# mypy: disable-error-code="import-not-found"

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np

from cases import main

Function = Callable[[Any, Any], Any]
FUNCTIONS: dict[str, Function] = {
    "add": lambda x, a: a * 2 + 1,
    "math": lambda x, a: x.tanh(a) + x.exp(-a) * x.log(a) + x.sqrt(a),
    "sum": lambda x, a: a.sum(1),
    "sum-all": lambda x, a: a.sum(),
    "softmax": lambda x, a: x.exp(a) / x.exp(a).sum(1, keepdims=True),
    "transpose": lambda x, a: a.T + 1,
    "argmax": lambda x, a: a.argmax(1),
    "cumsum": lambda x, a: x.cumsum(a, 1),
    "sort": lambda x, a: x.sort(a, 1),
    "half": lambda x, a: (a.astype("f2") * a.astype("f2")).astype("f4"),
    "matmul": lambda x, a: a @ a.T,
}


def compare(function: Function) -> None:
    gpu, host = jax.devices()[0], np.random.default_rng(1).uniform(0.5, 2, (48, 40)).astype("f4")
    assert gpu.platform != "cpu", "JAX fell back to the CPU"
    got = jax.jit(lambda array: function(jax.numpy, array))(jax.device_put(host, gpu))
    np.testing.assert_allclose(np.asarray(got), function(np, host), rtol=3e-3)


main({name: partial(compare, function) for name, function in FUNCTIONS.items()})
