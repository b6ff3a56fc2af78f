#include "host/check/launch_gaps.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace warpsan {
namespace {

using testing::IsEmpty;

constexpr Launched kLaunch = {.grid = {4, 1, 1}, .block = {64, 2, 1}};

TEST(LaunchGaps, EachFeatureThatIsNotModelledLeavesAGap) {
  EXPECT_THAT(FindGaps({}, kLaunch).gaps, IsEmpty());
  using F = CodeFeatures;
  for (bool F::*feature :
       {&F::hidden_mbarriers, &F::tensor_memory, &F::bulk_fill, &F::launch_control,
        &F::unseen_surfaces, &F::unseen_textures, &F::device_heap, &F::unknown_architecture}) {
    CodeFeatures features;
    features.*feature = true;
    EXPECT_EQ(FindGaps(features, kLaunch, /*records_allocations=*/false).gaps.size(), 1);
  }
}

TEST(LaunchGaps, WhatOnlyABeaconTellsIsAGapWithoutOne) {
  const auto gaps = [](CodeFeatures code) {
    EXPECT_THAT(FindGaps(code, kLaunch).gaps, IsEmpty());
    code.lacks_beacons = true;
    return FindGaps(code, kLaunch).gaps;
  };
  EXPECT_THAT(gaps({.tensor_copy = true}), testing::ElementsAre(Gap::kTensorCopies));
  EXPECT_THAT(gaps({.async_mma = true}), testing::ElementsAre(Gap::kMmaLayout));
  EXPECT_THAT(gaps({.mbarrier = true}), testing::ElementsAre(Gap::kMbarrierPhases));
}

TEST(LaunchGaps, ABarrierThatCountsTheWholeBlockIsNoNamedBarrier) {
  EXPECT_EQ(FindGaps({.barrier_thread_counts = {128}}, kLaunch).protocols, Protocols{});
  EXPECT_TRUE(FindGaps({.barrier_thread_counts = {64, 128}}, kLaunch).protocols.named_barriers);
}

TEST(LaunchGaps, SignalsAreTrackedOnlyWhereAThreadMayWaitForOne) {
  const auto protocols = [](const CodeFeatures& code) { return FindGaps(code, kLaunch).protocols; };
  EXPECT_EQ(protocols({.device_fence = true, .signals = true}), Protocols{});
  EXPECT_EQ(protocols({.signals = true, .observes = true}), Protocols{});
  EXPECT_EQ(protocols({.signals = true, .observes = true, .waits = true}),
            Protocols{.track_signals = true});
  EXPECT_EQ(protocols({.block_fence = true, .signals = true, .observes = true}),
            (Protocols{.track_signals = true, .order_warps = true}));
  EXPECT_TRUE(protocols({.device_fence = true, .signals = true, .observes = true}).order_blocks);
}

TEST(LaunchGaps, DoubtReachesOnlyAsFarAsTheSynchronization) {
  EXPECT_EQ(FindGaps({.tensor_copy = true}, kLaunch).unmodelled, UnmodelledSync::kNone);
  EXPECT_EQ(FindGaps({.hidden_mbarriers = true}, kLaunch).unmodelled,
            UnmodelledSync::kWithinBlocks);
  EXPECT_EQ(FindGaps({.device_fence = true, .hidden_mbarriers = true}, kLaunch).unmodelled,
            UnmodelledSync::kAcrossBlocks);
  EXPECT_EQ(FindGaps({.tensor_memory = true}, {.cluster = {2}}).unmodelled,
            UnmodelledSync::kAcrossBlocks);
}

TEST(LaunchGaps, PipelinesAndClustersGetVectorClocksAndLeaveNoGap) {
  using F = CodeFeatures;
  for (bool F::*feature :
       {&F::mbarrier, &F::cluster, &F::async_copy, &F::bulk_copy, &F::async_store, &F::async_mma}) {
    CodeFeatures features;
    features.*feature = true;
    const LaunchGaps result = FindGaps(features, kLaunch);
    EXPECT_THAT(result.gaps, IsEmpty());
    EXPECT_TRUE(result.protocols.pipelined() && result.protocols.track_signals);
  }
  EXPECT_TRUE(FindGaps({}, {.cluster = {1, 2}}).protocols.pipelined());
}

}  // namespace
}  // namespace warpsan
