"""`pytest --warpsan` fails the tests that race on the GPU."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from typing import Any

import pytest

from warpsan import gpu
from warpsan.race_file import ANY_KIND, Race, RaceFile
from warpsan.restart import restart_under_warpsan

EXPECT = "warpsan_expect"
EXCUSE = "warpsan_excuse"
COLLECTOR_VARIABLE = "WARPSAN_COLLECTOR"
OPTIONS_THAT_RUN_NO_TEST = (
    "cacheshow",
    "collectonly",
    "help",
    "markers",
    "setupplan",
    "show_fixtures_per_test",
    "showfixtures",
    "version",
)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("warpsan").addoption(
        "--warpsan",
        action="store_true",
        help="fail the tests that have a data race on the GPU",
    )


# It goes first, while no conftest.py has started CUDA and the output is not yet captured.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    options = early_config.known_args_namespace
    runs_tests = not any(
        getattr(options, name, False) for name in OPTIONS_THAT_RUN_NO_TEST
    )
    if options.warpsan and runs_tests and COLLECTOR_VARIABLE not in os.environ:
        if list(early_config.invocation_params.args) != sys.argv[1:]:
            raise pytest.UsageError(
                "--warpsan cannot restart a program that calls pytest.main(); "
                "run that program under warpsan, as in `warpsan python run_tests.py`"
            )
        try:
            restart_under_warpsan()
        except OSError as error:
            raise pytest.UsageError(f"--warpsan: {error}") from None
    yield


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        f"{EXPECT}(*kinds): with --warpsan, fail unless the test has such a race",
    )
    config.addinivalue_line(
        "markers",
        f"{EXCUSE}(*kinds, reason): with --warpsan, such a race does not fail the test",
    )
    if config.getoption("warpsan") and COLLECTOR_VARIABLE in os.environ:
        config.pluginmanager.register(
            RaceCheck(os.environ[COLLECTOR_VARIABLE]), "warpsan-race-check"
        )


def marked_kinds(item: pytest.Item, marker: str) -> list[str]:
    """A marker that names no kind is for any."""
    return [
        str(kind).strip().lower()
        for mark in item.iter_markers(marker)
        for kind in mark.args or [ANY_KIND]
    ]


def fail(report: pytest.TestReport, text: str) -> None:
    if report.failed:
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("warpsan", text)  # type: ignore[union-attr]
        else:
            report.longrepr = f"{report.longrepr}\n{text}"
        return
    # A race is not the failure that xfail expects.
    vars(report).pop("wasxfail", None)
    report.outcome = "failed"
    report.longrepr = text


class RunningTest:
    def __init__(self, collector: str, item: pytest.Item) -> None:
        self.missing = marked_kinds(item, EXPECT)
        self.excused = self.missing + marked_kinds(item, EXCUSE)
        self.file = RaceFile(collector, item.nodeid, self.excused)
        self.is_in_body = False

    def judge(self, races: list[Race], report: pytest.TestReport) -> None:
        complaints = []
        for race in races:
            self.missing = [
                kind for kind in self.missing if kind not in (race.kind, ANY_KIND)
            ]
            if not race.text:
                continue
            if race.kind in self.excused or ANY_KIND in self.excused:
                report.sections.append(("warpsan, excused", race.text))
            else:
                complaints.append(race.text)
        if report.when == "call" and report.passed:
            complaints += [
                f"warpsan: {EXPECT} asks for a {kind} report, and there was none\n"
                for kind in self.missing
            ]
        if complaints:
            fail(report, "\n".join(complaints))


class RaceCheck:
    """Lives in the process that runs the tests, which with xdist is each worker."""

    def __init__(self, collector: str) -> None:
        self._collector = collector
        self._running: dict[pytest.Item, RunningTest] = {}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        self._running[item] = RunningTest(self._collector, item)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        test = self._running[item]
        test.is_in_body = True
        yield
        test.is_in_body = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any]:
        report: pytest.TestReport = (yield).get_result()
        test = self._running.get(item)
        # A wait after the fixtures or after a subtest would hide their races with what follows.
        if test is None or report.when == "setup" or test.is_in_body:
            return
        gpu.synchronize()
        if report.when == "call":
            test.judge(test.file.take_races(), report)
        else:
            test.judge(self._running.pop(item).file.close(), report)
