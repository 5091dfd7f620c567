"""The fixture `mathlib`, for the tests that run only when TILLER_MATHLIB_PROJECT is set."""

import os
from pathlib import Path

import pytest

from lean_project import REPOSITORY, Project

VARIABLE = "TILLER_MATHLIB_PROJECT"
REASON = f"set {VARIABLE} to a built Lake project with Mathlib"


@pytest.fixture
def mathlib(template: Project, folder: Project, monkeypatch: pytest.MonkeyPatch) -> Project:
    """A folder whose files can import Mathlib, and the library that `template` has built."""
    if not os.environ.get(VARIABLE):
        pytest.skip(REASON)
    theirs = Project(Path(os.environ[VARIABLE])).check("lake", "env", "printenv", "LEAN_PATH")
    ours = REPOSITORY / "lean-lib/.lake/build/lib/lean"
    monkeypatch.setenv("LEAN_PATH", f"{ours}{os.pathsep}{theirs.strip()}")
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    for item in items:
        if "mathlib" in item.fixturenames:
            item.add_marker("mathlib")


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = terminalreporter.stats.get("skipped", [])
    if count := sum(REASON in str(report.longrepr) for report in reports):
        message = f"SKIPPED THE MATHLIB SUITE ({count} tests): {REASON}"
        terminalreporter.write_sep("!", message, yellow=True, bold=True)
