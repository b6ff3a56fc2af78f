// Every way from a strong read into a delay gets a record, whatever the compiler put between them.

#include "host/cubin/infer/poll_delays.h"

#include <gmock/gmock.h>

#include <set>
#include <vector>

#include "host/beacons/assembler.h"

namespace warpsan {
namespace {

using testing::ElementsAre;

// As on sm_90.
constexpr InstructionBits kPoll = {0x0000000604027981, 0x000ea2000c1f5900};
constexpr InstructionBits kAtomicAdd = {0x00000005020279a8, 0x004ea200081ee1c4};
constexpr InstructionBits kCall = {0x0000000006007343, 0x000fea0003c00000};
constexpr InstructionBits kReturn = {0x0000000014007950, 0x000fec0003e00000};
constexpr InstructionBits kPlainLoad = {0x0000000604047981, 0x000ea2000c1e1900};
constexpr InstructionBits kShift = {0x0000000300007219, 0x000fe400000006ff};
constexpr InstructionBits kUniformMove = {0x000000c800047882, 0x000fca0000000000};
constexpr InstructionBits kSleep = {0x0007a1200000795d, 0x000fea0003800000};
constexpr InstructionBits kNothing = {0x0000000000007918, 0x000fc00000000000};

InstructionBits Guarded(InstructionBits instruction) { return instruction.Set(kGuard, 4, 0); }

struct Ends {
  std::vector<int> places;
  std::vector<int> calls;  // Those with the role, and such returns.
};

// Every kPoll and kAtomicAdd is a strong read.
Ends EndsIn(const std::vector<InstructionBits>& bits, bool is_kernel = true,
            bool has_beacons = true) {
  const std::vector<MachineInstruction> code =
      Decode({reinterpret_cast<const uint8_t*>(bits.data()), bits.size() * kInstructionBytes}, 90);
  std::vector<Instruction> instructions(code.size());
  for (size_t i = 0; i < code.size(); ++i) {
    instructions[i].roles.observes =
        code[i].access() != AccessKind::kNone && code[i].strength() != Strength::kWeak;
  }
  const std::set<int> places = EndReadsBeforeDelays(
      ControlFlow(code, {0}), is_kernel, [&](int) { return has_beacons; },
      absl::MakeSpan(instructions));
  Ends ends = {.places = {places.begin(), places.end()}};
  for (int i = 0; i < std::ssize(code); ++i) {
    if (instructions[i].roles.ends_reads) ends.calls.push_back(i);
  }
  return ends;
}

// The poll's loop is at 0 and 1, these two follow, and a loop that sleeps is from 4 to 6.
std::vector<int> PlacesWith(InstructionBits first, InstructionBits second) {
  return EndsIn({kPoll, Guarded(Branch(1, 0)), first, second, kShift, kSleep, Guarded(Branch(6, 4)),
                 kPlainLoad})
      .places;
}

TEST(PollDelays, TheRecordComesBeforeTheLoopIfItCan) {
  EXPECT_THAT(PlacesWith(kShift, kShift), ElementsAre(3));
  EXPECT_THAT(PlacesWith(kNothing, kUniformMove), ElementsAre(3));
  EXPECT_THAT(PlacesWith(kShift, Guarded(kShift)), ElementsAre(2));
}

TEST(PollDelays, OtherwiseItIsInTheLoop) {
  EXPECT_THAT(PlacesWith(kNothing, kNothing), ElementsAre(4));
}

TEST(PollDelays, APlaceThatCanBeSkippedIsNotTheOnlyOne) {
  EXPECT_THAT(PlacesWith(Guarded(Branch(2, 4)), kShift), ElementsAre(4));
  EXPECT_THAT(PlacesWith(Guarded(kSleep), kShift), ElementsAre(2, 3));
}

TEST(PollDelays, ALoopThatIsEnteredInItsMiddleHasNoPlaceInIt) {
  EXPECT_THAT(EndsIn({kPoll, Guarded(Branch(1, 0)), kShift, Branch(3, 5), kShift, kShift,
                      Guarded(Branch(6, 4))})
                  .places,
              ElementsAre(2));
}

TEST(PollDelays, AnAccessNeedsNoHelp) {
  EXPECT_THAT(PlacesWith(kPlainLoad, kShift), ElementsAre());
}

TEST(PollDelays, ASleepThatCanBeSkippedDoesNotServeItsLoop) {
  EXPECT_THAT(
      EndsIn({kPoll, Guarded(Branch(1, 0)), Guarded(kSleep), kShift, Guarded(Branch(4, 2))}).places,
      ElementsAre(2, 3));
}

TEST(PollDelays, AnyStrongReadCounts) {
  EXPECT_THAT(EndsIn({kAtomicAdd, kSleep, Guarded(Branch(2, 0)), kShift, kSleep}).places,
              ElementsAre(4));
  EXPECT_THAT(EndsIn({kAtomicAdd, kShift, kSleep}).places, ElementsAre(2));
}

TEST(PollDelays, AReadThatItsCallerMayRepeatIsLeftOpen) {
  const Ends ends = EndsIn({kAtomicAdd, Guarded(kSleep), kReturn}, /*is_kernel=*/false);
  EXPECT_THAT(ends.places, ElementsAre());
  EXPECT_THAT(ends.calls, ElementsAre());
}

TEST(PollDelays, AWaitMayReturnFromItsPeeledTurnOrFromItsLoop) {
  EXPECT_THAT(EndsIn({kPoll, Guarded(kReturn), kSleep, kPoll, Guarded(kReturn), Branch(5, 2)},
                     /*is_kernel=*/false)
                  .calls,
              ElementsAre(1, 4));
}

TEST(PollDelays, ALockAroundAWaitDoesNotSpareItsDelay) {
  EXPECT_THAT(EndsIn({kAtomicAdd, kPoll, kSleep, Guarded(Branch(3, 1)), kSleep, kPlainLoad,
                      Guarded(Branch(6, 0))})
                  .places,
              ElementsAre(4));
}

TEST(PollDelays, CallsAndReturnsAfterAWaitEndItWithNoBeacon) {
  for (const bool has_beacons : {false, true}) {
    const Ends ends = EndsIn({kPoll, kCall, Guarded(Branch(2, 0)), Guarded(kCall), kReturn},
                             /*is_kernel=*/false, has_beacons);
    EXPECT_THAT(ends.places, ElementsAre());
    EXPECT_THAT(ends.calls, ElementsAre(3, 4));
  }
}

}  // namespace
}  // namespace warpsan
