#include "shadow/trace/cluster_shape.h"

#include <gtest/gtest.h>

#include <vector>

namespace warpsan {
namespace {

// The linear indices of all blocks, cluster by cluster and rank by rank.
std::vector<uint32_t> BlocksInOrder(const ClusterShape& shape, uint32_t grid_z) {
  std::vector<uint32_t> blocks;
  for (uint32_t z = 0; z < grid_z; z += shape.z) {
    for (uint32_t y = 0; y < shape.grid_y; y += shape.y) {
      for (uint32_t x = 0; x < shape.grid_x; x += shape.x) {
        for (uint32_t k = z; k < z + shape.z; ++k) {
          for (uint32_t j = y; j < y + shape.y; ++j) {
            for (uint32_t i = x; i < x + shape.x; ++i) {
              blocks.push_back((k * shape.grid_y + j) * shape.grid_x + i);
            }
          }
        }
      }
    }
  }
  return blocks;
}

TEST(ClusterShape, NumbersTheBlocksOfAClusterInOrderOfRankAndBack) {
  for (const uint8_t x : {1, 2, 3, 4}) {
    for (const uint8_t y : {1, 2, 3}) {
      for (const uint8_t z : {1, 2}) {
        for (const uint32_t across : {1, 3}) {
          const ClusterShape shape = {across * x, 2U * y, x, y, z};
          const std::vector<uint32_t> blocks = BlocksInOrder(shape, 3 * z);
          for (uint32_t number = 0; number < blocks.size(); ++number) {
            ASSERT_EQ(shape.LinearOf(number), blocks[number]);
            ASSERT_EQ(shape.NumberOf(blocks[number]), number);
            ASSERT_EQ(shape.FirstOf(number), number / (x * y * z) * (x * y * z));
          }
        }
      }
    }
  }
}

TEST(ClusterShape, ARecordedAddressNamesItsRankOrTheBlockThatMadeIt) {
  constexpr uint32_t kOffset = 1040;
  for (uint32_t rank = 0; rank < kMaxClusterSize; ++rank) {
    const uint64_t address = SharedAddress(rank, kOffset);
    EXPECT_EQ(RankOfAddress(address), rank);
    EXPECT_EQ(OffsetOfAddress(address), kOffset);
    EXPECT_EQ(ResolveSharedAddress(kOffset, rank), address);
    EXPECT_EQ(ResolveSharedAddress(RecordedRemoteAddress(address), 5), address);
  }
}

}  // namespace
}  // namespace warpsan
