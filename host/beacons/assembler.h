// Encodes the few instructions of sm_90 that a detour is made of.
//
// The GPU does not track dependencies itself: each instruction says how long the next one has to
// wait, and which scoreboards it counts on. Here each waits for all before it, which is simple, and
// costs little beside the callback.

#ifndef WARPSAN_HOST_BEACONS_ASSEMBLER_H_
#define WARPSAN_HOST_BEACONS_ASSEMBLER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "host/cubin/decode/machine_instruction.h"

namespace warpsan {

struct InstructionBits {
  static InstructionBits Of(const MachineInstruction& instruction) {
    return {instruction.Field(0, 64), instruction.Field(64, 64)};
  }

  // The field lies within one half.
  InstructionBits& Set(int first, int bits, uint64_t value);

  // Makes the instruction's result count on a scoreboard, if it has none.
  InstructionBits& TrackResult();

  uint64_t low;
  uint64_t high;
};
static_assert(sizeof(InstructionBits) == kInstructionBytes);

// The GPU fetches instructions ahead, so the compiler too ends a function with room to spare.
inline constexpr size_t kInstructionsPerFetch = 8;

// A predicate and its negation, as the field of a guard has them.
using Guard = uint64_t;
inline constexpr Guard kAlways = kTruePredicate;

// `from` and `to` count instructions. The branch waits for everything that is in flight.
InstructionBits Branch(int64_t from, int64_t to);

// Appends instructions. Registers are given by their numbers, and offsets are from the stack
// pointer.
class Assembler {
 public:
  explicit Assembler(std::vector<InstructionBits>& code) : code_(code) {}

  int64_t position() const { return static_cast<int64_t>(code_.size()); }

  void MoveStackPointer(int32_t bytes);
  void MoveConstant(int to, uint32_t value, Guard guard = kAlways);
  void MoveRegister(int to, int from);
  void MoveUniform(int to, int from);
  // Of one register, or of a pair.
  void Store(uint32_t offset, int first, int words);
  void Load(uint32_t offset, int first, int words);
  void SavePredicates(int to);
  void RestorePredicates(int from);
  void CopyUniformGuardToP0(Guard guard);
  void Prefetch(int first_of_pair, Guard guard);
  // An instruction of the program, with its own scoreboards.
  void Repeat(InstructionBits instruction);
  void BranchTo(int64_t target) { code_.push_back(Branch(position(), target)); }

 private:
  std::vector<InstructionBits>& code_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_BEACONS_ASSEMBLER_H_
