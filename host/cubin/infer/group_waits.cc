#include "host/cubin/infer/group_waits.h"

#include <cstdint>
#include <utility>

namespace warpsan {
namespace {

constexpr int kMaxWaitDistance = 256;

// Where an instruction names the scoreboards that track its result, and the reading of its sources.
constexpr int kResultScoreboard = 110;
constexpr int kSourceScoreboard = 113;
constexpr int kAwaitedScoreboard = 44;

uint32_t ScoreboardBit(const MachineInstruction& instruction, int field) {
  return 1U << instruction.Field(field, 3);
}

// A wait for the writes empties the cache. Nothing that orders is scheduled between the two.
bool MayAcquireNext(const ControlFlow& control, int index) {
  for (int i = 0; i < kMaxWaitDistance; ++i) {
    if (control.successors(index).empty()) return false;
    index = control.successors(index).back();
    const MachineInstruction& next = control.code()[index];
    if (next.IsAcquire()) return true;
    const Opcode opcode = next.opcode();
    if (next.strength() != Strength::kWeak || next.IsGroupWait() || opcode == Opcode::kBar ||
        opcode == Opcode::kMembar || opcode == Opcode::kBra || opcode == Opcode::kUcgabar) {
      return false;
    }
  }
  return true;
}

}  // namespace

void MarkGroupWaits(const CubinFunction& function, const ControlFlow& control,
                    absl::Span<Instruction> instructions) {
  const absl::Span<const MachineInstruction> code = control.code();
  uint32_t of_copies = 0;
  uint32_t of_bulk = 0;
  for (const MachineInstruction& commit : code) {
    if (commit.opcode() == Opcode::kLdgdepbar)
      of_copies |= ScoreboardBit(commit, kResultScoreboard);
    if (commit.opcode() == Opcode::kUtmacmdflush) {
      of_bulk |= ScoreboardBit(commit, kSourceScoreboard);
    }
  }
  for (int i = 0; std::cmp_less(i, code.size()); ++i) {
    if (!code[i].IsGroupWait()) continue;
    const uint32_t awaited = ScoreboardBit(code[i], kAwaitedScoreboard);
    const bool unsure = !function.HoldsWholeKernel() || (awaited & (of_copies | of_bulk)) == 0;
    Roles& roles = instructions[i].roles;
    roles.awaits_copies = unsure || (awaited & of_copies) != 0;
    roles.awaits_bulk_reads = code[i].architecture() >= 90 && (unsure || (awaited & of_bulk) != 0);
    roles.awaits_bulk_writes = roles.awaits_bulk_reads && MayAcquireNext(control, i);
  }
}

}  // namespace warpsan
