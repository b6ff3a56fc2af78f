#!/usr/bin/env python3
"""Times workloads on PyTorch and Triton, and prints what `workloads` would."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable

import torch
import triton
import triton.language as tl
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

NO_GPU = 77
SIDE = 1024
HUGE_SIDE = 8192

# What launches one run and returns its result; and that result by the CPU.
Workload = tuple[Callable[[], torch.Tensor], torch.Tensor]


def cublas(dtype: torch.dtype, side: int = SIDE) -> Workload:
    left, right = torch.randn(2, side, side).to(dtype)
    a, b = left.cuda(), right.cuda()
    return lambda: a @ b, left.float() @ right.float()


def attention() -> Workload:
    inputs = torch.randn(3, 2, 8, 512, 64).half()
    query, key, value = inputs.cuda()

    def run() -> torch.Tensor:
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            return functional.scaled_dot_product_attention(query, key, value)

    return run, functional.scaled_dot_product_attention(*inputs.float())


@triton.jit
def multiply(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, side: tl.constexpr, tile: tl.constexpr
) -> None:
    rows = tl.program_id(0) * tile + tl.arange(0, tile)[:, None]
    columns = tl.program_id(1) * tile + tl.arange(0, tile)[None, :]
    total = tl.zeros((tile, tile), dtype=tl.float32)
    for start in range(0, side, 64):
        steps = start + tl.arange(0, 64)
        left = tl.load(a + rows * side + steps[None, :])
        total = tl.dot(left, tl.load(b + steps[:, None] * side + columns), total)
    tl.store(c + rows * side + columns, total.to(tl.float16))


def triton_matmul(side: int = SIDE) -> Workload:
    tile = 128
    left, right = torch.randn(2, side, side).half()
    a, b = left.cuda(), right.cuda()
    c = torch.empty_like(a)

    def run() -> torch.Tensor:
        grid = (side // tile, side // tile)
        multiply[grid](a, b, c, side, tile, num_warps=8, num_stages=3)
        return c

    return run, left.float() @ right.float()


def training_step() -> Workload:
    words, width = 512, 256
    model = torch.nn.Sequential(
        torch.nn.Embedding(words, width),
        torch.nn.TransformerEncoderLayer(
            width, 4, 4 * width, dropout=0.0, batch_first=True
        ),
        torch.nn.Linear(width, words),
    )
    text = torch.randint(words, (8, 256))
    expected = model(text).detach()
    model, text = model.cuda(), text.cuda()
    # With no rate of learning, every step computes the same.
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.0)

    def run() -> torch.Tensor:
        optimizer.zero_grad()
        with torch.autocast("cuda", dtype=torch.bfloat16):
            scores = model(text)
            loss = functional.cross_entropy(scores.flatten(0, 1), text.flatten())
        loss.backward()
        optimizer.step()
        return scores.detach()

    return run, expected


WORKLOADS: dict[str, Callable[[], Workload]] = {
    "cublas_fp16": lambda: cublas(torch.float16),
    "cublas_fp32": lambda: cublas(torch.float32),
    "attention": attention,
    "triton_matmul": triton_matmul,
    "training_step": training_step,
}

# These run only by name, and once.
HUGE_WORKLOADS: dict[str, Callable[[], Workload]] = {
    "huge_cublas": lambda: cublas(torch.float16, HUGE_SIDE),
    "huge_triton": lambda: triton_matmul(HUGE_SIDE),
}

ALL_WORKLOADS = {**WORKLOADS, **HUGE_WORKLOADS}


def median_milliseconds(name: str, runs: int) -> float:
    torch.manual_seed(0)
    run, expected = ALL_WORKLOADS[name]()
    times = []
    # The first run loads and patches the modules.
    for _ in range(1 if name in HUGE_WORKLOADS else 1 + runs):
        torch.cuda.synchronize()
        start = time.perf_counter()
        result = run()
        torch.cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    if not (result.cpu().float() - expected).norm() < 0.03 * expected.norm():
        sys.exit(f"frameworks: {name} computed a wrong result")
    return statistics.median(times[-runs:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 100))
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.names) - set(ALL_WORKLOADS):
        parser.error(f"no workload {', '.join(sorted(unknown))}")
    if options.list:
        print("\n".join(WORKLOADS))
    elif not torch.cuda.is_available():
        sys.exit(NO_GPU)
    else:
        for name in options.names or WORKLOADS:
            print(f"{name} {median_milliseconds(name, options.runs):.4f}", flush=True)


if __name__ == "__main__":
    main()
