"""Small programs as users write them. Those named racy_* have a bug at the line marked with
their name; the others are correct."""

import torch
from workloads import main


def llama():
    import transformers

    config = transformers.LlamaConfig(
        vocab_size=1024,
        hidden_size=256,
        intermediate_size=512,
        num_hidden_layers=2,
        num_attention_heads=4,
    )
    model = transformers.LlamaForCausalLM(config).to("cuda", torch.bfloat16)
    return model, torch.randint(1024, (2, 256), device="cuda")


def transformers_step():
    model, text = llama()
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(2):
        model(text, labels=text).loss.backward()
        optimizer.step()
        optimizer.zero_grad()


def generate():
    model, text = llama()
    model.generate(text[:, :8], max_new_tokens=8, do_sample=True, pad_token_id=0)


def vision_step():
    import torchvision

    model = torchvision.models.resnet18(num_classes=10).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    scaler = torch.amp.GradScaler()
    images = torch.randn(8, 3, 64, 64, device="cuda")
    labels = torch.randint(10, (8,), device="cuda")
    for _ in range(2):
        with torch.autocast("cuda"):
            loss = torch.nn.functional.cross_entropy(model(images), labels)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()


# At this size cuDNN splits the sum over blocks, and adds the parts in a second kernel.
def weight_gradient():
    layer = torch.nn.Conv2d(64, 64, 3, padding=1, bias=False).cuda().bfloat16()
    layer(torch.randn(8, 64, 56, 56).cuda().bfloat16()).square().sum().backward()


def small_model():
    layers = torch.nn.Linear(256, 256), torch.nn.GELU(), torch.nn.Dropout(0.1)
    return torch.nn.Sequential(*layers).cuda()


def train(model):
    for _ in range(5):
        model(torch.ones(64, 256, device="cuda")).sum().backward()
        model.zero_grad()


def compiled():
    train(torch.compile(small_model()))


def compiled_with_graphs():
    train(torch.compile(small_model(), mode="reduce-overhead"))


def linalg():
    square = torch.randn(128, 128, device="cuda")
    matrix = square @ square.T + 128 * torch.eye(128, device="cuda")
    torch.linalg.cholesky(matrix)
    torch.linalg.lu(square)
    torch.linalg.solve(matrix, square)
    torch.linalg.inv(matrix)
    torch.linalg.qr(square)


def distributed():
    torch.distributed.init_process_group(
        "nccl", store=torch.distributed.HashStore(), rank=0, world_size=1
    )
    train(torch.nn.parallel.DistributedDataParallel(small_model()))
    torch.distributed.destroy_process_group()


def flax_step():
    import jax
    from flax import linen

    model = linen.Sequential([linen.Embed(1000, 128), linen.Dense(256), linen.gelu])
    text = jax.random.randint(jax.random.key(0), (4, 64), 0, 1000)
    weights = model.init(jax.random.key(1), text)

    @jax.jit
    def step(weights):
        slopes = jax.grad(lambda w: (model.apply(w, text) ** 2).mean())(weights)
        return jax.tree.map(lambda w, slope: w - slope, weights, slopes)

    jax.block_until_ready(step(step(weights)))


def data_loader():
    rows = torch.utils.data.TensorDataset(torch.randn(4096, 256))
    model = small_model()
    for (batch,) in torch.utils.data.DataLoader(
        rows, batch_size=64, num_workers=2, pin_memory=True
    ):
        model(batch.to("cuda", non_blocking=True)).sum().backward()
    model[0].bias.grad.sum().item()


def racy_pinned_refill():
    staging = torch.zeros(1 << 18).pin_memory()
    batch = torch.empty_like(staging, device="cuda")
    for step in range(3):
        staging.fill_(step)  # racy_pinned_refill
        batch.copy_(staging, non_blocking=True)
        batch.sin()


def racy_early_read():
    result = torch.arange(16, device="cuda").to("cpu", non_blocking=True)
    result.tolist()  # racy_early_read


def racy_record_stream():
    side = torch.cuda.Stream()
    source = torch.ones(4096, device="cuda")
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        source.sin()  # racy_record_stream
    del source
    torch.zeros(4096, device="cuda")


def use_while_copied(shape, use):
    weights = torch.zeros(shape, device="cuda", dtype=torch.bfloat16)
    host = torch.ones(shape, dtype=torch.bfloat16).pin_memory()
    use(weights)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        weights.copy_(host, non_blocking=True)
    use(weights)


def racy_product():
    use_while_copied((1024, 1024), lambda weights: weights @ weights)  # racy_product


def racy_convolution():
    def convolve(weights):
        return torch.nn.functional.conv2d(images, weights)  # racy_convolution

    images = torch.ones(4, 64, 16, 16, device="cuda", dtype=torch.bfloat16)
    use_while_copied((64, 64, 3, 3), convolve)


def racy_overlap():
    rows = torch.randn(768, 512, device="cuda", dtype=torch.float16)
    other = torch.randn(512, 512, device="cuda", dtype=torch.float16)
    torch.mm(rows[:512], other, out=rows[256:])  # racy_overlap


def racy_index_put():
    data = torch.zeros(16, device="cuda")
    values = torch.arange(4096, device="cuda")
    data.index_put_((values % 15,), values.float())  # racy_index_put


CORRECT = (
    transformers_step,
    generate,
    vision_step,
    weight_gradient,
    compiled,
    compiled_with_graphs,
    linalg,
    distributed,
    flax_step,
    data_loader,
)
RACY = (
    racy_pinned_refill,
    racy_early_read,
    racy_record_stream,
    racy_product,
    racy_convolution,
    racy_overlap,
    racy_index_put,
)

torch.manual_seed(0)
main({program.__name__: program for program in CORRECT + RACY})
if torch.cuda.is_initialized():
    torch.cuda.synchronize()
