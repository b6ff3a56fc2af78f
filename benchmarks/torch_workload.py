"""A workload on PyTorch, and how it is timed."""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

# A brief measurement starts no further run once its timed runs have taken this long.
BRIEF_MILLISECONDS = 200
TAKES_TURNS = "BENCHMARK_TURNS" in os.environ


@dataclass
class Workload:
    # Launches one run, and returns its result.
    run: Callable[[], torch.Tensor]
    # Judges that result, which is given in fp32 on the CPU.
    is_right: Callable[[torch.Tensor], bool]
    # A far smaller run that loads most of the same modules.
    cheap_warm_up: Callable[[], torch.Tensor] | None = None


def is_close(result: torch.Tensor, expected: torch.Tensor, tolerance: float) -> bool:
    return bool((result - expected).norm() < tolerance * expected.norm())


def close_to(
    expected: torch.Tensor, tolerance: float = 0.03
) -> Callable[[torch.Tensor], bool]:
    return lambda result: is_close(result, expected, tolerance)


def take_turn(kind: str = "setup") -> None:
    """Waits for the right to use the GPU. switches_process.py describes the protocol."""
    if TAKES_TURNS:
        os.write(sys.stdout.fileno(), f"turn: {kind}\n".encode())
        if not os.read(sys.stdin.fileno(), 1):
            sys.exit("BENCHMARK_TURNS is set, but nobody grants turns")


@contextmanager
def gpu_turn(kind: str = "setup") -> Iterator[None]:
    """All use of the GPU belongs in one of these. They do not nest."""
    take_turn(kind)
    yield
    if TAKES_TURNS:
        torch.cuda.synchronize()
        os.write(sys.stdout.fileno(), b"turn: over\n")


def measure(workload: Workload, runs: int, warm_up: bool, brief: bool) -> float | None:
    """Returns the median of the runs in milliseconds, or None if the result is wrong."""
    times: list[float] = []
    with gpu_turn("timing"):
        # The first run loads and patches the modules.
        if brief and workload.cheap_warm_up:
            workload.cheap_warm_up()
        elif warm_up:
            workload.run()
        for _ in range(runs):
            torch.cuda.synchronize()
            start = time.perf_counter()
            result = workload.run()
            torch.cuda.synchronize()
            times.append(1e3 * (time.perf_counter() - start))
            if brief and sum(times) > BRIEF_MILLISECONDS:
                break
        result = result.cpu()
    return statistics.median(times) if workload.is_right(result.float()) else None
