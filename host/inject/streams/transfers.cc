#include "host/inject/streams/transfers.h"

#include <algorithm>
#include <optional>

#include "host/inject/streams/array_table.h"

namespace warpsan {
namespace {

struct Operand {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  uint64_t x, y, z;
  uint64_t pitch, rows;  // 0 if they are those of the copy.
  CUarray array;
};

Region RegionOfOperand(const Operand& operand, uint64_t width, uint64_t height) {
  if (operand.type == CU_MEMORYTYPE_ARRAY)
    return RegionOf(operand.array, operand.x, operand.y, operand.z);
  const uint64_t base = operand.type == CU_MEMORYTYPE_HOST
                            ? reinterpret_cast<uintptr_t>(operand.host)
                            : operand.device;
  const uint64_t pitch = operand.pitch != 0 ? operand.pitch : width;
  const uint64_t slice_pitch = pitch * (operand.rows != 0 ? operand.rows : height);
  return {base + operand.x + operand.y * pitch + operand.z * slice_pitch, pitch, slice_pitch,
          operand.type == CU_MEMORYTYPE_DEVICE, operand.type == CU_MEMORYTYPE_HOST};
}

Transferred CopyOf(const Operand& source, const Operand& destination, uint64_t width,
                   uint64_t height, uint64_t depth) {
  return {.source = RegionOfOperand(source, width, height),
          .destination = RegionOfOperand(destination, width, height),
          .width = width,
          .height = height,
          .depth = depth};
}

// Its ends stay, as they tell whether it holds up the host.
Transferred Hide(Transferred transfer) {
  transfer.width = 0;
  transfer.hidden = true;
  return transfer;
}

template <typename Copy>
Transferred CopyOf3d(const Copy& c) {
  return CopyOf({c.srcMemoryType, c.srcHost, c.srcDevice, c.srcXInBytes, c.srcY, c.srcZ, c.srcPitch,
                 c.srcHeight, c.srcArray},
                {c.dstMemoryType, c.dstHost, c.dstDevice, c.dstXInBytes, c.dstY, c.dstZ, c.dstPitch,
                 c.dstHeight, c.dstArray},
                c.WidthInBytes, c.Height, c.Depth);
}

}  // namespace

Region RegionOf(CUarray array, uint64_t byte, uint64_t row, uint64_t slice) {
  const std::optional<ArrayLayout> layout = FindArray(array);
  if (!layout.has_value()) return {};
  const uint64_t slice_pitch = layout->pitch() * layout->height;
  return {layout->address + byte + row * layout->pitch() + slice * slice_pitch, layout->pitch(),
          slice_pitch, /*on_device=*/true};
}

Transferred TransferOf(const CUDA_MEMCPY2D& copy) {
  const CUDA_MEMCPY2D& c = copy;
  return CopyOf({c.srcMemoryType, c.srcHost, c.srcDevice, c.srcXInBytes, c.srcY, 0, c.srcPitch, 0,
                 c.srcArray},
                {c.dstMemoryType, c.dstHost, c.dstDevice, c.dstXInBytes, c.dstY, 0, c.dstPitch, 0,
                 c.dstArray},
                c.WidthInBytes, c.Height, 1);
}

Transferred TransferOf(const CUDA_MEMCPY3D& copy) { return CopyOf3d(copy); }
Transferred TransferOf(const CUDA_MEMCPY3D_PEER& copy) { return CopyOf3d(copy); }

Transferred TransferOf(const CUDA_MEMCPY3D_BATCH_OP& copy) {
  // With an array, all that is counted along a row is in its texels.
  uint64_t unit = 1;
  for (const CUmemcpy3DOperand* end : {&copy.src, &copy.dst}) {
    if (end->type != CU_MEMCPY_OPERAND_TYPE_POINTER)
      unit = FindArray(end->op.array.array).value_or(ArrayLayout()).texel_bytes;
  }
  const auto operand = [unit](const CUmemcpy3DOperand& end) {
    if (end.type != CU_MEMCPY_OPERAND_TYPE_POINTER) {
      const auto [x, y, z] = end.op.array.offset;
      return Operand{
          .type = CU_MEMORYTYPE_ARRAY, .x = x * unit, .y = y, .z = z, .array = end.op.array.array};
    }
    return Operand{.type = CU_MEMORYTYPE_UNIFIED,
                   .device = end.op.ptr.ptr,
                   .pitch = end.op.ptr.rowLength * unit,
                   .rows = end.op.ptr.layerHeight};
  };
  const Transferred transfer =
      CopyOf(operand(copy.src), operand(copy.dst), copy.extent.width * unit, copy.extent.height,
             copy.extent.depth);
  return unit == 0 ? Hide(transfer) : transfer;
}

Transferred TransferOf(const Sanitizer_MemcpyData& copy) {
  const auto is = [&](Sanitizer_MemcpyDirection across, Sanitizer_MemcpyDirection within) {
    return copy.direction == across || copy.direction == within;
  };
  constexpr auto kDown = SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_HOST;
  constexpr auto kUp = SANITIZER_MEMCPY_DIRECTION_HOST_TO_DEVICE;
  constexpr auto kOnDevice = SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE;
  constexpr auto kOnHost = SANITIZER_MEMCPY_DIRECTION_HOST_TO_HOST;
  const Transferred transfer = {
      .source = {copy.srcAddress, copy.srcPitch, 0, is(kDown, kOnDevice), is(kUp, kOnHost)},
      .destination = {copy.dstAddress, copy.dstPitch, 0, is(kUp, kOnDevice), is(kDown, kOnHost)},
      .width = copy.width,
      .height = copy.height,
      .synchronous = copy.isAsync == 0};
  return copy.depth > 1 ? Hide(transfer) : transfer;
}

Transferred TransferOf(const Sanitizer_MemsetData& memset) {
  const uint32_t pattern = memset.elementSize == 1   ? (memset.value & 0xFF) * 0x01010101
                           : memset.elementSize == 2 ? (memset.value & 0xFFFF) * 0x00010001
                                                     : memset.value;
  return {.kind = OperationKind::kMemset,
          .destination = {memset.address, memset.pitch, 0, true},
          .width = memset.width * memset.elementSize,
          .height = std::max<uint64_t>(memset.height, 1),
          .pattern = pattern,
          .synchronous = memset.isAsync == 0};
}

Transferred ValueOperation(OperationKind kind, uint64_t address, uint64_t bytes) {
  Transferred transfer = {.kind = kind, .width = bytes};
  (kind == OperationKind::kWaitValue ? transfer.source : transfer.destination) = {address, 0, 0,
                                                                                  true};
  return transfer;
}

std::vector<Transferred> ValueOperations(std::span<const CUstreamBatchMemOpParams> batch) {
  using enum OperationKind;
  std::vector<Transferred> transfers;
  for (const CUstreamBatchMemOpParams& one : batch) {
    const auto add = [&](CUstreamBatchMemOpType type, OperationKind kind, uint64_t bytes) {
      if (one.operation != type) return;
      const CUdeviceptr address =
          kind == kWaitValue ? one.waitValue.address : one.writeValue.address;
      transfers.push_back(ValueOperation(kind, address, bytes));
    };
    add(CU_STREAM_MEM_OP_WAIT_VALUE_32, kWaitValue, 4);
    add(CU_STREAM_MEM_OP_WAIT_VALUE_64, kWaitValue, 8);
    add(CU_STREAM_MEM_OP_WRITE_VALUE_32, kWriteValue, 4);
    add(CU_STREAM_MEM_OP_WRITE_VALUE_64, kWriteValue, 8);
    // The later kinds, such as an atomic reduction.
    if (one.operation > CU_STREAM_MEM_OP_BARRIER) transfers.push_back({.hidden = true});
  }
  return transfers;
}

}  // namespace warpsan
