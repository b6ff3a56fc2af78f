#include "host/engine/long_launches.h"

#include <gtest/gtest.h>

namespace warpsan {
namespace {

constexpr uint32_t kCapacity = 1 << 10;

LaunchState LaunchOf(uint32_t kernel, uint32_t blocks) {
  return {{.blocks = blocks, .entry = CodeIndex{kernel}}};
}

class LongLaunchesTest : public testing::Test {
 protected:
  // Runs the launch in batches that each move the tail so far.
  void Run(LaunchState launch, uint32_t batches, RingPosition step) {
    launch.serial = ++serial_;
    launch.progress.started = true;
    for (; batches > 0; --batches) {
      if (batches == 1) launch.progress.finished_blocks = launch.blocks;
      launches_.Learn({&launch, 1}, {}, step, kCapacity);
    }
  }

  LongLaunches launches_;

 private:
  uint64_t serial_ = 0;
};

TEST_F(LongLaunchesTest, IncludeOneThatIsSplit) {
  LaunchState launch = LaunchOf(0, 100);
  EXPECT_FALSE(launches_.Includes(launch));
  launch.progress.started = true;
  launches_.Learn({&launch, 1}, {}, {kCapacity, 0}, kCapacity);
  EXPECT_TRUE(launches_.Includes(launch));
}

TEST_F(LongLaunchesTest, IncludeOneWithSignalsOnlyIfItsBlocksAreShort) {
  const auto includes = [&](uint32_t blocks_in_batch, bool order_blocks) {
    constexpr uint32_t kLargeRing = 1 << 22;
    LaunchState launch = LaunchOf(0, 100'000);
    launch.plan = Plan::For({.track_signals = true, .order_blocks = order_blocks}, {});
    launch.progress.started = true;
    launch.progress.finished_blocks = blocks_in_batch;
    LongLaunches launches;
    launches.Learn({&launch, 1}, {}, {kLargeRing, 0}, kLargeRing);
    return launches.Includes(launch);
  };
  EXPECT_TRUE(includes(8000, false));
  EXPECT_FALSE(includes(1000, false));
  EXPECT_FALSE(includes(8000, true));
}

TEST_F(LongLaunchesTest, LearnAKernelWhoseRecordsOrPayloadDidNotFit) {
  Run(LaunchOf(1, 100), 3, {kCapacity / 2, 0});
  Run(LaunchOf(2, 100), 3, {1, kCapacity / 2});
  Run(LaunchOf(3, 100), 3, {kCapacity / 4, kCapacity / 4});
  EXPECT_TRUE(launches_.Includes(LaunchOf(1, 100)));
  EXPECT_TRUE(launches_.Includes(LaunchOf(2, 200)));
  EXPECT_FALSE(launches_.Includes(LaunchOf(1, 99)));
  EXPECT_FALSE(launches_.Includes(LaunchOf(3, 100)));
}

TEST_F(LongLaunchesTest, ForgetItOnceALaunchAsLargeWouldHaveFitted) {
  Run(LaunchOf(1, 100), 3, {kCapacity / 2, 0});
  Run(LaunchOf(1, 10), 1, {1, 0});
  EXPECT_TRUE(launches_.Includes(LaunchOf(1, 100)));
  Run(LaunchOf(1, 100), 2, {kCapacity / 3, 0});
  EXPECT_FALSE(launches_.Includes(LaunchOf(1, 100)));
}

}  // namespace
}  // namespace warpsan
