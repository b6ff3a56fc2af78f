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

}  // namespace
}  // namespace warpsan
