#include "host/cubin/decode/machine_instruction.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace warpsan {
namespace {

// Bits 77..80 of a global or generic access. sm_75 splits them into a scope and a kind.
Strength StrengthOfOrdering(uint64_t ordering, int architecture) {
  if (architecture < 80) {
    constexpr uint64_t kFirstStrongKind = 2;
    constexpr uint64_t kGpu = 2;
    if (ordering >> 2 < kFirstStrongKind) return Strength::kWeak;
    const uint64_t scope = ordering & 3;
    if (scope < kGpu) return Strength::kBlock;
    return scope == kGpu ? Strength::kDevice : Strength::kVolatile;
  }
  switch (ordering) {
    case 5:  // STRONG.SM
      return Strength::kBlock;
    case 6:  // STRONG.GPU.PRIVATE
    case 7:  // STRONG.GPU
    case 8:  // MMIO.GPU
      return Strength::kDevice;
    case 10:  // STRONG.SYS
    case 12:  // MMIO.SYS
      return Strength::kVolatile;
    default:
      return Strength::kWeak;
  }
}

}  // namespace

bool IsKnownArchitecture(int architecture) { return architecture >= 75 && architecture <= 121; }

MachineInstruction::MachineInstruction(const uint8_t* bytes, int architecture)
    : architecture_(architecture) {
  std::memcpy(&low_, bytes, sizeof(low_));
  std::memcpy(&high_, bytes + sizeof(low_), sizeof(high_));
}

int64_t MachineInstruction::SignedField(int first, int bits) const {
  return static_cast<int64_t>(Field(first, bits) << (64 - bits)) >> (64 - bits);
}

bool MachineInstruction::HasUniformGuard() const {
  using enum Opcode;
  const Opcode code = opcode();
  const auto is_in = [code](Opcode first, Opcode last) { return code >= first && code <= last; };
  if (code < kFlo) {
    if (architecture_ >= 120 && is_in(kUviadd, kUi2fp)) return true;
    return Field(0, 9) >= kUniformDatapath && code != kVoteu && code != kR2ur;
  }
  return code == kLdcu || code == kS2ur || code == kUcgabar || is_in(kSyncsUniform, kUblkpf) ||
         is_in(kUgetnextworkid, kUmemsets) || is_in(kUtcatomsws, kUtcmma);
}

bool MachineInstruction::IsUnknown() const {
  // The first range has arithmetic, branches, and the textures, which only read.
  constexpr std::pair<uint64_t, uint64_t> kKnown[] = {
      {0x000, 0x174}, {0x180, 0x1a3}, {0x1a6, 0x1cb}, {0x1ce, 0x1ce}, {0x1e3, 0x1e3},
      {0x1e6, 0x1e7}, {0x1e9, 0x1ea}, {0x1ed, 0x1ee}, {0x1f0, 0x1f3}};
  const uint64_t code = Field(0, 9);
  return std::ranges::none_of(
      kKnown, [code](auto range) { return code >= range.first && code <= range.second; });
}

bool MachineInstruction::IsReadOnlyLoad() const {
  return opcode() == Opcode::kLdg && (architecture_ < 80 ? Field(79, 2) == 0 : Field(77, 4) == 4);
}

AccessKind MachineInstruction::access() const {
  using enum Opcode;
  switch (opcode()) {
    case kLd:
    case kLdg:
    case kLds:
      return AccessKind::kLoad;
    case kSt:
    case kStg:
    case kSts:
      return AccessKind::kStore;
    case kAtom:
    case kAtomFloat:
    case kAtomg:
    case kAtomgFloat:
    case kAtoms:
    case kRed:
    case kRedFloat:
      return AccessKind::kAtomic;
    case kAtomCas:
    case kAtomgCas:
    case kAtomsCas:
      return AccessKind::kCompareAndSwap;
    default:
      return AccessKind::kNone;
  }
}

AddressSpace MachineInstruction::space() const {
  using enum Opcode;
  switch (opcode()) {
    case kLds:
    case kSts:
    case kAtoms:
    case kAtomsCas:
      return AddressSpace::kShared;
    case kLdg:
    case kStg:
    case kAtomg:
    case kAtomgFloat:
    case kAtomgCas:
    case kRed:
    case kRedFloat:
      return AddressSpace::kGlobal;
    default:
      return AddressSpace::kGeneric;
  }
}

