"""CuPy's own kernels, and those that it takes from CUB, Thrust and cuBLAS."""

import cupy as cp
import numpy as np
from workloads import main, random, verify


def compute(xp, matrix):
    whole = (matrix * 64).astype(xp.int32)
    return {
        "elements": xp.tanh(matrix) * 2 + matrix.T,
        "sum": xp.abs(whole).sum().reshape(1),
        "maxima": matrix.max(axis=0),
        "scan": xp.cumsum(whole.ravel()),
        "sorted": xp.sort(matrix.ravel()),
        "selected": matrix[matrix > 1],
        "counts": xp.bincount(whole.ravel() & 63),
        "product": matrix @ matrix,
    }


def arrays():
    matrix = random(256, 256)
    expected = compute(np, matrix)
    for name, result in compute(cp, cp.asarray(matrix)).items():
        verify(name, result.get(), expected[name], 1e-4)


main({"arrays": arrays})
