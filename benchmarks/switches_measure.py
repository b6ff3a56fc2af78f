"""Measures a set of workloads under warpsan, in one configuration."""

import re
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from switches_process import Gpu, Process

ALL_ON = "all on"
CHECK_FAILED = 125

# Added to each limit, so that a quick workload is measured even if it gets far slower.
SLACK_SECONDS = 2.0
# Added for the first workload after a restart, which may have to start up libraries.
RESTART_SECONDS = 3.0

DRAIN = re.compile(r"(\d+) KiB of shadow$")
TIMER = re.compile(r"timer: (.+) ([\d.]+) ms in (\d+) calls?$")


@dataclass
class WorkloadSet:
    name: str
    command: list[str]
    workloads: list[str]
    # For a workload's warm-up and timed runs, with all on.
    timeout_seconds: float


@dataclass
class Measurement:
    configuration: str
    set: str
    workload: str
    # One of "timed", "no end" (with all on), "over" (with some off) and "failed".
    outcome: str = "failed"
    milliseconds: float = 0.0
    shadow_kib: int = 0
    # Of the warm-up and the timed runs together.
    turn_seconds: float = 0.0
    # For "over": the multiple of the turn with all on at which it was killed.
    over: float = 0.0
    # Its process ended with CHECK_FAILED, so the time may be of less than a whole check.
    check_failed: bool = False


@dataclass
class Timer:
    set: str
    step: str
    milliseconds: float
    calls: int


def say(text: str) -> None:
    sys.stderr.write(f"switches: {text}\n")


@dataclass
class Bench:
    """Any number of threads may measure at once."""

    warpsan: list[str]
    environment: dict[str, str]
    # A turn with some off may take this multiple of its time with all on.
    limit: float
    # Called for each measurement as it is made.
    record: Callable[[Measurement], None]
    gpu: Gpu = field(default_factory=Gpu)
    timers: list[Timer] = field(default_factory=list)
    has_failed: bool = False

    def measure(
        self,
        workloads: WorkloadSet,
        configuration: str = ALL_ON,
        all_on: dict[str, Measurement] | None = None,
    ) -> dict[str, Measurement]:
        """One process runs them all. If one stops it, another runs the rest.

        Given `all_on`, leaves out the workloads that have no time there.
        """
        measurements = {
            name: Measurement(configuration, workloads.name, name)
            for name in workloads.workloads
            if all_on is None or all_on[name].outcome == "timed"
        }
        pending = deque(measurements.values())
        while pending:
            self._run(workloads, pending, all_on, len(pending) < len(measurements))
        return measurements

    def _run(
        self,
        workloads: WorkloadSet,
        pending: deque[Measurement],
        all_on: dict[str, Measurement] | None,
        is_restart: bool,
    ) -> None:
        """Takes at least one measurement off `pending`."""
        started = list(pending)
        configuration = started[0].configuration
        label = f"{configuration}, {workloads.name}"

        def limit_seconds() -> float:
            if all_on is None or not pending:
                return workloads.timeout_seconds
            limit = (
                self.limit * all_on[pending[0].workload].turn_seconds + SLACK_SECONDS
            )
            is_first = len(pending) == len(started)
            return limit + (RESTART_SECONDS if is_restart and is_first else 0)

        command = list(self.warpsan)
        if configuration != ALL_ON:
            command += ["--disable", configuration.replace("+", ",")]
        command += workloads.command + [each.workload for each in started]
        tail: deque[str] = deque(maxlen=20)
        is_over_limit = False
        process = Process(command, self.environment, self.gpu)
        try:
            process.timing_limit_seconds = limit_seconds()
            for line in process.lines():
                if drain := DRAIN.search(line):
                    if pending:
                        pending[0].shadow_kib = max(
                            pending[0].shadow_kib, int(drain[1])
                        )
                elif timer := TIMER.search(line):
                    self.timers.append(
                        Timer(workloads.name, timer[1], float(timer[2]), int(timer[3]))
                    )
                elif pending and (
                    result := re.search(rf"{pending[0].workload} (\d+\.\d+)$", line)
                ):
                    done = pending.popleft()
                    done.outcome, done.milliseconds = "timed", float(result[1])
                    done.turn_seconds = process.timing_seconds
                    self.record(done)
                    process.timing_limit_seconds = limit_seconds()
                else:
                    tail.append(line)
        except TimeoutError:
            is_over_limit = process.turn == "timing" and bool(pending)
            tail.append("(killed, as it made no progress)")
        finally:
            status = process.end()

        if status == CHECK_FAILED:
            for each in started[: len(started) - len(pending) + 1]:
                each.check_failed = True
        if not is_over_limit and (status != 0 or pending):
            say("\n    ".join([f"{label}: exit status {status} after:", *tail]))
            self.has_failed |= status != CHECK_FAILED
        if not pending:
            return
        stopped = pending.popleft()
        if is_over_limit and all_on is None:
            stopped.outcome = "no end"
        elif is_over_limit and all_on is not None:
            stopped.outcome = "over"
            usual_seconds = all_on[stopped.workload].turn_seconds
            stopped.over = process.timing_limit_seconds / usual_seconds
        self.record(stopped)
