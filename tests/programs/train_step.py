"""Trains a small network for three steps and prints a digest of its weights."""

import hashlib
import os

import torch

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
torch.use_deterministic_algorithms(True)
torch.manual_seed(0)

model = torch.nn.Sequential(
    torch.nn.Conv2d(3, 8, 3),
    torch.nn.ReLU(),
    torch.nn.Flatten(),
    torch.nn.Linear(8 * 14 * 14, 128),
    torch.nn.LayerNorm(128),
    torch.nn.GELU(),
    torch.nn.Linear(128, 10),
).cuda()
optimizer = torch.optim.Adam(model.parameters())
images = torch.randn(32, 3, 16, 16, device="cuda")
labels = torch.randint(10, (32,), device="cuda")

for _ in range(3):
    optimizer.zero_grad()
    loss = torch.nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    print(f"loss {loss.item():.9f}")

weights = torch.cat([parameter.detach().flatten() for parameter in model.parameters()])
print("weights", hashlib.sha256(weights.cpu().numpy().tobytes()).hexdigest())
