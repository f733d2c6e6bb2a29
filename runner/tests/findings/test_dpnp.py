"""A bug in the test's own process must not cost the tests after it."""

import contextlib

import dpnp


def test_unset_index() -> None:
    with contextlib.suppress(Exception):
        print(dpnp.arange(5)[dpnp.empty(1000, dtype="i8")])


def test_after() -> None:
    assert int(dpnp.ones(10).sum()) == 10
