// Which unordered accesses are races, and of what kind.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <utility>

#include "shadow/trace/value_hash.h"
#include "shadow/witness/footprint.h"
#include "tests/order/order_fixture.h"

namespace warpsan {
namespace {

using enum HazardKind;
using testing::ElementsAre;
using testing::IsEmpty;

struct Rules : testing::Test, TwoStreams {
  using TwoStreams::Run;

  TestKernel Fill(uint32_t value) const {
    return {{{store, kData, 4, HashValue(&value, sizeof(value))}}};
  }
};

TEST_F(Rules, StoresOfOneValueAreOnlyNoted) {
  Run(a, Fill(7));
  Run(b, Fill(7));
  Memset(NewStream(), kData, 4, 7);
  EXPECT_THAT(End(), ElementsAre(kSameValue));
}

TEST(VaguePlace, LeavesAnyWriteUndecided) {
  constexpr InstructionTraits kLoop = {.strength = Strength::kDevice, .in_cas_loop = true};
  for (const auto& [operation, traits] :
       {std::pair(Operation::kStore, InstructionTraits()), std::pair(Operation::kAtomic, kLoop)}) {
    TwoStreams run;
    const AccessPlace* marks =
        run.order().AddPlace({.type = TypeOfMarks(), .observes = true, .is_vague = true});
    run.Run(run.a, {{{marks, TwoStreams::kData, kLineBytes}}});
    run.Run(run.b, {{{run.Place(operation, traits), TwoStreams::kData}}});
    EXPECT_THAT(run.End(), ElementsAre(kUndecided));
  }
}

TEST_F(Rules, StoresOfTwoValuesRace) {
  Run(a, Fill(7));
  Memset(b, kData, 4, 8);
  EXPECT_THAT(End(), ElementsAre(kUnorderedStreams));
}

TEST_F(Rules, AFillInACrowdedPageDoesNotHideTheStoreBeforeIt) {
  for (uint64_t i = 1; i < 100; ++i) Run(a, {{{Place(Operation::kLoad), kData + 4 * i}}});
  Run(a, Write());
  Memset(a, kData);
  Memset(b, kData);
  EXPECT_THAT(End(), ElementsAre(kSameValue, kUnorderedStreams));
}

TEST(Atomics, RaceOnlyWithPlainAccessesOrAtTooNarrowAScope) {
  const auto against_atomic = [](Operation operation, Strength strength) {
    TwoStreams run;
    run.Run(run.a, {{{run.Place(Operation::kAtomic), TwoStreams::kData}}});
    run.Run(run.b,
            {{{run.Place(operation, InstructionTraits{.strength = strength}), TwoStreams::kData}}});
    return run.End();
  };
  EXPECT_THAT(against_atomic(Operation::kAtomic, Strength::kDevice), IsEmpty());
  EXPECT_THAT(against_atomic(Operation::kLoad, Strength::kDevice), IsEmpty());
  EXPECT_THAT(against_atomic(Operation::kAtomic, Strength::kBlock), ElementsAre(kScopeTooNarrow));
  EXPECT_THAT(against_atomic(Operation::kLoad, Strength::kWeak), ElementsAre(kPlainReadVsAtomic));
  EXPECT_THAT(against_atomic(Operation::kStore, Strength::kWeak), ElementsAre(kUnorderedStreams));
}

TEST_F(Rules, TheDeviceHeapMayHaveBeenReused) {
  Run(a, {Write(kUnallocated).uses, {.uses_device_heap = true}});
  Run(b, Write(kUnallocated));
  EXPECT_THAT(End(), ElementsAre(kUndecided));
}

TEST_F(Rules, TheDeviceHeapDoesNotHideARaceElsewhere) {
  const TestKernel kernel = {{{store, kUnallocated}, {store, kData}}, {.uses_device_heap = true}};
  Run(a, kernel);
  Run(b, kernel);
  EXPECT_THAT(End(), ElementsAre(kUndecided, kUnorderedStreams));
}

TEST_F(Rules, OneValueOnTheDeviceHeapIsNotWorthADoubt) {
  const TestKernel kernel = {{{store, kUnallocated, 4, 0}}, {.uses_device_heap = true}};
  Run(a, kernel);
  Run(b, kernel);
  EXPECT_THAT(End(), ElementsAre(kSameValue));
}

TEST_F(Rules, AnAddressThatIsAllocatedAgainIsNewMemory) {
  Run(a, Write(kManaged));
  Free(kManaged, {});
  Allocate({kManaged, 256, MemoryKind::kDevice});
  Run(b, Write(kManaged));
  EXPECT_THAT(End(), IsEmpty());
}

TEST_F(Rules, ASlowKernelRacesWithItsOwnFreeThoughTheMemoryIsReused) {
  const Allocation buffer = {kUnallocated, 256, MemoryKind::kPool};
  Allocate(buffer, a);
  Join(a, b);
  const HostMoment slow = Launch(b, Read(kUnallocated));
  Free(kUnallocated, a);
  Allocate(buffer, a);
  Free(kUnallocated, a);
  Advance();
  Finish(slow);
  EXPECT_THAT(End(), ElementsAre(kUnorderedFree));
}

TEST_F(Rules, TheWorkOfADestroyedContextIsOver) {
  for (uint32_t resets = 0; resets < 2 * StreamOrder::kMaxTimelines; ++resets) {
    Run(NewStream(StreamKind::kLegacy, 2), Write(kPinned));
    Apply(Destroyed{SyncObject::Context(2)});
  }
  EXPECT_THAT(End(), IsEmpty());
  EXPECT_EQ(uncompared(), 0);
}

TEST_F(Rules, AWaitThatCannotBeFollowedOrdersEverything) {
  Run(a, Write());
  Apply(Ordered{SyncObject::Everything(), b});
  Run(b, Write());
  EXPECT_THAT(End(), IsEmpty());
}

TEST_F(Rules, AWaitThatIsNotPromisedLeavesAnInfo) {
  Run(a, Write());
  Apply(Ordered::Implicitly(SyncObject::Context(1)));
  Run(b, Write());
  EXPECT_THAT(End(), ElementsAre(kImplicitWait));
}

TEST_F(Rules, AWaitThatIsNotPromisedHidesNoLaterRace) {
  Apply(Ordered::Implicitly(SyncObject::Context(1)));
  Run(a, Write());
  Run(b, Write());
  EXPECT_THAT(End(), ElementsAre(kUnorderedStreams));
}

TEST_F(Rules, AnEventAtAKernelsStartOrdersOnlyWhatCameBeforeTheKernel) {
  Run(a, Write(kPinned));
  Run(a, Write());
  Apply(Ordered{a, SyncObject::Event(0), Ordered::Kind::kAtStart});
  Apply(Ordered{SyncObject::Event(0), b});
  Run(b, Read(kPinned));
  Run(b, {{{Place(Operation::kLoad), kData}}});
  EXPECT_THAT(End(), ElementsAre(kUnorderedStreams));
}

TEST_F(Rules, ALaunchThatTheHostAwaitedAloneNeedsNoFootprint) {
  const HostMoment launch = Launch(a, Write());
  EXPECT_TRUE(order().NeedsFootprint(launch));
  Synchronize(a);
  Launch(b, Write());
  EXPECT_FALSE(order().NeedsFootprint(launch));
}

}  // namespace
}  // namespace warpsan
