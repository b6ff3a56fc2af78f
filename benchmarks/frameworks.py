#!/usr/bin/env python3
"""Times workloads on PyTorch and Triton, and prints what `workloads` would."""

import argparse
import importlib
import sys

NO_GPU = 77

# Each name is that of a function which makes the workload, in torch_operators.py or, for
# MODELS, in torch_models.py.
DEFAULT = (
    "cublas_fp16",
    "large_cublas",
    "cublas_fp32",
    "convolution_backward",
    "attention",
    "causal_attention",
    "efficient_attention",
    "causal_efficient_attention",
    "cudnn_attention",
    "causal_cudnn_attention",
    "causal_math_attention",
    "triton_matmul",
    "training_step",
)
MODELS = ("llama_step", "resnet_step", "generation")
PIPELINES = ("large_cublas", "huge_cublas", "convolution_backward")
# These run once, with no warm-up.
HUGE = ("huge_cublas", "huge_triton")


def time_workloads(names: list[str], runs: int, brief: bool) -> None:
    # Importing PyTorch takes seconds, which listing the names should not.
    import torch
    import torch_workload

    if not torch.cuda.is_available():
        sys.exit(NO_GPU)
    for name in names:
        module = "torch_models" if name in MODELS else "torch_operators"
        make = getattr(importlib.import_module(module), name)
        torch.manual_seed(0)
        milliseconds = torch_workload.measure(
            make(), 1 if name in HUGE else runs, warm_up=name not in HUGE, brief=brief
        )
        if milliseconds is None:
            sys.exit(f"frameworks: {name} computed a wrong result")
        # In one write, as a tool may print to the same pipe.
        sys.stdout.write(f"{name} {milliseconds:.4f}\n")
        sys.stdout.flush()
    # Destroying the context uses the GPU too.
    torch_workload.take_turn()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME")
    add("--runs", type=int, default=3, choices=range(1, 100), metavar="N")
    add(
        "--brief",
        action="store_true",
        help="warm the models up with a tiny input, and repeat no run that is slow",
    )
    for option, names, text in (
        ("--list", DEFAULT, "those that run by default"),
        ("--list-models", MODELS, "the whole models"),
        ("--list-pipelines", PIPELINES, "the large kernels with tensor-map copies"),
    ):
        add(
            option,
            dest="listed",
            action="store_const",
            const=names,
            help=f"print {text}",
        )
    options = parser.parse_args()
    if unknown := set(options.names) - {*DEFAULT, *MODELS, *HUGE}:
        parser.error(f"no workload {', '.join(sorted(unknown))}")
    if options.listed:
        print("\n".join(options.listed))
    else:
        time_workloads(options.names or list(DEFAULT), options.runs, options.brief)


if __name__ == "__main__":
    main()
