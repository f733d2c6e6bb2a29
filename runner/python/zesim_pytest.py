"""Fails a test in which one of zesim's checks found a bug, even if it caught the exception.

`zesim exec --report` loads this plugin. It reads the journal that the driver appends to.
"""

import json
import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

# A launch that fails can abort dpnp, and every later test with it. The test fails without that.
# This is set at import, since a conftest.py may start the driver.
os.environ.setdefault("ZESIM_KEEP_GOING", "1")


class Journal:
    def __init__(self, folder: str) -> None:
        self.file = Path(folder) / "entries.jsonl"
        self.position = 0

    def new_errors(self, test: str) -> list[str]:
        with self.file.open("rb") as entries:
            entries.seek(self.position)
            lines = entries.read().split(b"\n")
            self.position = entries.tell()
        errors = {}
        for line in lines:
            try:
                report = json.loads(line).get("Report")
            except ValueError:
                continue
            if report and report["severity"] == "error" and report["test"] == test:
                errors[report["identity"]] = report["message"]
        return list(errors.values())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        errors = "\n".join(f"zesim: error: {text}" for text in self.new_errors(item.nodeid))
        if errors and report.failed:
            report.sections.append(("zesim", errors))
        elif errors:
            report.outcome, report.longrepr = "failed", errors
            vars(report).pop("wasxfail", None)


def pytest_configure(config: Any) -> None:
    if folder := os.environ.get("ZESIM_JOURNAL"):
        config.pluginmanager.register(Journal(folder))
