"""Races of tensor-map copies in Triton and Gluon kernels. With `fixed`, their fixes."""

# expect: error unsynchronized-blocks global A A
# expect: error unsynchronized-blocks global B C
# expect: error unsynchronized-blocks global D D
# expect: error unsynchronized-blocks global E E
# expect: error missing-wait shared F G
# expect: error missing-wait shared H I
# expect: error missing-wait shared J K
# expect: warning missing-proxy-fence shared L M

import sys

import torch
import triton
import triton.language as tl
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.nvidia.hopper import (
    fence_async_shared,
    mbarrier,
    tma,
)
from triton.experimental.gluon.nvidia import hopper
from triton.tools.tensor_descriptor import TensorDescriptor

FIXED = tl.constexpr(sys.argv[1] == "fixed")
SIDE = tl.constexpr(32)
THREADS = gl.constexpr(gl.BlockedLayout([1, 1], [1, 32], [4, 1], [1, 0]))


@triton.jit
def own_tile():
    return tl.full((SIDE, SIDE), 1.0, tl.float32) * (tl.program_id(0) + 1)


@triton.jit
def stores_overlap(out):
    row = tl.program_id(0) * (SIDE if FIXED else SIDE - 1)
    out.store([row, 0], own_tile())  # [A]


@triton.jit
def shift_in_place(data, out):
    row = tl.program_id(0) * SIDE
    tile = data.load([SIDE - row, 0])  # [B]
    out.store([row, 0], tile + 1)  # [C]


@triton.jit
def split_k(out):
    if FIXED:
        out.atomic_add([0, 0], own_tile())
    else:
        out.store([0, 0], own_tile())  # [D]


@triton.jit
def ragged_groups(data, rows):
    """Each program has a map of its own, which must clip the tile to the group's rows."""
    first = data + tl.program_id(0) * rows * SIDE
    length = rows if FIXED else rows + 1
    out = tl.make_tensor_descriptor(first, [length, SIDE], [SIDE, 1], [SIDE, SIDE])
    out.store([0, 0], own_tile())  # [E]


@gluon.jit
def make_tile(matrix):
    return gl.allocate_shared_memory(gl.float32, [SIDE, SIDE], matrix.layout)


@gluon.jit
def make_barrier():
    full = gl.allocate_shared_memory(gl.int64, [1], mbarrier.MBarrierLayout())
    mbarrier.init(full, count=1)
    return full


@gluon.jit
def places():
    rows = gl.arange(0, SIDE, gl.SliceLayout(1, THREADS))
    columns = gl.arange(0, SIDE, gl.SliceLayout(0, THREADS))
    return rows[:, None] * SIDE + columns[None, :]


@gluon.jit
def read_before_wait(data, out):
    tile, full = make_tile(data), make_barrier()
    mbarrier.expect(full, SIDE * SIDE * 4)
    tma.async_copy_global_to_shared(data, [0, 0], full, tile)  # [F]
    if FIXED:
        mbarrier.wait(full, 0)
    values = tile.load(THREADS)  # [G]
    mbarrier.wait(full, 0)
    gl.store(out + places(), values)


@gluon.jit
def source_reused(out):
    tile = make_tile(out)
    tile.store(gl.full([SIDE, SIDE], 1, gl.float32, THREADS))
    fence_async_shared()
    tma.async_copy_shared_to_global(out, [0, 0], tile)  # [H]
    if FIXED:
        tma.store_wait(0)
    tile.store(gl.full([SIDE, SIDE], 2, gl.float32, THREADS))  # [I]
    fence_async_shared()
    tma.async_copy_shared_to_global(out, [SIDE, 0], tile)
    tma.store_wait(0)


@gluon.jit
def stage_refilled(data, out):
    """The stage's consumer is a store."""
    tile, full = make_tile(data), make_barrier()
    for turn in range(2):
        mbarrier.expect(full, SIDE * SIDE * 4)
        tma.async_copy_global_to_shared(data, [turn * SIDE, 0], full, tile)  # [J]
        mbarrier.wait(full, turn)
        tma.async_copy_shared_to_global(out, [turn * SIDE, 0], tile)  # [K]
        if FIXED:
            tma.store_wait(0)
    tma.store_wait(0)


@gluon.jit
def unfenced_store(out):
    tile = make_tile(out)
    tile.store(gl.full([SIDE, SIDE], 1, gl.float32, THREADS))  # [L]
    if FIXED:
        fence_async_shared()
    tma.async_copy_shared_to_global(out, [0, 0], tile)  # [M]
    tma.store_wait(0)


def matrix():
    return torch.zeros(2 * SIDE.value, SIDE.value).cuda()


def for_triton():
    return TensorDescriptor.from_tensor(matrix(), [SIDE.value] * 2)


def for_gluon():
    box = [SIDE.value] * 2
    layout = gl.NVMMASharedLayout.get_default_for(box, gl.float32)
    return hopper.TensorDescriptor.from_tensor(matrix(), box, layout)


triton.set_allocator(
    lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda")
)
stores_overlap[(2,)](for_triton())
shifted = for_triton()
shift_in_place[(2,)](shifted, for_triton() if FIXED else shifted)
split_k[(2,)](for_triton())
ragged_groups[(2,)](matrix(), 20)
read_before_wait[(1,)](for_gluon(), matrix())
source_reused[(1,)](for_gluon())
stage_refilled[(1,)](for_gluon(), for_gluon())
unfenced_store[(1,)](for_gluon())
torch.cuda.synchronize()
