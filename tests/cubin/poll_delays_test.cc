// Every way from a poll into a long loop gets a record, whatever the compiler put between them.

#include "host/cubin/infer/poll_delays.h"

#include <gmock/gmock.h>

#include <vector>

#include "host/beacons/assembler.h"

namespace warpsan {
namespace {

using testing::ElementsAre;

// As on sm_90.
constexpr InstructionBits kPoll = {0x0000000604027981, 0x000ea2000c1f5900};
constexpr InstructionBits kPlainLoad = {0x0000000604047981, 0x000ea2000c1e1900};
constexpr InstructionBits kShift = {0x0000000300007219, 0x000fe400000006ff};
constexpr InstructionBits kUniformMove = {0x000000c800047882, 0x000fca0000000000};
constexpr InstructionBits kSleep = {0x0007a1200000795d, 0x000fea0003800000};
constexpr InstructionBits kNothing = {0x0000000000007918, 0x000fc00000000000};

InstructionBits Guarded(InstructionBits instruction) { return instruction.Set(kGuard, 4, 0); }

// The poll's loop is at 0 and 1, these two follow, and a loop that sleeps is from 4 to 6.
std::vector<int> PlacesWith(InstructionBits first, InstructionBits second) {
  const std::vector<InstructionBits> bits = {
      kPoll,  Guarded(Branch(1, 0)), first,     second, kShift,
      kSleep, Guarded(Branch(6, 4)), kPlainLoad};
  const std::vector<MachineInstruction> code =
      Decode({reinterpret_cast<const uint8_t*>(bits.data()), bits.size() * kInstructionBytes}, 90);
  std::vector<Instruction> instructions(code.size());
  instructions[0].traits.polled = true;
  instructions[0].roles.observes = true;
  std::vector<int> places;
  AddDelaysAfterPolls(ControlFlow(code, {0}), instructions, {}, places);
  return places;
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
  EXPECT_THAT(PlacesWith(Guarded(Branch(2, 4)), kShift), ElementsAre(3, 4));
  EXPECT_THAT(PlacesWith(Guarded(kSleep), kShift), ElementsAre(2, 3));
}

TEST(PollDelays, AnAccessNeedsNoHelp) {
  EXPECT_THAT(PlacesWith(kPlainLoad, kShift), ElementsAre());
}

}  // namespace
}  // namespace warpsan
