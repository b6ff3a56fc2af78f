"""Workloads of one operator or one layer, on PyTorch and Triton."""

from functools import partial

import torch
import triton
import triton.language as tl
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch_workload import Workload, close_to, gpu_turn

SIDE = 1024
HUGE_SIDE = 8192


def cublas(dtype: torch.dtype, side: int) -> Workload:
    left, right = torch.randn(2, side, side).to(dtype)
    with gpu_turn():
        a, b = left.cuda(), right.cuda()
    return Workload(lambda: a @ b, close_to(left.float() @ right.float()))


def cublas_fp16() -> Workload:
    return cublas(torch.float16, SIDE)


def cublas_fp32() -> Workload:
    return cublas(torch.float32, SIDE)


def large_cublas() -> Workload:
    return cublas(torch.float16, 2 * SIDE)


def huge_cublas() -> Workload:
    return cublas(torch.float16, HUGE_SIDE)


def convolution_backward() -> Workload:
    """The gradients of the input and the weights of one of ResNet's layers."""
    images, gradient = torch.randn(2, 32, 128, 28, 28).half()
    weights = torch.randn(128, 128, 3, 3).half()
    with gpu_turn():
        inputs = [
            tensor.cuda().to(memory_format=torch.channels_last).requires_grad_()
            for tensor in (images, weights)
        ]
        output = functional.conv2d(*inputs, padding=1)
        incoming = gradient.cuda().to(memory_format=torch.channels_last)

    def run() -> torch.Tensor:
        return torch.autograd.grad(output, inputs, incoming, retain_graph=True)[0]

    expected = functional.conv_transpose2d(gradient.float(), weights.float(), padding=1)
    return Workload(run, close_to(expected))


def attention(
    backend: SDPBackend = SDPBackend.FLASH_ATTENTION, causal: bool = False
) -> Workload:
    inputs = torch.randn(3, 2, 8, 512, 64).half()
    with gpu_turn():
        query, key, value = inputs.cuda()

    def run() -> torch.Tensor:
        with sdpa_kernel(backend):
            return functional.scaled_dot_product_attention(
                query, key, value, is_causal=causal
            )

    expected = functional.scaled_dot_product_attention(
        *inputs.float(), is_causal=causal
    )
    return Workload(run, close_to(expected))


causal_attention = partial(attention, causal=True)
efficient_attention = partial(attention, SDPBackend.EFFICIENT_ATTENTION)
causal_efficient_attention = partial(efficient_attention, causal=True)
cudnn_attention = partial(attention, SDPBackend.CUDNN_ATTENTION)
causal_cudnn_attention = partial(cudnn_attention, causal=True)
causal_math_attention = partial(attention, SDPBackend.MATH, causal=True)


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
    with gpu_turn():
        a, b = left.cuda(), right.cuda()
        c = torch.empty_like(a)

    def run() -> torch.Tensor:
        grid = (side // tile, side // tile)
        multiply[grid](a, b, c, side, tile, num_warps=8, num_stages=3)
        return c

    return Workload(run, close_to(left.float() @ right.float()))


def huge_triton() -> Workload:
    return triton_matmul(HUGE_SIDE)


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
    with gpu_turn():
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

    return Workload(run, close_to(expected))
