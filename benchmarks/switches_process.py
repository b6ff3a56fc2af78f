"""Runs benchmark processes side by side, while each timing has the GPU to itself.

With BENCHMARK_TURNS set, a program prints "turn: setup" or "turn: timing" before it uses
the GPU. It then waits for one byte on its standard input. It prints "turn: over" when its
work there is done. Setup turns may overlap each other, and a timing turn overlaps none.
A turn also ends once the process is gone, which covers the destruction of its context.

gpu_turn.h and torch_workload.py are the programs' side of this.
"""

import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

# For a setup turn, and for the work on the CPU between two turns.
UNTIMED_LIMIT_SECONDS = 120.0
TEARDOWN_LIMIT_SECONDS = 5.0
POLL_SECONDS = 0.1


class Stopped(Exception):
    """The whole run is to end."""


class Gpu:
    """Grants turns, to any thread. Setups go first: they are short, and free a CPU to work."""

    def __init__(self) -> None:
        self.is_stopped = False
        self._changed = threading.Condition()
        self._setups = 0  # Both running and waiting.
        self._is_timing = False

    def take(self, kind: str) -> None:
        with self._changed:
            if kind == "setup":
                self._setups += 1
                self._changed.wait_for(lambda: not self._is_timing)
            else:
                self._changed.wait_for(lambda: not self._is_timing and not self._setups)
                self._is_timing = True

    def give_back(self, kind: str) -> None:
        with self._changed:
            if kind == "setup":
                self._setups -= 1
            else:
                self._is_timing = False
            self._changed.notify_all()


class Process:
    """A command and all that it starts. Whoever makes one must call end()."""

    def __init__(
        self, command: list[str], environment: dict[str, str], gpu: Gpu
    ) -> None:
        if gpu.is_stopped:
            raise Stopped
        # The most that the next timing turn may take, and what the last one took.
        self.timing_limit_seconds = UNTIMED_LIMIT_SECONDS
        self.timing_seconds = 0.0
        self.turn: str | None = None
        self._gpu = gpu
        self._since = time.monotonic()
        self._child = subprocess.Popen(
            command,
            env={**os.environ, **environment, "BENCHMARK_TURNS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        assert self._child.stdin and self._child.stdout
        self._input, self._output = self._child.stdin, self._child.stdout

    def lines(self) -> Iterator[str]:
        """Yields all output but that about turns. Raises TimeoutError past a limit."""
        rest = b""
        while chunk := self._read():
            *lines, rest = (rest + chunk).split(b"\n")
            for line in (line.decode(errors="replace") for line in lines):
                if line.endswith(("turn: setup", "turn: timing")):
                    self._start_turn(line.split()[-1])
                elif line.endswith("turn: over"):
                    self._end_turn()
                else:
                    yield line
        # The output closes a moment before the exit status is known.
        deadline = time.monotonic() + TEARDOWN_LIMIT_SECONDS
        options = os.WEXITED | os.WNOHANG | os.WNOWAIT
        while time.monotonic() < deadline:
            if os.waitid(os.P_PID, self._child.pid, options):
                break
            time.sleep(0.005)

    def end(self) -> int:
        """Kills whatever is left, ends its turn, and returns the command's exit status."""
        # The command is not yet reaped, so its id cannot have gone to another group.
        with suppress(ProcessLookupError):
            os.killpg(self._child.pid, signal.SIGKILL)
        status = self._child.wait()
        # The output stays open until the last descendant is gone.
        while select.select([self._output], [], [], TEARDOWN_LIMIT_SECONDS)[0]:
            if not self._output.read(1 << 16):
                break
        if status == -signal.SIGKILL:
            # The driver may still be stopping a kernel.
            time.sleep(0.5)
        self._input.close()
        self._output.close()
        self._end_turn()
        return status

    def _read(self) -> bytes:
        is_timing = self.turn == "timing"
        limit = self.timing_limit_seconds if is_timing else UNTIMED_LIMIT_SECONDS
        while not self._gpu.is_stopped:
            if time.monotonic() - self._since > limit:
                raise TimeoutError
            if select.select([self._output], [], [], POLL_SECONDS)[0]:
                return self._output.read(1 << 16)
        raise Stopped

    def _start_turn(self, kind: str) -> None:
        self._end_turn()
        self._gpu.take(kind)
        self.turn, self._since = kind, time.monotonic()
        if self._gpu.is_stopped:
            raise Stopped
        with suppress(BrokenPipeError):
            self._input.write(b"\n")

    def _end_turn(self) -> None:
        if self.turn == "timing":
            self.timing_seconds = time.monotonic() - self._since
        if self.turn:
            self._gpu.give_back(self.turn)
        self.turn, self._since = None, time.monotonic()
