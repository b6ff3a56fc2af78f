"""A suite for pytest, to time one worker against several. Each test compares with the CPU."""

import pytest
import torch
import torch_operators

OPERATORS = (
    "cublas_fp16",
    "cublas_fp32",
    "attention",
    "causal_attention",
    "efficient_attention",
    "triton_matmul",
)


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize("seed", range(64))
def test_operator(name: str, seed: int) -> None:
    torch.manual_seed(seed)
    workload = getattr(torch_operators, name)()
    assert workload.is_right(workload.run().cpu().float())
