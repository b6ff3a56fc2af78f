#include "shadow/simt/pool.h"

#include <gtest/gtest.h>

namespace warpsan {
namespace {

// The GPU takes chunks in any order, so a witness may lie in the very last node.
TEST(Pool, ClampsJustTheLinksThatLeadOutOfIt) {
  const Pool pool = {.chunks = 2};
  constexpr Node kLast{2 * kNodesPerChunk - 1};
  EXPECT_EQ(pool.Clamp(kLast, 1), kLast);
  EXPECT_EQ(pool.Clamp(kLast + 1, 1), 0);
  EXPECT_EQ(pool.Clamp(Node{kLast - 1}, 2), kLast - 1);
  EXPECT_EQ(pool.Clamp(kLast, 2), 0);
}

}  // namespace
}  // namespace warpsan
