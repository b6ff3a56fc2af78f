"""The reading of Python's frames, in each release that scripts/setup-checks has installed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
INTERPRETERS = [
    Path(sys.executable),
    *sorted(HERE.parents[1].glob(".deps/python-*/bin/python3")),
]


@pytest.mark.parametrize("python", INTERPRETERS, ids=lambda path: path.parents[1].name)
def test_frames_are_those_that_python_gives(python, driver):
    command = [python, "-I", HERE / "compare_frames.py", driver]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stderr
    assert re.fullmatch(r"\d{4} stacks agree\n", done.stdout)
