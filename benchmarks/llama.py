"""A Llama-style language model of 21 million parameters."""

import torch
from torch import nn
from torch.nn import functional

WORDS = 8000
WIDTH = 512
HIDDEN_WIDTH = 1408
LAYERS = 4
HEADS = 8
HEAD_WIDTH = WIDTH // HEADS
MAX_TOKENS = 512

# One layer's keys and values of the tokens so far. Empty before the first.
Cache = list[torch.Tensor]


def rotate(heads: torch.Tensor, rotation: torch.Tensor) -> torch.Tensor:
    """The rotary embedding. `rotation` holds the cosines and the sines."""
    first, second = heads.chunk(2, dim=-1)
    return heads * rotation[0] + torch.cat((-second, first), dim=-1) * rotation[1]


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention_norm = nn.RMSNorm(WIDTH, eps=1e-5)
        self.query = nn.Linear(WIDTH, WIDTH, bias=False)
        self.key = nn.Linear(WIDTH, WIDTH, bias=False)
        self.value = nn.Linear(WIDTH, WIDTH, bias=False)
        self.out = nn.Linear(WIDTH, WIDTH, bias=False)
        self.feed_forward_norm = nn.RMSNorm(WIDTH, eps=1e-5)
        self.gate = nn.Linear(WIDTH, HIDDEN_WIDTH, bias=False)
        self.up = nn.Linear(WIDTH, HIDDEN_WIDTH, bias=False)
        self.down = nn.Linear(HIDDEN_WIDTH, WIDTH, bias=False)

    def attend(
        self, x: torch.Tensor, rotation: torch.Tensor, cache: Cache | None
    ) -> torch.Tensor:
        query, key, value = (
            project(x).unflatten(-1, (HEADS, HEAD_WIDTH)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        query, key = rotate(query, rotation), rotate(key, rotation)
        # A token that follows cached ones attends to them all.
        is_causal = not cache
        if cache:
            key = torch.cat((cache[0], key), dim=2)
            value = torch.cat((cache[1], value), dim=2)
        if cache is not None:
            cache[:] = key, value
        heads = functional.scaled_dot_product_attention(
            query, key, value, is_causal=is_causal
        )
        return self.out(heads.transpose(1, 2).flatten(2))

    def forward(
        self, x: torch.Tensor, rotation: torch.Tensor, cache: Cache | None
    ) -> torch.Tensor:
        x = x + self.attend(self.attention_norm(x), rotation, cache)
        normed = self.feed_forward_norm(x)
        return x + self.down(functional.silu(self.gate(normed)) * self.up(normed))


class Llama(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(WORDS, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.norm = nn.RMSNorm(WIDTH, eps=1e-5)
        self.head = nn.Linear(WIDTH, WORDS, bias=False)
        frequencies = 10000 ** (-torch.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
        angles = (torch.arange(MAX_TOKENS)[:, None] * frequencies).repeat(1, 2)
        self.register_buffer("rotation", torch.stack((angles.cos(), angles.sin())))

    def forward(
        self, tokens: torch.Tensor, caches: list[Cache] | None = None
    ) -> torch.Tensor:
        """Returns the scores of the word after each token.

        `caches` has one for each layer. Once they are filled, a call takes one token.
        """
        start = caches[0][0].shape[2] if caches and caches[0] else 0
        rotation = self.rotation[:, start : start + tokens.shape[1]]
        x = self.embedding(tokens)
        for index, layer in enumerate(self.layers):
            x = layer(x, rotation, caches[index] if caches else None)
        return self.head(self.norm(x))
