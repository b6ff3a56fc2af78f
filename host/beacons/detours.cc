#include "host/beacons/detours.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <vector>

#include "absl/strings/str_format.h"
#include "device/beacon_frame.h"
#include "host/beacons/assembler.h"
#include "host/beacons/subjects.h"
#include "host/cubin/decode/operands.h"

namespace warpsan {
namespace {

// The detour borrows this register and the next.
constexpr int kBorrowed = 2;
constexpr Guard kP0 = 0;

// The GPU fetches instructions ahead, so the compiler too ends a function with room to spare.
constexpr size_t kInstructionsPerFetch = 8;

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
    out_.Repeat(InstructionBits::Of(instruction_));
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
  return is_slow && std::ranges::any_of(OperandsOf(instruction).writes, is_ours);
}

// The WARPGROUP.ARRIVE of a warpgroup's wait. Nothing unless both are sure to run.
std::optional<int64_t> ArrivalBefore(const std::vector<MachineInstruction>& code, int64_t wait) {
  for (int64_t i = wait - 1; i >= 0 && !code[i].RelativeTarget(); --i) {
    if (code[i].opcode() != Opcode::kWarpgroup) continue;
    if (code[i].IsWgmmaWait() || code[i].IsWarpgroupWait() || code[i].guarded() ||
        code[wait].guarded())
      break;
    return i;
  }
  return std::nullopt;
}

absl::Status Doubt(const CubinFunction& function, size_t offset, const char* what) {
  return absl::UnimplementedError(absl::StrFormat("%s at %#x in %s", what, offset, function.name));
}

absl::Status CheckMovable(const Cubin& cubin, const CubinFunction& function,
                          const std::vector<MachineInstruction>& code) {
  if (function.code.size() % (kInstructionsPerFetch * kInstructionBytes) != 0)
    return Doubt(function, function.code.size(), "an odd end");
  const ElfFile& elf = cubin.elf();
  for (const ElfRelocation& relocation : elf.RelocationsOf(elf.sections()[function.section])) {
    const uint64_t index = relocation.offset / kInstructionBytes;
    if (index < code.size() && NeedsBeacon(code[index]))
      return Doubt(function, relocation.offset, "a relocation");
  }
  const auto loads_stack_pointer = [](const MachineInstruction& instruction) {
    return std::ranges::count(OperandsOf(instruction).writes, Place::Register(kStackPointer)) != 0;
  };
  if (function.is_kernel &&
      std::ranges::find_if(code, NeedsBeacon) < std::ranges::find_if(code, loads_stack_pointer)) {
    return Doubt(function, 0, "no stack");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> AddDetours(const Cubin& cubin, const CubinFunction& function) {
  const std::vector<MachineInstruction> old_code = Decode(function.code, cubin.architecture());
  if (std::ranges::none_of(old_code, NeedsBeacon)) return std::string();
  if (absl::Status status = CheckMovable(cubin, function, old_code); !status.ok()) return status;

  std::vector<InstructionBits> code;
  for (const MachineInstruction& instruction : old_code) {
    code.push_back(InstructionBits::Of(instruction));
    if (MayWriteOurRegistersLate(instruction)) code.back().TrackResult();
  }
  const auto add_detour = [&](int64_t index, const Subject& subject) {
    code[index] = Branch(index, std::ssize(code));
    DetourWriter(code, old_code[index], subject, index).Write();
  };
  for (int64_t i = 0; i < std::ssize(old_code); ++i) {
    if (!NeedsBeacon(old_code[i])) continue;
    const std::optional<Subject> subject = ReadSubject(old_code[i]);
    if (!subject) return Doubt(function, i * kInstructionBytes, "an unknown form of instruction");
    add_detour(i, *subject);
    if (!old_code[i].IsWarpgroupWait()) continue;
    // Others pass the barrier once a warp has arrived, so that needs its own record, before it.
    const std::optional<int64_t> arrival = ArrivalBefore(old_code, i);
    if (!arrival) return Doubt(function, i * kInstructionBytes, "a wait with no arrival");
    add_detour(*arrival, {.description = {Operation::kWarpgroupArrive}});
  }
  const size_t end = (code.size() / kInstructionsPerFetch + 2) * kInstructionsPerFetch;
  while (code.size() < end) code.push_back(Branch(std::ssize(code), std::ssize(code)));
  return std::string(reinterpret_cast<const char*>(code.data()), code.size() * kInstructionBytes);
}

}  // namespace warpsan
