"""Three tests that pytest itself would pass. Two meet the same bug."""

import subprocess


def overrun() -> None:
    subprocess.run(["zesim", "test", "overrun.yaml"], check=True)


def test_first() -> None:
    overrun()


def test_sound() -> None:
    subprocess.run(["zesim", "quirks"], check=True)


def test_again() -> None:
    overrun()