Strength MachineInstruction::strength() const {
  const AccessKind kind = access();
  if (kind == AccessKind::kNone) return Strength::kWeak;
  const Strength encoded = space() == AddressSpace::kShared
                               ? Strength::kWeak
                               : StrengthOfOrdering(Field(77, 4), architecture_);
  if (kind == AccessKind::kLoad || kind == AccessKind::kStore) return encoded;
  return encoded == Strength::kBlock ? Strength::kBlock : Strength::kDevice;
}

bool MachineInstruction::HasSystemScope() const {
  return access() != AccessKind::kNone && space() != AddressSpace::kShared &&
         StrengthOfOrdering(Field(77, 4), architecture_) == Strength::kVolatile;
}

bool MachineInstruction::IsConditional() const {
  if (guarded() || Field(87, 4) != 7) return true;
  // BRA.U, BRA.DIV and BRA.CONV also depend on a uniform predicate or on the warp's convergence.
  return opcode() == Opcode::kBra && (Field(32, 2) != 0 || form() != 4);
}

std::optional<int64_t> MachineInstruction::RelativeTarget() const {
  if (opcode() != Opcode::kBra && (opcode() != Opcode::kCallRel || form() != 4))
    return std::nullopt;
  int64_t words = SignedField(34, 48);
  if (architecture_ >= 90) words = words * 256 + static_cast<int64_t>(Field(16, 8));
  return words / 4;
}

FenceScope MachineInstruction::fence_scope() const {
  switch (Field(76, 3)) {
    case 0:  // CTA
    case 1:  // SM
    case 6:  // CTA.PARTIAL
      return FenceScope::kBlock;
    case 5:
      return FenceScope::kVirtualChannel;
    default:
      return FenceScope::kDevice;
  }
}

// Products of integers and of bits have only every second size from 32 on.
uint32_t MachineInstruction::RowsOfB() const {
  const bool of_integers = opcode() == Opcode::kIgmma;
  const uint64_t size = of_integers ? Field(53, 6) / 3 : Field(53, 5);
  return (of_integers || opcode() == Opcode::kBgmma) && size >= 4 ? 16 * (size - 1)
                                                                  : 8 * (size + 1);
}

bool MachineInstruction::UsesMbarrier() const {
  constexpr uint64_t kArrive = 9;  // Before sm_90 an arrival is this operation of ATOMS.
  using enum Opcode;
  if (opcode() == kAtoms) return architecture_ >= 80 && Field(87, 4) == kArrive;
  return opcode() == kSyncs || opcode() == kSyncsUniform || opcode() == kSyncsCache ||
         opcode() == kArrives;
}

MbarrierUpdate MachineInstruction::mbarrier_update() const {
  const auto update = static_cast<MbarrierUpdate>(Field(84, 3));
  const bool is_update = opcode() == Opcode::kSyncs && form() == 4;
  return is_update ? std::min(update, MbarrierUpdate::kNone) : MbarrierUpdate::kNone;
}

// Textures and surfaces have two opcodes for each instruction, by where its handle is.
bool MachineInstruction::FetchesTexture() const {
  const uint64_t code = Field(0, 9);
  return (code >= 0x160 && code <= 0x168) || code == 0x16c || code == 0x16d;
}

bool MachineInstruction::UsesSurface() const {
  return Field(0, 9) >= 0x193 && Field(0, 9) <= 0x1a0;
}

bool MachineInstruction::ReadsConstantVariable() const {
  using enum Opcode;
  constexpr uint64_t kBank = 3;
  const bool loads = opcode() == kLdc || opcode() == kUldc || opcode() == kUldcIndexed ||
                     (opcode() == kLdcu && architecture_ >= 100);
  const bool computes = opcode() < kNop && !HasUniformGuard() && !Bit(91) &&
                        (form() == 3 || form() == 5) && opcode() != kLdsm && opcode() != kStsm;
  return (loads || computes) && Field(54, 5) == kBank;
}

std::vector<MachineInstruction> Decode(absl::Span<const uint8_t> code, int architecture) {
  std::vector<MachineInstruction> instructions;
  instructions.reserve(code.size() / kInstructionBytes);
  for (size_t at = 0; at + kInstructionBytes <= code.size(); at += kInstructionBytes) {
    instructions.emplace_back(&code[at], architecture);
  }
  return instructions;
}

}  // namespace warpsan
