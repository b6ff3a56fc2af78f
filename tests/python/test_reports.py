"""What a Python program's races look like, and what they are known by."""

import pytest

TWO_BUGS = """
import sys
import torch

def old():
    torch.fill(1)
    torch.fill(2)

def new():
    torch.fill(1, buffer=1)
    torch.fill(2, buffer=1)

for name in sys.argv[1:]:
    globals()[name]()
"""


@pytest.fixture(autouse=True)
def program(project):
    project.write("train.py", TWO_BUGS)


def calls_of(report):
    frames = [access["issued"]["call_site"]["frame"] for access in report["accesses"]]
    return sorted(
        f"{frame['file'].rsplit('/')[-1]}:{frame['line']}" for frame in frames
    )


def test_a_missing_wait_names_both_lines_in_a_short_report(project):
    done = project.warpsan(
        "--record", "run.wsr", "--sarif", "out.sarif", "python", "train.py", "old"
    )
    assert done.returncode == 66
    assert len(done.stderr.splitlines()) <= 25
    for text in [
        "race on global memory between train.py:5 and train.py:6  [unordered-streams]\n",
        "      5 |     torch.fill(1)\n",
        "      from train.py:6 in old\n      from train.py:13 in <module>\n",
        "fix: call b.wait_stream(a) before the memset at train.py:6,",
        "record_stream(a)",
    ]:
        assert text in done.stderr
    for text in ["hint", "cudaEventRecord", "ctypes", "__init__.py:11"]:
        assert text not in done.stderr
    stack = done.json["reports"][0]["accesses"][0]["issued"]["stack"]
    assert [frame["function"] for frame in stack["frames"]] == ["old", "<module>"]
    assert stack["library_frames"][-1]["function"] == "fill"
    assert '"startLine":5,"snippet"' in (project.folder / "out.sarif").read_text()
    assert project.warpsan("replay", "run.wsr").stderr == done.stderr


def test_a_wait_mends_it(project):
    project.write(
        "train.py", "import torch\ntorch.fill(1)\ntorch.wait(2, 1)\ntorch.fill(2)\n"
    )
    assert project.warpsan("python", "train.py").returncode == 0


@pytest.mark.parametrize("baseline", ["known.txt", "known.json"])
def test_a_baseline_of_one_bug_does_not_hide_another(project, baseline):
    project.warpsan("--write-baseline", "known.txt", "python", "train.py", "old")
    (project.folder / "out.json").rename(project.folder / "known.json")
    project.write("train.py", "import os\n" + TWO_BUGS)
    assert (
        project.warpsan("--baseline", baseline, "python", "train.py", "old").returncode
        == 0
    )
    for names in [["new"], ["old"] * 20 + ["new"] + ["old"]]:
        done = project.warpsan("--baseline", baseline, "python", "train.py", *names)
        assert done.returncode == 66
        new = [
            calls_of(one) for one in done.json["reports"] if one["standing"] == "new"
        ]
        assert new == [["train.py:11", "train.py:12"]]


def test_written_suppressions_name_the_calls(project):
    project.warpsan("--write-suppressions", "supp", "python", "train.py", "old")
    assert (
        "unordered-streams: call=train.py:5 <-> call=train.py:6\n"
        in (project.folder / "supp").read_text()
    )
    done = project.warpsan("--suppressions", "supp", "python", "train.py", "old", "new")
    assert [one["standing"] for one in done.json["reports"]] == ["suppressed", "new"]


@pytest.mark.parametrize(
    "site, suppressed",
    [
        ("function=old", 1),
        ("old$", 1),
        ("train.py:9", 1),
        ("train.py:13 <-> train.py:10", 1),
        ("file=torch/__init__.py", 2),
        ("train.py:5 <-> train.py:9", 0),
    ],
)
def test_a_suppression_matches_any_frame(project, site, suppressed):
    project.write("supp", f"race: {site}\n")
    done = project.warpsan("--suppressions", "supp", "python", "train.py", "old", "new")
    summary = done.json["summary"]
    assert (summary["suppressed"], summary["errors"]) == (suppressed, 2 - suppressed)


def test_the_calls_lie_where_the_two_stacks_part(project):
    project.write(
        "train.py",
        """
        import torch
        def wrapper(stream):
            torch.fill(stream, buffer=1)
        wrapper(1)
        wrapper(2)
        torch.fill_on_both()
        """,
    )
    assert [
        calls_of(one) for one in project.warpsan("python", "train.py").json["reports"]
    ] == [
        ["train.py:4", "train.py:5"],
        ["train.py:6", "train.py:6"],
    ]


SHARED_LINES = """
import sys, threading, torch

def on(stream, buffer):
    torch.fill(stream, buffer)
def in_thread(*arguments):
    thread = threading.Thread(target=on, args=arguments)
    thread.start()
    thread.join()

def library_old(): torch.fill_on_both()
def library_new(): torch.fill_on_both()
def loop_old(): [on(stream, 1) for stream in (1, 2)]
def loop_new(): [on(stream, 2) for stream in (1, 2)]
def wrapped_old(): loop_old()
def wrapped_new():
    on(1, 3)
    on(2, 3)
def thread_old(): in_thread(1, 4); on(2, 4)
def thread_new(): in_thread(1, 5); torch.fill(2, 5)

globals()[sys.argv[1]]()
"""


@pytest.mark.parametrize("shape", ["library", "loop", "wrapped", "thread"])
def test_a_bug_does_not_hide_another_that_shares_its_innermost_lines(project, shape):
    project.write("train.py", SHARED_LINES)
    writing = ("--write-baseline", "known", "--write-suppressions", "supp")
    first = project.warpsan(*writing, "python", "train.py", f"{shape}_old")
    assert "threading.py" not in first.stderr
    for excuse in [("--baseline", "known"), ("--suppressions", "supp")]:
        for name, status in [("old", 0), ("new", 66)]:
            done = project.warpsan(*excuse, "python", "train.py", f"{shape}_{name}")
            assert done.returncode == status, done.stderr


def test_an_installed_program_is_the_users(project):
    project.write("site-packages/trainer.py", TWO_BUGS)
    done = project.warpsan("python", "-m", "trainer", "old")
    assert calls_of(done.json["reports"][0]) == ["trainer.py:5", "trainer.py:6"]
