"""A suite for pytest, in which one test launches a racy kernel."""

import cupy
import pytest

SOURCE = """
extern "C" __global__ void increment(int* counters, int stride) {
  ++counters[blockIdx.x * stride];
}
"""


@pytest.mark.parametrize("stride", [1, 2, 0, 3])
def test_increment(stride):
    counters = cupy.zeros(8, dtype=cupy.int32)
    cupy.RawKernel(SOURCE, "increment")((2,), (1,), (counters, cupy.int32(stride)))
    assert counters.get()[0] >= 1
