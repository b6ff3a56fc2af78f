"""Triton kernels of the usual shapes."""

import numpy as np
import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor
from workloads import main, random, verify


def halves(*shape, seed):
    """Returns the same numbers on the GPU and on the CPU."""
    values = random(*shape, seed=seed).astype(np.float16)
    return torch.from_numpy(values).cuda(), values.astype(np.float64)


def cpu_softmax(scores):
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


@triton.jit
def matmul_kernel(a, b, c, size, tile: tl.constexpr, depth: tl.constexpr):
    rows = tl.program_id(0) * tile + tl.arange(0, tile)
    columns = tl.program_id(1) * tile + tl.arange(0, tile)
    steps = tl.arange(0, depth)
    left = a + rows[:, None] * size + steps[None, :]
    right = b + steps[:, None] * size + columns[None, :]
    total = tl.zeros((tile, tile), dtype=tl.float32)
    for _ in range(0, size, depth):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += depth
        right += depth * size
    tl.store(c + rows[:, None] * size + columns[None, :], total.to(tl.float16))


def matmul():
    size, tile, depth = 512, 128, 64
    (a, cpu_a), (b, cpu_b) = (halves(size, size, seed=seed) for seed in range(2))
    c = torch.empty_like(a)
    grid = (size // tile, size // tile)
    matmul_kernel[grid](a, b, c, size, tile, depth, num_warps=8, num_stages=3)
    verify("product", c.cpu().numpy(), cpu_a @ cpu_b, 5e-3)


@triton.jit
def descriptor_kernel(a, b, c, size, tile: tl.constexpr, depth: tl.constexpr):
    row = tl.program_id(0) * tile
    column = tl.program_id(1) * tile
    total = tl.zeros((tile, tile), dtype=tl.float32)
    for step in range(0, size, depth):
        total = tl.dot(a.load([row, step]), b.load([column, step]).T, total)
    c.store([row, column], total.to(tl.float16))


def matmul_descriptors():
    size, tile, depth = 512, 128, 64
    (a, cpu_a), (b, cpu_b) = (halves(size, size, seed=seed) for seed in range(2))
    c = torch.empty_like(a)
    descriptor_kernel[(size // tile, size // tile)](
        TensorDescriptor.from_tensor(a, [tile, depth]),
        TensorDescriptor.from_tensor(b, [tile, depth]),
        TensorDescriptor.from_tensor(c, [tile, tile]),
        size,
        tile,
        depth,
        num_warps=8,
        num_stages=3,
    )
    verify("product", c.cpu().numpy(), cpu_a @ cpu_b.T, 5e-3)


@triton.jit
def attention_kernel(q, k, v, out, length, scale, tile: tl.constexpr):
    steps = tl.arange(0, tile)
    square = steps[:, None] * tile + steps[None, :]
    own = tl.program_id(0) * tile * tile + square
    queries = tl.load(q + own)
    peak = tl.full((tile,), float("-inf"), dtype=tl.float32)
    norm = tl.zeros((tile,), dtype=tl.float32)
    total = tl.zeros((tile, tile), dtype=tl.float32)
    for first in range(0, length, tile):
        scores = tl.dot(queries, tl.trans(tl.load(k + first * tile + square))) * scale
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp(scores - new_peak[:, None])
        decay = tl.exp(peak - new_peak)
        norm = norm * decay + tl.sum(weights, 1)
        values = tl.load(v + first * tile + square)
        total = tl.dot(weights.to(tl.float16), values, total * decay[:, None])
        peak = new_peak
    tl.store(out + own, (total / norm[:, None]).to(tl.float16))


def attention():
    length, tile = 512, 64
    (q, cpu_q), (k, cpu_k), (v, cpu_v) = (
        halves(length, tile, seed=seed) for seed in range(3)
    )
    out = torch.empty_like(q)
    scale = tile**-0.5
    attention_kernel[(length // tile,)](q, k, v, out, length, scale, tile, num_stages=3)
    verify(
        "output", out.cpu().numpy(), cpu_softmax(cpu_q @ cpu_k.T * scale) @ cpu_v, 5e-3
    )


@triton.jit
def softmax_kernel(scores, out, width, padded: tl.constexpr):
    columns = tl.arange(0, padded)
    places = tl.program_id(0) * width + columns
    row = tl.load(scores + places, mask=columns < width, other=float("-inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(out + places, weights / tl.sum(weights, 0), mask=columns < width)


def softmax():
    rows, width = 128, 1000
    scores = random(rows, width)
    out = torch.empty(rows, width, device="cuda")
    softmax_kernel[(rows,)](torch.from_numpy(scores).cuda(), out, width, 1024)
    verify("weights", out.cpu().numpy(), cpu_softmax(scores), 1e-5)


@triton.jit
def locked_sum_kernel(rows, totals, locks, groups, width: tl.constexpr):
    columns = tl.arange(0, width)
    row = tl.load(rows + tl.program_id(0) * width + columns)
    group = tl.program_id(0) % groups
    total = totals + group * width + columns
    while tl.atomic_cas(locks + group, 0, 1) == 1:
        pass
    tl.store(total, tl.load(total) + row)
    tl.debug_barrier()
    tl.atomic_xchg(locks + group, 0)


def locked_sum():
    count, groups, width = 32, 4, 512
    rows = (random(count, width) * 100).astype(np.int32)
    totals = torch.zeros(groups, width, dtype=torch.int32).cuda()
    locks = torch.zeros(groups, dtype=torch.int32).cuda()
    locked_sum_kernel[(count,)](
        torch.from_numpy(rows).cuda(), totals, locks, groups, width
    )
    verify("totals", totals.cpu().numpy(), rows.reshape(-1, groups, width).sum(0), 0)


main(
    {
        "matmul": matmul,
        "matmul_descriptors": matmul_descriptors,
        "attention": attention,
        "softmax": softmax,
        "locked_sum": locked_sum,
    }
)
