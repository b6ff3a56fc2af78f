"""The file in which warpsan hands a running test its races.

host/report/running_tests.h gives the format.
"""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

ANY_KIND = "race"


class Race(NamedTuple):
    kind: str
    text: str  # Empty for a race that is known or suppressed.


class RaceFile:
    def __init__(self, collector: str, test: str, excused_kinds: Iterable[str]) -> None:
        directory = Path(collector, "pytest")
        # A test may have emptied the temporary folder.
        directory.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=directory)
        self._path = Path(name)
        self._file = open(descriptor, "r+b", buffering=0)  # noqa: SIM115
        # pytest spells a zero byte like this in PYTEST_CURRENT_TEST.
        fields = (test.replace("\0", "(null)"), " ".join(excused_kinds))
        self._file.write(b"".join(os.fsencode(field) + b"\0" for field in fields))
        self._unread = b""

    def take_races(self) -> list[Race]:
        """Those that have come since the last call."""
        self._unread += self._file.readall()
        races = []
        while self._unread.count(b"\0") >= 3:
            _group, kind, text, self._unread = self._unread.split(b"\0", 3)
            races.append(Race(kind.decode(), text.decode(errors="backslashreplace")))
        return races

    def close(self) -> list[Race]:
        """Returns the last races."""
        self._path.unlink(missing_ok=True)
        with self._file:
            return self.take_races()
