#include "host/beacons/detours.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include "device/beacon_frame.h"
#include "host/base/status.h"
#include "host/beacons/assembler.h"
#include "host/beacons/beacon_plan.h"
#include "host/beacons/subjects.h"
#include "host/cubin/decode/operands.h"

namespace warpsan {
namespace {

// The detour borrows this register and the next.
constexpr int kBorrowed = 2;
constexpr Guard kP0 = 0;

// The compiler gives no scoreboard to a slow result that is never used, or that a later one is sure
// to follow. A detour has to wait for it all the same, if it is for a register that the detour
// uses.
bool MayWriteOurRegistersLate(const MachineInstruction& instruction) {
  const auto is_ours = [](Place place) {
    return place.kind == Place::Kind::kRegister && place.index >= kStackPointer &&
           place.index <= kBorrowed + 1;
  };
  const Opcode opcode = instruction.opcode();
  const bool is_slow = (opcode >= Opcode::kFlo && opcode <= Opcode::kS2r) ||
                       opcode >= Opcode::kLd || opcode == Opcode::kLdsm;
  return instruction.FetchesTexture() || instruction.opcode() == Opcode::kSuld ||
         (is_slow && std::ranges::any_of(OperandsOf(instruction).writes, is_ours));
}

InstructionBits BitsOf(const MachineInstruction& instruction) {
  InstructionBits bits = InstructionBits::Of(instruction);
  return MayWriteOurRegistersLate(instruction) ? bits.TrackResult() : bits;
}

class DetourWriter {
 public:
  // `index` is where the instruction stood.
  DetourWriter(std::vector<InstructionBits>& code, const MachineInstruction& instruction,
               const Subject& subject, int64_t index)
      : out_(code), instruction_(instruction), subject_(subject), index_(index) {}

  void Write() {
    out_.MoveStackPointer(-static_cast<int32_t>(sizeof(BeaconFrame)));
    out_.Store(kSavedRegisters, kBorrowed, 2);
    StoreOperands();
    if (subject_.success) {
      WriteForWait();
    } else if (instruction_.IsWarpgroupWait()) {
      WriteAfterInstruction();
    } else {
      WriteBeforeInstruction();
    }
    out_.BranchTo(index_ + 1);
  }

 private:
  static constexpr uint32_t kSavedRegisters = offsetof(BeaconFrame, saved_registers);
  static constexpr uint32_t kSavedPredicates = offsetof(BeaconFrame, saved_predicates);

  static uint32_t OffsetOf(int operand) {
    return offsetof(BeaconFrame, operands) + operand * sizeof(uint32_t);
  }

  Guard guard() const { return instruction_.Field(kGuard, 4); }

  // Registers come first, as one may be among the borrowed.
  void StoreOperands() {
    for (const bool of_registers : {true, false}) {
      for (int i = 0; i < subject_.operand_count; ++i) {
        const auto [kind, value] = subject_.operands[i];
        if ((kind == OperandSource::Kind::kRegister) != of_registers) continue;
        if (kind == OperandSource::Kind::kConstant) out_.MoveConstant(kBorrowed, value);
        if (kind == OperandSource::Kind::kUniformRegister)
          out_.MoveUniform(kBorrowed, static_cast<int>(value));
        out_.Store(OffsetOf(i), of_registers ? static_cast<int>(value) : kBorrowed, 1);
      }
    }
  }

  void StoreSubject(Guard holds) {
    if (holds != kAlways) out_.MoveConstant(kBorrowed, 0);
    out_.MoveConstant(kBorrowed, std::bit_cast<uint32_t>(subject_.description), holds);
    out_.Store(offsetof(BeaconFrame, subject), kBorrowed, 1);
  }

  void Beacon(Guard holds) {
    constexpr int kInstructionsBeforeBeacon = 4;
    out_.MoveConstant(kBorrowed, out_.position() + kInstructionsBeforeBeacon - index_);
    out_.Store(offsetof(BeaconFrame, distance), kBorrowed, 1);
    out_.MoveRegister(kBorrowed, kStackPointer);
    out_.MoveConstant(kBorrowed + 1, kBeaconMark);
    out_.Prefetch(kBorrowed, holds);
  }

  void LeaveFrame() {
    out_.Load(kSavedRegisters, kBorrowed, 2);
    out_.MoveStackPointer(sizeof(BeaconFrame));
  }

  void WriteBeforeInstruction() {
    StoreSubject(kAlways);
    if (instruction_.guarded() && instruction_.HasUniformGuard()) {
      out_.SavePredicates(kBorrowed);
      out_.Store(kSavedPredicates, kBorrowed, 1);
      out_.CopyUniformGuardToP0(guard());
      Beacon(kP0);
      out_.Load(kSavedPredicates, kBorrowed, 1);
      out_.RestorePredicates(kBorrowed);
    } else {
      Beacon(guard());
    }
    LeaveFrame();
    out_.Repeat(BitsOf(instruction_));
  }

  // A wait is recorded once it has succeeded. It may overwrite its own guard.
  void WriteForWait() {
    StoreSubject(guard());
    out_.Load(kSavedRegisters, kBorrowed, 2);
    out_.Repeat(InstructionBits::Of(instruction_).TrackResult());
    Beacon(*subject_.success);
    LeaveFrame();
  }

  void WriteAfterInstruction() {
    out_.Repeat(InstructionBits::Of(instruction_));
    StoreSubject(kAlways);
    Beacon(kAlways);
    LeaveFrame();
  }

  Assembler out_;
  const MachineInstruction& instruction_;
  const Subject& subject_;
  int64_t index_;
};

}  // namespace

absl::StatusOr<Detours> AddDetours(const Cubin& cubin, const CubinFunction& function) {
  const std::vector<MachineInstruction> old_code = Decode(function.code, cubin.architecture());
  WARPSAN_ASSIGN_OR_RETURN(const BeaconPlan plan, PlanBeacons(cubin, function, old_code));
  Detours detours;
  if (plan.empty()) return detours;

  std::vector<InstructionBits> code;
  code.reserve(old_code.size());
  for (const MachineInstruction& instruction : old_code) code.push_back(BitsOf(instruction));
  for (const auto& [index, subject] : plan) {
    code[index] = Branch(index, std::ssize(code));
    DetourWriter(code, old_code[index], subject, index).Write();
    // It is the last before the branch back.
    if (old_code[index].access() != AccessKind::kNone) {
      detours.moved_accesses.push_back(
          {static_cast<uint32_t>(index), static_cast<uint32_t>(code.size() - 2)});
    }
  }
  const size_t end = (code.size() / kInstructionsPerFetch + 2) * kInstructionsPerFetch;
  while (code.size() < end) code.push_back(Branch(std::ssize(code), std::ssize(code)));
  detours.code.assign(reinterpret_cast<const char*>(code.data()), code.size() * kInstructionBytes);
  return detours;
}

}  // namespace warpsan
