"""`pytest --warpsan`."""

import re

import pytest

SUITE = """
import subprocess
import sys

import pytest
import torch

def race(buffer=0):
    torch.fill(1, buffer)
    torch.fill(2, buffer)

@pytest.fixture
def filling():
    torch.fill(1)

@pytest.fixture
def racy_teardown():
    yield
    race()

def test_clean():
    torch.fill(1)

def test_clean_on_the_other_stream():
    torch.fill(2)

@pytest.mark.parametrize("buffer", [0, 1])
def test_racy(buffer):
    race(buffer)

def test_racy_and_wrong():
    race()
    assert 1 == 2

def test_racy_with_its_fixture(filling):
    torch.fill(2)

def test_racy_in_teardown(racy_teardown):
    pass

def test_racy_in_a_subprocess():
    subprocess.run([sys.executable, "-c", "import torch; torch.fill_on_both()"], check=True)

@pytest.mark.xfail
def test_racy_though_xfail():
    race()
    assert 1 == 2

@pytest.mark.warpsan_expect("unordered-streams")
def test_marked_expected():
    race()

@pytest.mark.warpsan_excuse(reason="harmless")
def test_marked_excused():
    race()

@pytest.mark.warpsan_expect
def test_expected_but_clean():
    pass

@pytest.mark.warpsan_excuse("missing-barrier")
def test_excused_for_another_kind():
    race()
"""

FAILING = {
    "test_racy[0]",
    "test_racy[1]",
    "test_racy_and_wrong",
    "test_racy_with_its_fixture",
    "test_racy_in_teardown",
    "test_racy_in_a_subprocess",
    "test_racy_though_xfail",
    "test_expected_but_clean",
    "test_excused_for_another_kind",
}
PYTEST = (
    "python",
    "-m",
    "pytest",
    "-p",
    "no:cacheprovider",
    "--strict-markers",
    "--warpsan",
)


@pytest.fixture(autouse=True)
def suite(project):
    project.write("test_suite.py", SUITE)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_the_tests_that_race_fail_and_show_their_reports(project, workers):
    done = project.run(*PYTEST, "-n", workers, "--show-capture=no")
    assert done.returncode == 1, done.stderr
    assert (
        set(re.findall(r"(?m)^(?:FAILED|ERROR) test_suite.py::(\S+)", done.stdout))
        == FAILING
    )
    for name in ["test_racy[0]", "test_racy[1]", "test_racy_and_wrong"]:
        output = done.stdout.split(f"_ {name} _")[1].split("\n___")[0]
        assert (
            "race on global memory between test_suite.py:8 and test_suite.py:9"
            in output
        )
        assert f"in test test_suite.py::{name}\n" in output
    assert "assert 1 == 2" in done.stdout
    assert "warpsan_expect asks for a race report" in done.stdout
    assert done.stderr.count("between test_suite.py:8 and test_suite.py:9") == 1
    assert (
        "test_suite.py:8 against test_suite.py:9  [unordered-streams] was hit by 6"
        in done.stderr
    )


def test_marked_races_do_not_fail_the_run(project):
    done = project.warpsan(*PYTEST, "-k", "marked")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "2 passed" in done.stdout
    assert done.json["summary"]["suppressed"] == 1


def test_a_known_race_fails_no_test(project):
    project.warpsan("--write-baseline", "known", *PYTEST[:-1], "-k", "test_racy[0]")
    done = project.warpsan(
        "--baseline", "known", *PYTEST, "-k", "test_racy[1] or its_fixture"
    )
    assert "1 failed, 1 passed" in done.stdout


def test_a_known_race_is_still_the_one_that_is_expected(project):
    project.warpsan("--write-baseline", "known", *PYTEST[:-1], "-k", "marked")
    assert (
        project.warpsan("--baseline", "known", *PYTEST, "-k", "marked").returncode == 0
    )


def test_a_report_outlives_a_crash_and_a_cleared_environment(project):
    project.write(
        "test_suite.py",
        """
        import os, pytest, torch
        @pytest.fixture(scope="module", autouse=True)
        def bare():
            os.environ.clear()
        def test_clean(): pass
        def test_crash():
            torch.fill_on_both()
            os._exit(3)
        """,
    )
    done = project.run(*PYTEST, "-v")
    assert done.returncode == 3
    assert "test_clean PASSED" in done.stdout
    assert "in test test_suite.py::test_crash" in done.stderr


def test_a_race_outside_the_tests_is_printed_and_fails_the_run(project):
    project.write(
        "test_suite.py", "import torch\ntorch.fill_on_both()\ndef test_clean(): pass\n"
    )
    done = project.run(*PYTEST)
    assert done.returncode == 66
    assert "1 passed" in done.stdout
    assert "why:" in done.stderr


def test_without_the_option_a_report_lists_every_test(project):
    done = project.warpsan(*PYTEST[:-1], "-k", "marked")
    assert done.returncode == 66
    tests = [
        "test_suite.py::test_marked_excused",
        "test_suite.py::test_marked_expected",
    ]
    assert tests in [report["tests"] for report in done.json["reports"]]
    assert "was hit by 2 tests\n  {}\n  {}\n".format(*tests) in done.stderr


def test_a_run_without_cuda_does_not_pass(project):
    project.write("test_suite.py", "def test_clean(): pass\n")
    assert project.run(*PYTEST).returncode == 125
    assert project.run(*PYTEST, "--collect-only").returncode == 0


def test_pytest_main_is_told_what_to_do(project):
    done = project.run(
        "python", "-c", "import pytest; exit(pytest.main(['--warpsan']))"
    )
    assert done.returncode == 4
    assert "run that program under warpsan" in done.stderr
