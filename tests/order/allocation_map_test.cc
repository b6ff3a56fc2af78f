#include "host/order/allocation_map.h"

#include <gtest/gtest.h>

namespace warpsan {
namespace {

TEST(AllocationMap, AnAllocationHoldsExactlyItsBytes) {
  AllocationMap map;
  map.Add({1000, 100, MemoryKind::kManaged}, 0);
  EXPECT_EQ(map.Describe(999, 1).kind, MemoryKind::kUnknown);
  EXPECT_EQ(map.Describe(1000, 1).kind, MemoryKind::kManaged);
  EXPECT_EQ(map.Describe(1099, 1).offset, 99);
  EXPECT_EQ(map.Describe(1100, 1).kind, MemoryKind::kUnknown);
}

TEST(AllocationMap, ALaunchSeesTheAllocationOfItsOwnTime) {
  AllocationMap map;
  map.Add({1000, 100, MemoryKind::kDevice}, 0);
  map.Remove(1000, 1);
  map.Add({1000, 200, MemoryKind::kPool}, 3);
  EXPECT_EQ(map.Describe(1050, 1).allocation_size, 100);
  EXPECT_EQ(map.Describe(1050, 2).kind, MemoryKind::kUnknown);
  EXPECT_EQ(map.Describe(1050, 3).allocation_size, 200);
  map.ForgetBefore(1);
  EXPECT_EQ(map.Describe(1050, 1).allocation_size, 100);
  map.ForgetBefore(2);
  EXPECT_EQ(map.Describe(1050, 1).kind, MemoryKind::kUnknown);
}

TEST(AllocationMap, ANewAllocationFreesJustThoseThatItOverlaps) {
  AllocationMap map;
  for (uint64_t i = 0; i < 5; ++i) map.Add({1000 + 100 * i, 100, MemoryKind::kDevice}, 1 + i);
  map.Add({1150, 200, MemoryKind::kPool}, 10);
  EXPECT_EQ(map.KindAt(1099, 10), MemoryKind::kDevice);
  EXPECT_EQ(map.KindAt(1149, 10), MemoryKind::kUnknown);
  EXPECT_EQ(map.KindAt(1250, 10), MemoryKind::kPool);
  EXPECT_EQ(map.KindAt(1350, 10), MemoryKind::kUnknown);
  EXPECT_EQ(map.KindAt(1400, 10), MemoryKind::kDevice);
  EXPECT_EQ(map.AllocatedAt(1250, 9), 3);
  EXPECT_EQ(map.AllocatedAt(1250, 10), 10);
}

TEST(AllocationMap, OnlyItsFirstByteFreesAnAllocation) {
  AllocationMap map;
  map.Add({1000, 100, MemoryKind::kDevice}, 1);
  EXPECT_EQ(map.Remove(1001, 2), 0);
  EXPECT_EQ(map.Remove(1000, 3), 100);
  EXPECT_EQ(map.Remove(1000, 4), 0);
}

TEST(AllocationMap, AVariableWasThereSinceWhateverHadItsAddress) {
  AllocationMap map;
  map.Add({1000, 100, MemoryKind::kDevice}, 1);
  map.Remove(1000, 2);
  map.Add({1000, 8, MemoryKind::kVariable, "counter"}, 5);
  EXPECT_EQ(map.KindAt(1000, 2), MemoryKind::kDevice);
  EXPECT_EQ(map.Describe(1000, 3).variable, "counter");
}

}  // namespace
}  // namespace warpsan
