"""Each program of a Triton kernel reads what the next one writes."""

# expect: error unsynchronized-blocks global A B

import torch
import triton
import triton.language as tl


@triton.jit
def rotate(data, out, width: tl.constexpr):
    own = tl.program_id(0) * width + tl.arange(0, width)
    tl.store(data + own, own)  # [A]
    following = (own + width) % (tl.num_programs(0) * width)
    values = tl.load(data + following)  # [B]
    tl.store(out + own, values)


PROGRAMS, WIDTH = 4, 128
buffers = [torch.zeros(PROGRAMS * WIDTH, dtype=torch.int32).cuda() for _ in range(2)]
rotate[(PROGRAMS,)](*buffers, WIDTH)
torch.cuda.synchronize()
