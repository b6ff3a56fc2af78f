import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["WARPSAN_BUILD"])
DRIVER = BUILD / "tests/python/libcuda.so.1"

# It lies where PyTorch would, so its frames are a framework's.
FAKE_TORCH = f"""
import ctypes

driver = ctypes.CDLL({str(DRIVER)!r})
driver.FakeStart()
fills = 0


def fill(stream, buffer=0):
    global fills
    fills += 1
    driver.FakeFill(stream, buffer, fills)


def wait(stream, other):
    driver.FakeWait(stream, other)


def fill_on_both():
    fill(1)
    fill(2)
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.write("site-packages/torch/__init__.py", FAKE_TORCH)
        paths = [folder / "site-packages", ROOT / "python", os.environ["PYTHONPATH"]]
        self.environment = {
            **{
                key: value
                for key, value in os.environ.items()
                if not key.startswith("PYTEST_")
            },
            "PYTHONPATH": os.pathsep.join(map(str, paths)),
            "PYTEST_PLUGINS": "warpsan.pytest_plugin",
            "PATH": f"{BUILD}/bin:{os.environ['PATH']}",
        }

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def run(self, *command):
        return subprocess.run(
            [sys.executable if word == "python" else word for word in command],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    def warpsan(self, *arguments):
        """The stand-in launches no kernel, which would fail the run."""
        first = () if arguments[0] == "merge" else ("--require-cuda-init=no",)
        done = self.run("warpsan", *first, "--json", "out.json", *arguments)
        done.json = json.loads((self.folder / "out.json").read_text())
        return done


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def driver():
    return DRIVER
