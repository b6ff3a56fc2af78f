// What cannot be compared is counted, and what makes no sense is refused.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "tests/order/order_fixture.h"

namespace warpsan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Limits : testing::Test, TwoStreams {
  using TwoStreams::Run;

  bool Accepts(const HostStep& step) { return order().Apply(step, Tick()).ok(); }
};

TEST_F(Limits, StreamsPastTheLastTimelineKeepTheirOwnOrder) {
  std::vector<SyncObject> streams(StreamOrder::kMaxTimelines + 10);
  for (SyncObject& stream : streams) stream = NewStream();
  for (int turn = 0; turn < 3; ++turn) {
    for (const SyncObject stream : streams) Run(stream, Write(kData + 4 * stream.id));
  }
  EXPECT_THAT(End(), IsEmpty());
  EXPECT_GE(uncompared(), 10);
  EXPECT_TRUE(hit_limit());
}

TEST(History, PastItsLimitIsCountedAndStartsAnew) {
  TwoStreams run(64 << 10);
  for (uint64_t page = 0; page < 2000; ++page) {
    run.Run(run.a, run.Write(TwoStreams::kData + page * kShadowPageBytes));
  }
  EXPECT_GT(run.uncompared(), 1000);
  EXPECT_TRUE(run.hit_limit());
  EXPECT_THAT(run.conflicts(), IsEmpty());
  run.Run(run.a, run.Write());
  run.Run(run.b, run.Write());
  EXPECT_THAT(run.End(), ElementsAre(HazardKind::kUnorderedStreams));
}

TEST_F(Limits, AWaitOnTheOnlyTimelineSparesItsFootprints) {
  const HostMoment launch = Launch(a, Write());
  EXPECT_TRUE(order().NeedsFootprint(launch));
  Apply(WaitBegan{a});
  EXPECT_FALSE(order().NeedsFootprint(launch));
  Finish(launch);
  Synchronize(a);
  Run(b, Write());
  EXPECT_THAT(End(), IsEmpty());
  EXPECT_EQ(uncompared(), 0);
  EXPECT_FALSE(hit_limit());
}

TEST_F(Limits, WorkThatIsIssuedDuringAWaitStillRaces) {
  const HostMoment launch = Launch(a, Write());
  Apply(WaitBegan{a});
  Run(b, Write());
  Finish(launch);
  EXPECT_THAT(End(), ElementsAre(HazardKind::kUnorderedStreams));
  EXPECT_EQ(uncompared(), 0);
}

TEST_F(Limits, WorkThatComesAfterAFootprintWasSparedIsCounted) {
  const HostMoment launch = Launch(a, Write());
  Apply(WaitBegan{a});
  Finish(launch);
  Run(b, Write());
  EXPECT_THAT(End(), IsEmpty());
  EXPECT_EQ(uncompared(), 1);
}

TEST_F(Limits, ALaunchThatNeverFinishesIsCountedAtTheEnd) {
  Launch(a, Write());
  Run(a, Write());
  Run(b, Write());
  EXPECT_THAT(End(), ElementsAre(HazardKind::kUnorderedStreams));
  EXPECT_EQ(uncompared(), 1);
}

TEST_F(Limits, ALaunchThatHoldsUpTooManyIsGivenUp) {
  const HostMoment stuck = Launch(a, Write());
  for (int turn = 0; turn < 70'000; ++turn) Run(a, Write());
  EXPECT_EQ(uncompared(), 1);
  EXPECT_TRUE(hit_limit());
  EXPECT_EQ(order().OldestMoment(), std::nullopt);
  Finish(stuck);
  EXPECT_THAT(End(), IsEmpty());
}

TEST_F(Limits, ALaunchThatWasGivenUpIsCountedOnce) {
  const HostMoment stuck = Launch(a, Write());
  for (int turn = 0; turn < 70'000; ++turn) Memset(a, kData);
  Advance();
  order().Finish(stuck, std::nullopt);
  End();
  EXPECT_EQ(uncompared(), 1);
}

TEST_F(Limits, BoxesThatAreHugeOrHiddenAreCounted) {
  constexpr uint64_t kMost = ~uint64_t{0};
  Memset(a, kData, kMost);
  Apply(Transferred{.queue = a, .destination = {kData, 2}, .width = 1, .height = 1 << 30});
  Apply(Transferred{.queue = a,
                    .destination = {kData, kMost, kMost},
                    .width = kMost,
                    .height = kMost,
                    .depth = kMost});
  Apply(Transferred{.queue = a, .hidden = true});
  Run(b, Write());
  EXPECT_THAT(End(), IsEmpty());
  EXPECT_EQ(uncompared(), 4);
}

TEST_F(Limits, StepsOnWhatDoesNotExistAreRefused) {
  Apply(Destroyed{b});
  const SyncObject of_destroyed_context = NewStream(StreamKind::kBlocking, 2);
  Apply(Destroyed{SyncObject::Context(2)});
  Apply(NodeAdded{.graph = 1});
  for (const SyncObject queue :
       {SyncObject(), b, of_destroyed_context, SyncObject::Stream(99), SyncObject::Node(2, 0),
        SyncObject::Node(1, 1), SyncObject::HostFunction()}) {
    EXPECT_FALSE(Accepts(Transferred{.queue = queue}));
    EXPECT_FALSE(Accepts(Transferred{.queue = queue, .kind = OperationKind::kWaitValue}));
    EXPECT_FALSE(Accepts(Ordered{SyncObject::HostFunction(), queue}));
    EXPECT_FALSE(order().Launch({}, queue, false, Tick()).ok());
  }
  EXPECT_FALSE(Accepts(Ordered{b, SyncObject::Event(1)}));
  EXPECT_FALSE(Accepts(Ordered{SyncObject::Event(1), b}));
  EXPECT_FALSE(Accepts(Ordered{SyncObject::Host(), a}));
  EXPECT_FALSE(Accepts(Ordered{a, SyncObject::Everything()}));
  EXPECT_FALSE(order().Allocate({kUnallocated, 4}, b, Tick()).ok());
  EXPECT_FALSE(order().Free(kUnallocated, b, 0, Tick()).ok());
  Run(a, Write());
  EXPECT_THAT(End(), IsEmpty());
}

TEST_F(Limits, MalformedGraphsAreRefused) {
  EXPECT_FALSE(Accepts(EdgeAdded{1, 0, 1}));
  EXPECT_FALSE(Accepts(ReplayBegan{1, a.id}));
  EXPECT_FALSE(Accepts(ReplayEnded{1}));
  EXPECT_FALSE(Accepts(NodeAdded{.graph = 1, .parent = 0}));
  Apply(NodeAdded{.graph = 1});
  Apply(NodeAdded{.graph = 1});
  EXPECT_FALSE(Accepts(EdgeAdded{1, 1, 0}));
  EXPECT_FALSE(Accepts(EdgeAdded{1, 1, 1}));
  EXPECT_FALSE(Accepts(EdgeAdded{1, 0, 2}));
  EXPECT_FALSE(Accepts(ReplayBegan{1, 99}));
  EXPECT_FALSE(Accepts(ReplayEnded{1}));
}

TEST_F(Limits, WhatWasNeverMadeMayBeEnded) {
  Apply(Destroyed{SyncObject::Stream(99)});
  Apply(Destroyed{SyncObject::Node(99, 0)});
  Apply(Destroyed{SyncObject::Context(99)});
  Free(kUnallocated, a);
  order().Finish(999, Footprint());
  EXPECT_THAT(End(), IsEmpty());
}

}  // namespace
}  // namespace warpsan
