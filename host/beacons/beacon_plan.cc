#include "host/beacons/beacon_plan.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "absl/strings/str_format.h"
#include "host/base/status.h"
#include "host/beacons/assembler.h"
#include "host/cubin/decode/operands.h"
#include "host/cubin/infer/code_scan.h"

namespace warpsan {
namespace {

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

absl::Status AddPipeline(const CubinFunction& function, const std::vector<MachineInstruction>& code,
                         BeaconPlan& plan) {
  for (int64_t i = 0; i < std::ssize(code); ++i) {
    if (!IsPartOfPipeline(code[i])) continue;
    const std::optional<Subject> subject = ReadPipelineSubject(code[i]);
    if (!subject) return Doubt(function, i * kInstructionBytes, "an unknown form of instruction");
    plan[i] = *subject;
    if (!code[i].IsWarpgroupWait()) continue;
    // Others pass the barrier once a warp has arrived, so that needs its own record, before it.
    const std::optional<int64_t> arrival = ArrivalBefore(code, i);
    if (!arrival) return Doubt(function, i * kInstructionBytes, "a wait with no arrival");
    plan[*arrival] = {.description = {Operation::kWarpgroupArrive}};
  }
  return absl::OkStatus();
}

void AddAccesses(const CubinFunction& function, const std::vector<MachineInstruction>& code,
                 BeaconPlan& plan) {
  // With no fence, no signal orders anything.
  const bool may_have_fence =
      !function.HoldsWholeKernel() ||
      std::ranges::count(code, Opcode::kMembar, &MachineInstruction::opcode) != 0;
  for (int64_t i = 0; i < std::ssize(code); ++i) {
    std::optional<Subject> subject = ReadAccessSubject(code[i]);
    if (!subject && may_have_fence) subject = ReadSignalSubject(code[i]);
    if (subject) plan[i] = *subject;
  }
}

bool MayNeedCheckpoint(const MachineInstruction& instruction) {
  return instruction.opcode() == Opcode::kMembar || instruction.opcode() == Opcode::kFence ||
         instruction.IsAcquire() || instruction.AcquiresTensorMap() ||
         (instruction.access() == AccessKind::kLoad && instruction.strength() != Strength::kWeak);
}

absl::Status CheckMovable(const Cubin& cubin, const CubinFunction& function,
                          const std::vector<MachineInstruction>& code, const BeaconPlan& plan) {
  if (function.code.size() % (kInstructionsPerFetch * kInstructionBytes) != 0)
    return Doubt(function, function.code.size(), "an odd end");
  const ElfFile& elf = cubin.elf();
  for (const ElfRelocation& relocation : elf.RelocationsOf(elf.sections()[function.section])) {
    if (plan.contains(static_cast<int64_t>(relocation.offset / kInstructionBytes)))
      return Doubt(function, relocation.offset, "a relocation");
  }
  const auto loads_stack_pointer = [](const MachineInstruction& instruction) {
    return std::ranges::count(OperandsOf(instruction).writes, Place::Register(kStackPointer)) != 0;
  };
  if (function.is_kernel &&
      plan.begin()->first <= std::ranges::find_if(code, loads_stack_pointer) - code.begin()) {
    return Doubt(function, 0, "no stack");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<BeaconPlan> PlanBeacons(const Cubin& cubin, const CubinFunction& function,
                                       const std::vector<MachineInstruction>& code) {
  BeaconPlan plan;
  WARPSAN_RETURN_IF_ERROR(AddPipeline(function, code, plan));
  AddAccesses(function, code, plan);
  if (std::ranges::any_of(code, MayNeedCheckpoint)) {
    for (const int index : ScanSynchronization(cubin, function, /*has_beacons=*/true).checkpoints)
      plan.try_emplace(index, NoteOf(Topic::kPlace));
  }
  if (!plan.empty()) WARPSAN_RETURN_IF_ERROR(CheckMovable(cubin, function, code, plan));
  return plan;
}

}  // namespace warpsan
