#include "host/beacons/assembler.h"

namespace warpsan {
namespace {

// The other scheduling fields.
constexpr int kStall = 105;
constexpr int kKeepsRunning = 109;
constexpr int kReuse = 122;

constexpr uint64_t kNoScoreboard = 7;
constexpr uint64_t kOwnScoreboard = 5;
constexpr uint64_t kAllScoreboards = 63;

// The cycles until a result can be used. A scoreboard starts to count after kUntilCounted.
constexpr uint64_t kUntilRegister = 6;
constexpr uint64_t kUntilPredicate = 15;
constexpr uint64_t kUntilCounted = 2;

constexpr uint64_t kAllPredicates = 0x7F;
constexpr uint64_t kAllBytesOfWord = 0xF00;

// `opcode` includes the form of its operands.
InstructionBits Make(uint64_t opcode, uint64_t modifiers, uint64_t stall, Guard guard = kAlways) {
  return InstructionBits{opcode | guard << kGuard, modifiers}
      .Set(kStall, 4, stall)
      .Set(kResultScoreboard, 3, kNoScoreboard)
      .Set(kSourceScoreboard, 3, kNoScoreboard)
      .Set(kAwaitedScoreboards, 6, kAllScoreboards);
}

InstructionBits StackAccess(uint64_t opcode, uint32_t offset, int words) {
  return Make(opcode, words == 2 ? 0x00100A00 : 0x00100800, kUntilCounted)
      .Set(kSourceA, 8, kStackPointer)
      .Set(40, 24, offset);
}

}  // namespace

InstructionBits& InstructionBits::Set(int first, int bits, uint64_t value) {
  uint64_t& half = first < 64 ? low : high;
  const uint64_t mask = ((uint64_t{1} << bits) - 1) << first % 64;
  half = (half & ~mask) | (value << first % 64 & mask);
  return *this;
}

InstructionBits& InstructionBits::TrackResult() {
  if ((high >> (kResultScoreboard - 64) & 7) != kNoScoreboard) return *this;
  return Set(kResultScoreboard, 3, kOwnScoreboard);
}

InstructionBits Branch(int64_t from, int64_t to) {
  const int64_t words = (to - from - 1) * (kInstructionBytes / 4);
  return Make(0x947, 0x03800000, kUntilPredicate)
      .Set(16, 8, words)
      .Set(34, 30, words >> 8)
      .Set(64, 18, words >> 38);
}

void Assembler::MoveStackPointer(int32_t bytes) {
  code_.push_back(Make(0x836, 0, kUntilRegister)
                      .Set(kDestination, 8, kStackPointer)
                      .Set(kSourceA, 8, kStackPointer)
                      .Set(kSourceB, 32, bytes));
}

void Assembler::MoveConstant(int to, uint32_t value, Guard guard) {
  code_.push_back(Make(0x802, kAllBytesOfWord, kUntilRegister, guard)
                      .Set(kDestination, 8, to)
                      .Set(kSourceB, 32, value));
}

void Assembler::MoveRegister(int to, int from) {
  code_.push_back(
      Make(0x202, kAllBytesOfWord, kUntilRegister).Set(kDestination, 8, to).Set(kSourceB, 8, from));
}

void Assembler::MoveUniform(int to, int from) {
  code_.push_back(Make(0xC02, 0x08000000 | kAllBytesOfWord, kUntilRegister)
                      .Set(kDestination, 8, to)
                      .Set(kSourceB, 6, from));
}

void Assembler::Store(uint32_t offset, int first, int words) {
  code_.push_back(StackAccess(0x387, offset, words)
                      .Set(kSourceB, 8, first)
                      .Set(kSourceScoreboard, 3, kOwnScoreboard));
}

void Assembler::Load(uint32_t offset, int first, int words) {
  code_.push_back(StackAccess(0x983, offset, words).Set(kDestination, 8, first).TrackResult());
}

void Assembler::SavePredicates(int to) {
  code_.push_back(Make(0x803, 0, kUntilRegister)
                      .Set(kDestination, 8, to)
                      .Set(kSourceA, 8, kZeroRegister)
                      .Set(kSourceB, 32, kAllPredicates));
}

void Assembler::RestorePredicates(int from) {
  code_.push_back(
      Make(0x804, 0, kUntilPredicate).Set(kSourceA, 8, from).Set(kSourceB, 32, kAllPredicates));
}

// PLOP3.LUT P0, PT, PT, PT, guard, 0x80, 0
void Assembler::CopyUniformGuardToP0(Guard guard) {
  code_.push_back(Make(0x81C, 0x03F0F008, kUntilPredicate).Set(68, 4, guard));
}

void Assembler::Prefetch(int first_of_pair, Guard guard) {
  code_.push_back(Make(0x98F, 0x00800100, kUntilCounted, guard)
                      .Set(kSourceA, 8, first_of_pair)
                      .Set(kSourceScoreboard, 3, kOwnScoreboard));
}

void Assembler::Repeat(InstructionBits instruction) {
  // WARPGROUP.WAIT cannot await scoreboards, so a NOP does that for it.
  const bool may_await = static_cast<Opcode>(instruction.low & 0x1FF) != Opcode::kWarpgroup;
  if (!may_await) code_.push_back(Make(0x918, 0, kUntilRegister));
  code_.push_back(instruction.Set(kStall, 4, kUntilPredicate)
                      .Set(kKeepsRunning, 1, 0)
                      .Set(kAwaitedScoreboards, 6, may_await ? kAllScoreboards : 0)
                      .Set(kReuse, 4, 0));
}

}  // namespace warpsan
