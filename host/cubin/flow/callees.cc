#include "host/cubin/flow/callees.h"

#include <algorithm>
#include <string_view>

namespace warpsan {
namespace {

// Only small helpers are looked into.
constexpr int kMaxDepth = 8;
constexpr size_t kMaxInstructions = 512;

// The 16-bit atomicCAS is itself a loop, so its shape does not give it away.
bool IsNamedAtomicCas(std::string_view name) {
  return name.find("tomicCAS") != std::string_view::npos;
}

}  // namespace

bool StoresOrWaits(const MachineInstruction& instruction) {
  using enum Opcode;
  const AccessKind access = instruction.access();
  if (access != AccessKind::kNone) return access != AccessKind::kLoad;
  const Opcode opcode = instruction.opcode();
  return opcode == kBar || opcode == kUcgabar || opcode == kLdgsts || instruction.UsesMbarrier() ||
         (instruction.UsesSurface() && opcode != kSuld);
}

Callees::Callees(const Cubin& cubin, const CubinFunction& caller, const ControlFlow& flow)
    : cubin_(cubin), flow_(flow) {
  const ElfFile& elf = cubin.elf();
  for (const ElfRelocation& relocation : elf.RelocationsOf(elf.sections()[caller.section])) {
    by_offset_[relocation.offset] = cubin.InSection(relocation.symbol->section);
  }
}

CallEffects Callees::EffectsAt(int index) {
  const auto callee = by_offset_.find(static_cast<uint64_t>(index) * kInstructionBytes);
  if (callee != by_offset_.end()) {
    return callee->second == nullptr ? CallEffects() : EffectsOf(*callee->second, 0);
  }
  const std::optional<int> entry = flow_.TargetOf(index);
  return entry ? EffectsOfEmbedded(*entry) : CallEffects();
}

// Such a callee has a convention of its own, so its arguments cannot be told.
CallEffects Callees::EffectsOfEmbedded(int entry) const {
  for (const MachineInstruction& instruction : flow_.code().subspan(entry, kMaxInstructions)) {
    if (StoresOrWaits(instruction) || instruction.IsCall()) break;
    if (instruction.opcode() == Opcode::kRet && !instruction.IsConditional()) {
      return {.stores_or_waits = false};
    }
  }
  return {};
}

CallEffects Callees::EffectsOf(const CubinFunction& function, int depth) {
  if (depth == kMaxDepth || function.code.size() > kMaxInstructions * kInstructionBytes) return {};
  const auto [known, is_new] = known_.try_emplace(&function);
  if (!is_new) return known->second;

  CallEffects effects = {.stores_or_waits = function.calls_through_pointer};
  for (const ElfSymbol* symbol : function.callees) {
    const CubinFunction* callee = cubin_.InSection(symbol->section);
    const CallEffects inner = callee == nullptr ? CallEffects() : EffectsOf(*callee, depth + 1);
    effects.stores_or_waits |= inner.stores_or_waits;
    if (inner.compare_and_swap) effects.compare_and_swap = inner.compare_and_swap;
  }
  bool loops = false;
  for (const MachineInstruction& instruction : Decode(function.code, cubin_.architecture())) {
    effects.stores_or_waits |= StoresOrWaits(instruction);
    // Each function ends in a branch to itself, which is never reached.
    loops |= instruction.RelativeTarget().value_or(0) < -1;
    if (instruction.access() == AccessKind::kCompareAndSwap) {
      effects.compare_and_swap = instruction.strength();
    }
  }
  if (loops && !IsNamedAtomicCas(function.name)) effects.compare_and_swap.reset();
  return known->second = effects;
}

}  // namespace warpsan
