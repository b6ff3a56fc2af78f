"""Workloads of whole models, as users run them.

The optimizers have no rate of learning, so that every step computes the same.
"""

import copy

import llama
import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch_workload import Workload, close_to, gpu_turn, is_close

# Of the result's norm. Rounding to 16 bits in every layer costs about a hundredth.
TOLERANCE = 0.1


def llama_on_gpu(reference: llama.Llama) -> llama.Llama:
    model = copy.deepcopy(reference).bfloat16()
    with gpu_turn():
        return model.cuda()


def llama_step() -> Workload:
    reference = llama.Llama()
    host_text = torch.randint(llama.WORDS, (4, llama.MAX_TOKENS + 1))
    # The sequences are independent, so one of them stands for all.
    with torch.no_grad():
        expected = reference(host_text[-1:, :-1])[0]
    model = llama_on_gpu(reference)
    with gpu_turn():
        all_text = host_text.cuda()
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.0)

    def step(text: torch.Tensor) -> torch.Tensor:
        optimizer.zero_grad()
        scores = model(text[:, :-1])
        targets = text[:, 1:].flatten()
        functional.cross_entropy(scores.flatten(0, 1).float(), targets).backward()
        optimizer.step()
        return scores.detach()[-1]

    # cuDNN's attention builds a plan on the CPU for each shape, so it gets only the real one.
    def warm_up() -> torch.Tensor:
        x = model.embedding(all_text[:, :-1]).detach()
        model.layers[0].attend(x, model.rotation, None).sum().backward()
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            return step(all_text[:1, :33])

    return Workload(lambda: step(all_text), close_to(expected, TOLERANCE), warm_up)


def resnet_step() -> Workload:
    # The import takes seconds, and no other workload needs it.
    import torchvision

    model = torchvision.models.resnet18()
    host_images = torch.randn(8, 3, 224, 224)
    host_labels = torch.randint(1000, (8,))
    with torch.no_grad():
        expected = model(host_images)
    with gpu_turn():
        model = model.cuda()
        all_images, labels = host_images.cuda(), host_labels.cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.0, momentum=0.9)

    def step(images: torch.Tensor) -> torch.Tensor:
        optimizer.zero_grad()
        with torch.autocast("cuda", dtype=torch.bfloat16):
            scores = model(images)
            loss = functional.cross_entropy(scores, labels[: len(images)])
        loss.backward()
        optimizer.step()
        return scores.detach()

    return Workload(
        run=lambda: step(all_images),
        is_right=close_to(expected, TOLERANCE),
        cheap_warm_up=lambda: step(all_images[:2, :, :64, :64].contiguous()),
    )


def generation() -> Workload:
    reference = llama.Llama()
    prompt = torch.randint(llama.WORDS, (8,)).tolist()
    model = llama_on_gpu(reference)
    text: list[int] = []

    @torch.no_grad()
    def generate(count: int) -> torch.Tensor:
        text[:] = prompt
        caches: list[llama.Cache] = [[] for _ in range(llama.LAYERS)]
        tokens = torch.tensor([prompt]).cuda()
        scores = []
        # cuDNN's attention would build a plan on the CPU for each new length of the cache.
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            for _ in range(count):
                scores.append(model(tokens, caches)[:, -1])
                tokens = scores[-1].argmax(dim=-1, keepdim=True)
                text.append(int(tokens.item()))
        return torch.cat(scores)

    # Rounding may change which word is best, so the CPU scores the words that the GPU chose.
    @torch.no_grad()
    def is_right(scores: torch.Tensor) -> bool:
        expected = reference(torch.tensor([text[:-1]]))[0, len(prompt) - 1 :]
        chosen = scores.gather(1, torch.tensor(text[len(prompt) :])[:, None])
        is_greedy = torch.equal(chosen[:, 0], scores.amax(dim=1))
        return is_greedy and is_close(scores, expected, TOLERANCE)

    return Workload(
        run=lambda: generate(16), is_right=is_right, cheap_warm_up=lambda: generate(2)
    )
