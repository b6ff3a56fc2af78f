#include "host/inject/streams/transfers.h"

#include <gtest/gtest.h>

#include <tuple>

namespace warpsan {
namespace {

auto Fields(const Region& region) {
  return std::tuple(region.address, region.pitch, region.slice_pitch, region.on_device);
}
auto Extent(const Transferred& copy) { return std::tuple(copy.width, copy.height, copy.depth); }

TEST(TransferOf, AppliesTheOffsetsOfA2dCopy) {
  const char host = 0;
  const Transferred copy = TransferOf(CUDA_MEMCPY2D{.srcXInBytes = 3,
                                                    .srcY = 2,
                                                    .srcMemoryType = CU_MEMORYTYPE_HOST,
                                                    .srcHost = &host,
                                                    .srcDevice = 99,
                                                    .srcPitch = 100,
                                                    .dstY = 1,
                                                    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                                    .dstDevice = 5000,
                                                    .WidthInBytes = 16,
                                                    .Height = 4});
  EXPECT_EQ(Fields(copy.source), Fields({reinterpret_cast<uintptr_t>(&host) + 203, 100, 400}));
  EXPECT_EQ(Fields(copy.destination), Fields({5016, 16, 64, true}));
  EXPECT_EQ(Extent(copy), std::tuple(16, 4, 1));
}

template <typename Copy>
void ExpectSlices() {
  const Transferred copy = TransferOf(Copy{.srcXInBytes = 1,
                                           .srcY = 2,
                                           .srcZ = 3,
                                           .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                                           .srcDevice = 50'000,
                                           .srcPitch = 100,
                                           .srcHeight = 10,
                                           .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                                           .dstDevice = 99,
                                           .WidthInBytes = 16,
                                           .Height = 4,
                                           .Depth = 2});
  EXPECT_EQ(Fields(copy.source), Fields({53'201, 100, 1000}));
  EXPECT_EQ(copy.destination.address, 0);
  EXPECT_EQ(Extent(copy), std::tuple(16, 4, 2));
}

TEST(TransferOf, FindsTheSlicesOfA3dCopyAndLeavesOutAnArray) {
  ExpectSlices<CUDA_MEMCPY3D>();
  ExpectSlices<CUDA_MEMCPY3D_PEER>();
}

TEST(TransferOf, HidesABatchedCopyWithAnArrayButKeepsItsOtherEnd) {
  CUDA_MEMCPY3D_BATCH_OP batched = {.src = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {1000, 16, 5}}},
                                    .dst = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {2000}}},
                                    .extent = {8, 4, 2},
                                    .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  EXPECT_FALSE(TransferOf(batched).hidden);
  EXPECT_EQ(Fields(TransferOf(batched).source), Fields({1000, 16, 80}));
  EXPECT_EQ(Fields(TransferOf(batched).destination), Fields({2000, 8, 32}));
  batched.src.type = CU_MEMCPY_OPERAND_TYPE_ARRAY;
  const Transferred hidden = TransferOf(batched);
  EXPECT_TRUE(hidden.hidden);
  EXPECT_EQ(hidden.width, 0);
  EXPECT_EQ(hidden.source.address, 0);
  EXPECT_EQ(hidden.destination.address, 2000);
}

TEST(TransferOf, ACallbackOfSeveralSlicesIsHiddenButStillSynchronous) {
  Sanitizer_MemcpyData data{};
  data.srcAddress = 1000;
  data.dstAddress = 2000;
  data.width = 8;
  data.height = data.depth = 1;
  data.direction = SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_HOST;
  for (const bool hidden : {false, true}) {
    data.depth = hidden ? 2 : 1;
    const Transferred copy = TransferOf(data);
    EXPECT_EQ(copy.hidden, hidden);
    EXPECT_EQ(copy.width, hidden ? 0 : 8);
    EXPECT_TRUE(copy.synchronous);
    EXPECT_EQ(Fields(copy.source), Fields({1000, 0, 0, true}));
    EXPECT_EQ(Fields(copy.destination), Fields({2000}));
  }
}

TEST(TransferOf, RepeatsTheElementOfAMemset) {
  for (const auto& [size, pattern] :
       {std::tuple(1U, 0x78787878U), {2U, 0x56785678U}, {4U, 0x12345678U}}) {
    Sanitizer_MemsetData data{};
    data.address = 1000;
    data.width = 10;
    data.elementSize = size;
    data.value = 0x12345678;
    const Transferred memset = TransferOf(data);
    EXPECT_EQ(memset.kind, OperationKind::kMemset);
    EXPECT_EQ(memset.pattern, pattern);
    EXPECT_EQ(Extent(memset), std::tuple(10 * size, 1, 1));
  }
}

TEST(ValueOperation, AWaitReadsAndAWriteWrites) {
  const Transferred wait = ValueOperation(OperationKind::kWaitValue, 1000, 8);
  const Transferred write = ValueOperation(OperationKind::kWriteValue, 1000, 4);
  EXPECT_EQ(std::tuple(wait.source.address, wait.destination.address), std::tuple(1000, 0));
  EXPECT_EQ(std::tuple(write.source.address, write.destination.address), std::tuple(0, 1000));
}

}  // namespace
}  // namespace warpsan
