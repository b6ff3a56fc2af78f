#include "host/cubin/infer/sync_instructions.h"

#include <cstdlib>

namespace warpsan {
namespace {

Place RegisterAt(const MachineInstruction& instruction, int field) {
  return Place::Register(static_cast<int>(instruction.Field(field, 8)));
}

// LOP3 packed, count << 16, 0xf, index, 0xf8 gives `count << 16 | (0xf & index)`.
std::optional<uint32_t> PackedPart(DataFlow& flow, int barrier, int field) {
  const Writers writers =
      flow.WritersOf(RegisterAt(flow.control().code()[barrier], kSourceB), barrier);
  if (writers.outside || writers.inside.size() != 1) return std::nullopt;
  const MachineInstruction& pack = flow.control().code()[writers.inside.front()];
  if (pack.opcode() != Opcode::kLop3 || pack.form() != 4 || pack.Field(32, 32) != 0xf ||
      pack.Field(72, 8) != 0xf8) {
    return std::nullopt;
  }
  if (pack.Field(field, 8) == kZeroRegister) return 0;
  return flow.ConstantIn(RegisterAt(pack, field), writers.inside.front());
}

// The nearest instruction in that direction that does more than compute.
std::optional<Opcode> NeighbourOf(absl::Span<const MachineInstruction> code, int index, int step) {
  using enum Opcode;
  constexpr int kMaxDistance = 64;
  for (int i = index + step; i >= 0 && i < std::ssize(code) && std::abs(i - index) <= kMaxDistance;
       i += step) {
    const Opcode opcode = code[i].opcode();
    const bool computes = (opcode <= kS2r && opcode != kLdsm && opcode != kStsm) ||
                          opcode == kS2ur || opcode == kLdc || opcode == kLdcu || opcode == kErrbar;
    if (!computes) return opcode;
  }
  return std::nullopt;
}

}  // namespace

// The source's own fence for shared memory follows a MEMBAR, and may serve an init as well.
bool IsFenceOfMbarrierInit(absl::Span<const MachineInstruction> code, int index) {
  const bool is_for_shared = code[index].Field(72, 2) == 0;
  const std::optional<Opcode> next = NeighbourOf(code, index, 1);
  return is_for_shared && (next == Opcode::kSyncsUniform || next == Opcode::kSyncsCache) &&
         NeighbourOf(code, index, -1) != Opcode::kMembar;
}

bool IsDebuggersFence(absl::Span<const MachineInstruction> code, int index) {
  if (code[index].fence_scope() != FenceScope::kVirtualChannel) return false;
  for (const MachineInstruction& next : code.subspan(index + 1, 4)) {
    if (next.opcode() != Opcode::kErrbar) return next.opcode() == Opcode::kExit;
  }
  return false;
}

std::optional<uint32_t> ThreadCountOf(DataFlow& flow, int index) {
  const MachineInstruction& barrier = flow.control().code()[index];
  if (!barrier.HasBarrierCountInRegister()) return barrier.barrier_thread_count();
  if (!barrier.PacksBarrierIndexAndCount()) {
    return flow.ConstantIn(RegisterAt(barrier, kSourceB), index);
  }
  const std::optional<uint32_t> shifted = PackedPart(flow, index, kSourceA);
  return shifted ? std::optional(*shifted >> 16) : std::nullopt;
}

uint16_t BarriersOf(DataFlow& flow, int index) {
  const MachineInstruction& barrier = flow.control().code()[index];
  std::optional<uint32_t> number = barrier.barrier_index();
  if (barrier.HasBarrierIndexInRegister()) {
    number = barrier.PacksBarrierIndexAndCount()
                 ? PackedPart(flow, index, kSourceC)
                 : flow.ConstantIn(RegisterAt(barrier, kSourceB), index);
  }
  return number ? 1U << *number % kNamedBarriers : 0xFFFF;
}

bool IsSyncthreads(DataFlow& flow, int index) {
  const MachineInstruction& instruction = flow.control().code()[index];
  return instruction.opcode() == Opcode::kBar && !instruction.IsBarrierArrive() &&
         BarriersOf(flow, index) == 1 && ThreadCountOf(flow, index) == 0U;
}

}  // namespace warpsan
