// Order that comes from flags in memory, and from what the host may have seen of them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <set>

#include "tests/order/order_fixture.h"

namespace warpsan {
namespace {

using enum HazardKind;
using testing::ElementsAre;
using testing::IsEmpty;

struct Flags : testing::Test, TwoStreams {
  using TwoStreams::Run;
};

TEST_F(Flags, LeaveTheDataOfTwoKernelsUndecided) {
  const HostMoment consumer = Launch(b, {{{poll, kFlag}, {load, kData}}});
  Run(a, {{{store, kData}, {signal, kFlag}}, Signal().traits});
  Finish(consumer);
  EXPECT_THAT(End(), ElementsAre(kUndecided));
}

TEST(FlagChains, AreUndecidedInAnyOrderOfIssueAndOfFinishing) {
  std::array streams = {0, 0, 1, 1};
  do {
    std::array finishing = {0, 1, 2, 3};
    do {
      TwoStreams run;
      const std::array kernels = {run.Write(), run.Signal(), run.Poll(), run.Read()};
      std::array next = {0, 2};
      std::array<HostMoment, 4> launches{};
      for (const int stream : streams) {
        const int kernel = next.at(stream)++;
        launches.at(kernel) = run.Launch(stream == 0 ? run.a : run.b, kernels.at(kernel));
      }
      for (const int kernel : finishing) {
        run.Finish(launches.at(kernel));
        run.Advance();
      }
      run.Synchronize();
      ASSERT_THAT(run.End(), ElementsAre(kUndecided));
    } while (std::ranges::next_permutation(finishing).found);
  } while (std::ranges::next_permutation(streams).found);
}

TEST(UncheckedLaunches, MayBeEitherEndOfAFlag) {
  enum Step : uint8_t { kNothing, kChecked, kUnchecked };
  const auto verdicts = [](Step after_write, Step before_read) {
    const TestKernel unseen = {{}, {.unseen = true}};
    TwoStreams run;
    run.Run(run.a, run.Write());
    if (after_write != kNothing) run.Run(run.a, after_write == kUnchecked ? unseen : run.Signal());
    if (before_read != kNothing) run.Run(run.b, before_read == kUnchecked ? unseen : run.Poll());
    run.Run(run.b, run.Read());
    return run.End();
  };
  EXPECT_THAT(verdicts(kUnchecked, kUnchecked), ElementsAre(kUndecided));
  EXPECT_THAT(verdicts(kChecked, kUnchecked), ElementsAre(kUndecided));
  EXPECT_THAT(verdicts(kUnchecked, kChecked), ElementsAre(kUndecided));
  EXPECT_THAT(verdicts(kNothing, kUnchecked), ElementsAre(kUnorderedStreams));
  EXPECT_THAT(verdicts(kUnchecked, kNothing), ElementsAre(kUnorderedStreams));
}

TEST_F(Flags, DoNotExcuseAReadBeforeTheWait) {
  Run(a, Write());
  Run(a, Signal());
  Run(b, Read());
  Run(b, Poll());
  EXPECT_THAT(End(), ElementsAre(kUnorderedStreams));
}

TEST_F(Flags, DoNotExcuseAWriteAfterTheSignal) {
  Run(a, Signal());
  Run(a, Write());
  Run(b, Poll());
  Run(b, Read());
  EXPECT_THAT(End(), ElementsAre(kUnorderedStreams));
}

TEST_F(Flags, DoNotExcuseAWaitForAnotherFlag) {
  Run(a, Write());
  Run(a, Signal());
  Run(b, Poll(kFlag - 4));
  Run(b, Read());
  EXPECT_THAT(End(), ElementsAre(kUnorderedStreams));
}

TEST_F(Flags, KeepAnEarlyRaceThoughTheSameKernelsAreLinkedLater) {
  Run(a, Write());
  Run(b, Read());
  for (int turn = 1; turn < 20; ++turn) {
    Run(a, Write(kData + 4 * turn));
    Run(a, Signal());
    Run(b, Poll());
    Run(b, Read(kData + 4 * turn));
  }
  EXPECT_THAT(End(), ElementsAre(kUndecided, kUnorderedStreams));
}

TEST_F(Flags, AWaitValueMayBeIssuedBeforeItsWriteValue) {
  WaitValue(b, kFlag);
  Memset(b, kData);
  Advance();
  Run(a, Write());
  WriteValue(a, kFlag);
  Synchronize();
  EXPECT_THAT(End(), IsEmpty());
}

TEST_F(Flags, SoMayAllTheWaitsOfALoop) {
  constexpr int kTurns = 100;
  for (int turn = 0; turn < kTurns; ++turn) {
    WaitValue(b, kFlag);
    Memset(b, kData + uint64_t{kShadowPageBytes} * turn);
    Advance();
  }
  for (int turn = 0; turn < kTurns; ++turn) {
    Run(a, Write(kData + uint64_t{kShadowPageBytes} * turn));
    WriteValue(a, kFlag);
  }
  EXPECT_THAT(End(), IsEmpty());
}

TEST_F(Flags, ASignalAmongManyInOnePageStillLinks) {
  const auto flag = [](uint64_t turn) { return kFlag - 4 * turn; };
  for (uint64_t turn = 0; turn < 100; ++turn) {
    Run(a, Write(kData + kShadowPageBytes * turn));
    Run(a, Signal(flag(turn)));
  }
  Run(b, Poll(flag(10)));
  Run(b, Read(kData + uint64_t{kShadowPageBytes} * 10));
  EXPECT_THAT(End(), ElementsAre(kUndecided));
}

TEST_F(Flags, SoDoesAWait) {
  const auto flag = [](uint64_t turn) { return kFlag - 4 * turn; };
  Run(b, Poll(flag(0)));
  Join(b, a);
  for (uint64_t turn = 1; turn < 100; ++turn) {
    WaitValue(b, flag(turn));
    Memset(b, kData + kShadowPageBytes * turn);
    if (turn == 5) Join(b, a);
  }
  Run(a, Write(kData + uint64_t{kShadowPageBytes} * 10));
  WriteValue(a, flag(10));
  EXPECT_THAT(End(), IsEmpty());
}

TEST(ForgottenFlags, AWaitThatTheHistoryLostMayHaveBeenLinked) {
  TwoStreams run(4096);
  run.WaitValue(run.b, TwoStreams::kFlag);
  run.Memset(run.b, TwoStreams::kData + (1 << 20), 4 << 20);
  run.Memset(run.b, TwoStreams::kData);
  run.Run(run.a, run.Write());
  run.WriteValue(run.a, TwoStreams::kFlag);
  EXPECT_THAT(run.End(), ElementsAre(kUndecided));
  EXPECT_GT(run.uncompared(), 0);
}

TEST_F(Flags, ASignallerWithNoFootprintMayHaveSetAnyFlag) {
  Run(a, Write());
  order().Finish(Launch(a, Signal()), std::nullopt);
  Run(b, Poll());
  Run(b, Read());
  EXPECT_THAT(End(), ElementsAre(kUndecided));
}

TEST(HostFlags, TheHostMayHavePolledOneThatItCanSee) {
  for (const uint64_t flag : {TwoStreams::kPinned, TwoStreams::kManaged, TwoStreams::kFlag}) {
    TwoStreams run;
    run.Run(run.a, run.Write());
    const HostMoment signaller = run.Launch(run.a, run.Signal(flag));
    run.Run(run.b, run.Read());
    run.Finish(signaller);
    EXPECT_THAT(run.End(), ElementsAre(flag == TwoStreams::kFlag ? kUnorderedStreams : kUndecided));
  }
}

TEST_F(Flags, TheHostMayHavePolledAWriteValueThatIsStillToBeCompared) {
  Run(a, Write());
  const HostMoment slow = Launch(a, {});
  WriteValue(a, kPinned);
  Run(b, Read());
  Finish(slow);
  EXPECT_THAT(End(), ElementsAre(kUndecided));
}

TEST(HostFlags, TheHostMayReleaseAWaitOnceItHasSynchronized) {
  for (const bool synchronizes : {true, false}) {
    TwoStreams run;
    run.WaitValue(run.b, TwoStreams::kPinned);
    const HostMoment reader = run.Launch(run.b, run.Read());
    run.Run(run.a, run.Write());
    if (synchronizes) run.Synchronize(run.a);
    run.Finish(reader);
    run.Synchronize();
    EXPECT_THAT(run.End(), ElementsAre(synchronizes ? kUndecided : kUnorderedStreams));
  }
}

TEST_F(Flags, AHostFunctionMayWakeTheHost) {
  Run(a, Write());
  Apply(Ordered{a, SyncObject::HostFunction()});
  Apply(Ordered{SyncObject::HostFunction(), a});
  Run(b, Read());
  EXPECT_THAT(End(), ElementsAre(kUndecided));
}

TEST_F(Flags, AHostFunctionMayWaitForTheHost) {
  Apply(Ordered{SyncObject::HostFunction(), b});
  Memset(b, kData);
  Run(a, Write());
  Synchronize(a);
  Synchronize();
  EXPECT_THAT(End(), ElementsAre(kUndecided));
}

TEST_F(Flags, AHostFunctionLeavesItsStreamInOrder) {
  const HostMoment first = Launch(a, Write());
  Apply(Ordered{SyncObject::HostFunction(), a});
  Run(a, Write());
  Finish(first);
  EXPECT_THAT(End(), IsEmpty());
}

}  // namespace
}  // namespace warpsan
