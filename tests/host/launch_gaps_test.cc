#include "host/check/launch_gaps.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace warpsan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr Launched kLaunch = {.grid = {4, 1, 1}, .block = {64, 2, 1}};

TEST(LaunchGaps, EachFeatureThatIsNotModelledLeavesAGap) {
  EXPECT_THAT(FindGaps({}, kLaunch).gaps, IsEmpty());
  using F = CodeFeatures;
  for (bool F::*feature :
       {&F::block_fence, &F::device_fence, &F::barrier_arrive, &F::barrier_count_in_register,
        &F::mbarrier, &F::cluster, &F::polls_shared_memory, &F::async_copy, &F::bulk_copy,
        &F::async_mma, &F::surface_write, &F::device_heap, &F::unknown_architecture}) {
    CodeFeatures features;
    features.*feature = true;
    EXPECT_EQ(FindGaps(features, kLaunch).gaps.size(), 1);
  }
}

TEST(LaunchGaps, ABarrierThatCountsTheWholeBlockIsModelled) {
  EXPECT_THAT(FindGaps({.barrier_thread_counts = {128}}, kLaunch).gaps, IsEmpty());
  EXPECT_THAT(FindGaps({.barrier_thread_counts = {64, 128}}, kLaunch).gaps,
              ElementsAre(Gap::kNamedBarriers));
}

TEST(LaunchGaps, DoubtReachesOnlyAsFarAsTheSynchronization) {
  EXPECT_EQ(FindGaps({.async_copy = true}, kLaunch).unmodelled, UnmodelledSync::kNone);
  EXPECT_EQ(FindGaps({.block_fence = true}, kLaunch).unmodelled, UnmodelledSync::kWithinBlocks);
  EXPECT_EQ(FindGaps({.device_fence = true}, kLaunch).unmodelled, UnmodelledSync::kAcrossBlocks);
  EXPECT_EQ(FindGaps({}, {.cluster_size = 2}).unmodelled, UnmodelledSync::kAcrossBlocks);
}

}  // namespace
}  // namespace warpsan
