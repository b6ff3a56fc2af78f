"""What the workloads on Python frameworks have in common.

A workload checks its results against the CPU's, and prints a digest of those that are the same in
every run. Its inputs are made on the CPU, so that few kernels run besides the ones it is about.
"""

import hashlib
import sys

import numpy as np


def random(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, dtype=np.float32)


def verify(name, actual, expected, tolerance, *, repeatable=True):
    actual = np.asarray(actual, dtype=np.float64)
    expected = np.asarray(expected, dtype=np.float64)
    error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    if np.isnan(error) or error > tolerance:
        sys.exit(f"{name}: the relative error is {error:.3g}, above {tolerance}")
    digest = hashlib.sha256(actual.tobytes()).hexdigest()[:16] if repeatable else ""
    print(name, "is right", digest)


def main(workloads):
    """Runs the workloads that the command line names."""
    names = sys.argv[1:]
    if not names or not set(names) <= set(workloads):
        sys.exit(f"usage: {sys.argv[0]} {'|'.join(workloads)}...")
    for name in names:
        workloads[name]()
