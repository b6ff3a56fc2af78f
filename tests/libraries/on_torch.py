"""cuBLAS, cuDNN, attention and the compiler, through PyTorch."""

import copy
import importlib
import os
from functools import partial

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from workloads import main, random, verify

TOLERANCES = {torch.float16: 5e-3, torch.bfloat16: 3e-2, torch.float32: 1e-4}


def tensor(*shape, seed=0, dtype=torch.float32):
    return torch.from_numpy(random(*shape, seed=seed)).to(dtype)


def host(value):
    return value.detach().cpu().double().numpy()


def gemm(dtype, *, tf32=False):
    torch.set_float32_matmul_precision("high" if tf32 else "highest")
    size = 512 if dtype == torch.float32 and not tf32 else 1024
    a, b = (tensor(size, size, seed=seed, dtype=dtype) for seed in range(2))
    tolerance = TOLERANCES[torch.float16 if tf32 else dtype]
    verify("product", host(a.cuda() @ b.cuda().T), host(a) @ host(b).T, tolerance)


def gemm_fp8():
    a, b = (tensor(512, 512, seed=seed, dtype=torch.float8_e4m3fn) for seed in range(2))
    one = torch.ones(()).cuda()
    product = torch._scaled_mm(a.cuda(), b.cuda().T, one, one, out_dtype=torch.bfloat16)
    verify("product", host(product), host(a) @ host(b).T, TOLERANCES[torch.bfloat16])


def factorizations():
    square = tensor(128, 128)
    matrix = square @ square.T + 128 * torch.eye(128)
    lower = host(torch.linalg.cholesky(matrix.cuda()))
    verify("Cholesky", lower @ lower.T, host(matrix), 1e-4)
    pivots, lower, upper = map(host, torch.linalg.lu(square.cuda()))
    verify("LU", pivots @ lower @ upper, host(square), 1e-4)


def forward_and_backward(function, inputs):
    inputs = [value.requires_grad_() for value in inputs]
    output = function(*inputs)
    slope = tensor(*output.shape, seed=9, dtype=torch.float16).to(output.dtype)
    gradients = torch.autograd.grad(output, inputs, slope.to(output.device))
    return host(output), [host(gradient) for gradient in gradients]


def verify_both_ways(on_gpu, on_cpu, inputs):
    tolerance = TOLERANCES[inputs[0].dtype]
    output, gradients = forward_and_backward(on_gpu, [x.cuda() for x in inputs])
    expected, slopes = forward_and_backward(on_cpu, [x.double() for x in inputs])
    verify("output", output, expected, tolerance)
    for gradient, slope in zip(gradients, slopes, strict=True):
        # Backward kernels add with atomics, in any order.
        verify("gradient", gradient, slope, tolerance, repeatable=False)


def convolution():
    inputs = [
        tensor(*shape, seed=seed, dtype=torch.float16).contiguous(
            memory_format=torch.channels_last
        )
        for seed, shape in enumerate([(8, 64, 32, 32), (128, 64, 3, 3)])
    ]
    convolve = partial(functional.conv2d, padding=1)
    verify_both_ways(convolve, convolve, inputs)


def attention(backend, dtype):
    def on_gpu(query, key, value):
        with sdpa_kernel(backend):
            return functional.scaled_dot_product_attention(query, key, value)

    def on_cpu(query, key, value):
        return (query @ key.mT / query.shape[-1] ** 0.5).softmax(-1) @ value

    inputs = [tensor(1, 2, 512, 64, seed=seed, dtype=dtype) for seed in range(3)]
    verify_both_ways(on_gpu, on_cpu, inputs)


def flatten(values):
    return torch.cat([value.detach().cpu().flatten() for value in values]).numpy()


def train(model, device, *inputs):
    """Returns the loss and the gradients of one step."""
    data, labels = (value.to(device) for value in inputs)
    optimizer = torch.optim.AdamW(model.parameters())
    with torch.autocast("cuda", dtype=torch.bfloat16, enabled=device == "cuda"):
        loss = functional.cross_entropy(model(data).flatten(0, -2), labels.flatten())
    loss.backward()
    optimizer.step()
    return loss.item(), flatten(parameter.grad for parameter in model.parameters())


def verify_training(model, inputs, wrap=lambda model: model):
    loss, gradients = train(wrap(copy.deepcopy(model).cuda()), "cuda", *inputs)
    expected_loss, expected_gradients = train(model, "cpu", *inputs)
    verify("loss", [loss], [expected_loss], 1e-2)
    verify("gradients", gradients, expected_gradients, 5e-2, repeatable=False)


def transformer():
    torch.manual_seed(0)
    words, width = 512, 256
    model = torch.nn.Sequential(
        torch.nn.Embedding(words, width),
        torch.nn.TransformerEncoderLayer(
            width, 4, 4 * width, dropout=0.0, activation="gelu", batch_first=True
        ),
        torch.nn.Linear(width, words),
    )
    verify_training(model, torch.randint(words, (2, 2, 256)))


def compiled():
    importlib.import_module("triton")
    # Kernels that are chosen by timing would differ from run to run.
    os.environ["TORCHINDUCTOR_DETERMINISTIC"] = "1"
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    options = {"triton.autotune_pointwise": False, "dynamic_scale_rblock": False}
    torch.manual_seed(0)
    model = torch.nn.Sequential(
        torch.nn.Linear(256, 512),
        torch.nn.LayerNorm(512),
        torch.nn.GELU(),
        torch.nn.Linear(512, 128),
    )
    inputs = [tensor(256, 256), torch.randint(128, (256,))]
    verify_training(model, inputs, partial(torch.compile, options=options))


main(
    {
        "gemm_fp16": partial(gemm, torch.float16),
        "gemm_bf16": partial(gemm, torch.bfloat16),
        "gemm_fp32": partial(gemm, torch.float32),
        "gemm_tf32": partial(gemm, torch.float32, tf32=True),
        "gemm_fp8": gemm_fp8,
        "factorizations": factorizations,
        "convolution": convolution,
        "attention_flash": partial(
            attention, SDPBackend.FLASH_ATTENTION, torch.float16
        ),
        "attention_efficient_fp16": partial(
            attention, SDPBackend.EFFICIENT_ATTENTION, torch.float16
        ),
        "attention_efficient_fp32": partial(
            attention, SDPBackend.EFFICIENT_ATTENTION, torch.float32
        ),
        "attention_cudnn": partial(
            attention, SDPBackend.CUDNN_ATTENTION, torch.float16
        ),
        "attention_math": partial(attention, SDPBackend.MATH, torch.float16),
        "transformer": transformer,
        "compiled": compiled,
    }
)
