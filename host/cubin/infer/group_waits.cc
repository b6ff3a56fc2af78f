#include "host/cubin/infer/group_waits.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace warpsan {
namespace {

constexpr int kMaxWaitDistance = 256;

constexpr int kAwaitedScoreboard = 44;  // Of a DEPBAR.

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

std::vector<int> FindScoreboardWaits(const ControlFlow& control) {
  const absl::Span<const MachineInstruction> code = control.code();
  const auto is_commit = [](const MachineInstruction& one) {
    return one.opcode() == Opcode::kUtmacmdflush;
  };
  // Under -G each instruction waits for the one before it, whatever the source asks for.
  const auto is_from_source = [](const MachineInstruction& one) {
    return one.IsGroupWait() ||
           (one.opcode() == Opcode::kMembar && one.fence_scope() == FenceScope::kVirtualChannel);
  };
  std::vector<int> waits;
  if (std::ranges::none_of(code, is_commit) || std::ranges::any_of(code, is_from_source))
    return waits;
  for (uint64_t scoreboard = 0; scoreboard < kScoreboards; ++scoreboard) {
    std::vector<int> pending;
    for (int i = 0; std::cmp_less(i, code.size()); ++i) {
      if (is_commit(code[i]) && code[i].Field(kSourceScoreboard, 3) == scoreboard)
        pending.push_back(i);
    }
    for (std::vector<bool> seen(code.size()); !pending.empty();) {
      const int index = pending.back();
      pending.pop_back();
      for (const int next : control.successors(index)) {
        if (seen[next]) continue;
        seen[next] = true;
        const bool awaits = code[next].Bit(kAwaitedScoreboards + static_cast<int>(scoreboard));
        (awaits ? waits : pending).push_back(next);
      }
    }
  }
  // Such code also relies on a warp's exit to wait for its scoreboards.
  for (int i = 0; std::cmp_less(i, code.size()) && !waits.empty(); ++i) {
    if (code[i].opcode() == Opcode::kExit) waits.push_back(i);
  }
  std::ranges::sort(waits);
  return waits;
}

}  // namespace warpsan
