"""Uses PyTorch's streams, pinned copies and graphs. Those in RACY have a race."""

import copy
import os
import sys
import time

import torch

SIZE = 1024
STEPS = 6


def overlap(wait):
    """Doubles each step's tensor on a side stream, and adds up on the main one."""
    main = torch.cuda.current_stream()
    side = torch.cuda.Stream()
    total = torch.zeros(SIZE, device="cuda")
    for step in range(STEPS):
        source = torch.full((SIZE,), step + 1.0, device="cuda")
        if wait:
            side.wait_stream(main)
        with torch.cuda.stream(side):
            doubled = source * 2
        source.record_stream(side)
        del source

        # The pause lets the allocator find the side stream done, and give the source's
        # block to `ones`. Then only its query of an event orders the two uses.
        if step % 2:
            time.sleep(0.1)
        ones = torch.ones(SIZE, device="cuda")

        main.wait_stream(side)
        doubled.record_stream(main)
        total += doubled + ones
        del doubled, ones
    return total.cpu()


def side_streams():
    expected = sum(2 * (step + 1.0) + 1 for step in range(STEPS))
    return torch.equal(overlap(wait=True), torch.full((SIZE,), expected))


def dropped_wait():
    """The side stream reads the source without waiting for it to be filled."""
    overlap(wait=False)


def early_gradient_read():
    """The main stream reads a gradient without waiting for the backward pass."""
    weight = torch.ones(SIZE, device="cuda", requires_grad=True)
    weight.grad = torch.zeros_like(weight)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        loss = weight.sin().sum()
        loss.backward()
    weight.grad.sum()


RACY = (dropped_wait, early_gradient_read)


def pinned_copies():
    """Uploads the next batch and downloads the last result while it computes."""
    main = torch.cuda.current_stream()
    copier = torch.cuda.Stream()
    batches = [torch.arange(SIZE, dtype=torch.float32) + i for i in range(STEPS)]
    results = [torch.empty(SIZE, pin_memory=True) for _ in batches]

    def prefetch(batch):
        # The pinned tensor is dropped at once, for the host allocator to reuse.
        with torch.cuda.stream(copier):
            uploaded = batch.pin_memory().to("cuda", non_blocking=True)
        return uploaded, copier.record_event()

    downloads = []
    ahead = prefetch(batches[0])
    for step, result in enumerate(results):
        batch, arrived = ahead
        if step + 1 < STEPS:
            ahead = prefetch(batches[step + 1])
        main.wait_event(arrived)
        batch.record_stream(main)
        output = batch * 2 + 1

        copier.wait_event(main.record_event())
        with torch.cuda.stream(copier):
            result.copy_(output, non_blocking=True)
        output.record_stream(copier)
        downloads.append(copier.record_event())

    right = True
    for batch, result, download in zip(batches, results, downloads, strict=True):
        download.synchronize()
        right &= torch.equal(result, batch * 2 + 1)
    return right


def train(model, optimizer, inputs, targets):
    optimizer.zero_grad(set_to_none=True)
    torch.nn.functional.mse_loss(model(inputs), targets).backward()
    optimizer.step()


def graphed_step():
    """Replays a captured training step, and compares it with training on the CPU."""
    warm_ups = 3
    batches = [(torch.randn(16, 32), torch.randn(16, 8)) for _ in range(STEPS)]
    reference = torch.nn.Sequential(
        torch.nn.Linear(32, 64), torch.nn.Tanh(), torch.nn.Linear(64, 8)
    )
    model = copy.deepcopy(reference).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    inputs, targets = (tensor.cuda() for tensor in batches[0])

    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(warm_ups):
            train(model, optimizer, inputs, targets)
    torch.cuda.current_stream().wait_stream(side)

    graph = torch.cuda.CUDAGraph()
    optimizer.zero_grad(set_to_none=True)
    with torch.cuda.graph(graph):
        train(model, optimizer, inputs, targets)
    for batch_inputs, batch_targets in batches:
        inputs.copy_(batch_inputs.pin_memory(), non_blocking=True)
        targets.copy_(batch_targets.pin_memory(), non_blocking=True)
        graph.replay()

    reference_optimizer = torch.optim.SGD(reference.parameters(), lr=0.1, momentum=0.9)
    for batch in [batches[0]] * warm_ups + batches:
        train(reference, reference_optimizer, *batch)
    pairs = zip(model.parameters(), reference.parameters(), strict=True)
    return all(torch.allclose(a.cpu(), b, atol=1e-3) for a, b in pairs)


def main():
    functions = (side_streams, pinned_copies, graphed_step, *RACY)
    modes = {function.__name__: function for function in functions}
    if len(sys.argv) != 2 or sys.argv[1] not in modes:
        print(f"usage: torch_streams.py {'|'.join(modes)}", file=sys.stderr)
        return 2
    mode = sys.argv[1]

    os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
    torch.manual_seed(0)
    right = modes[mode]()
    torch.cuda.synchronize()
    if modes[mode] in RACY:
        print(f"{mode} is done")
        return 0
    print(f"{mode} is {'right' if right else 'wrong'}")
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
