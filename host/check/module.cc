#include "host/check/module.h"

#include <algorithm>

#include "host/base/kernel_name.h"
#include "host/cubin/infer/last_fences.h"

namespace warpsan {

absl::StatusOr<std::unique_ptr<Module>> Module::Parse(std::string image, bool has_beacons) {
  WARPSAN_ASSIGN_OR_RETURN(std::unique_ptr<Cubin> cubin, Cubin::Parse(std::move(image)));
  return std::unique_ptr<Module>(new Module(std::move(cubin), has_beacons));
}

const FunctionScan& Module::Scan(const CubinFunction& function) {
  const auto [entry, is_new] = scans_.try_emplace(&function);
  if (is_new) entry->second = ScanFunction(*cubin_, function, has_beacons_);
  return entry->second;
}

absl::StatusOr<std::vector<MovedAccess>> Module::MovedAccessesOf(const CubinFunction& function) {
  if (has_beacons_ && !moved_.contains(&function)) {
    WARPSAN_ASSIGN_OR_RETURN(Detours detours, AddDetours(*cubin_, function));
    moved_[&function] = std::move(detours.moved_accesses);
  }
  return moved_[&function];
}

absl::StatusOr<KernelCode> Module::FindKernel(const std::string& name) {
  const CubinFunction* kernel = cubin_->Find(name);
  if (kernel == nullptr)
    return absl::NotFoundError("its module has no code for " + ShortName(name));
  KernelCode code = {cubin_->Reachable(*kernel)};
  for (const CubinFunction* function : code.functions)
    code.features.Merge(Scan(*function).features);
  const DependencyWaits& waits = WaitsOf(*kernel);
  code.triggers_dependents = waits.triggers();
  code.triggers_before_wait = waits.triggers_before_wait();
  return code;
}

bool Module::PrecedesDependencyWait(std::span<const CodePosition> path) {
  if (path.empty() || path.back().function == nullptr) return false;
  return WaitsOf(*path.back().function).Precedes(path);
}

bool Module::IsReleasedToDependents(std::span<const CodePosition> path) {
  const CubinFunction& kernel = *path.back().function;
  return WaitsOf(kernel).triggers() &&
         releases_.try_emplace(&kernel, *cubin_, kernel).first->second.Releases(path);
}

bool Module::FollowsLastFence(std::span<const CodePosition> path) {
  const auto& [kernel, offset] = path.back();
  const auto [late, is_new] = after_last_fence_.try_emplace(kernel);
  if (is_new) late->second = AfterLastFence(*cubin_, *kernel);
  return !late->second.empty() && late->second[offset / kInstructionBytes];
}

Caveats Module::CaveatsOf(std::span<const CodePosition> path) {
  if (!IsKnownArchitecture(cubin_->architecture())) return {};
  const auto& [function, offset] = path.front();
  const MachineInstruction instruction(&function->code[offset], cubin_->architecture());
  const bool hides_strength = instruction.opcode() == Opcode::kLds ||
                              instruction.opcode() == Opcode::kSts ||
                              instruction.strength() == Strength::kVolatile;
  return {
      .may_be_dropped = std::ranges::binary_search(Scan(*function).droppable_loads,
                                                   static_cast<int>(offset / kInstructionBytes)),
      .is_read_only = instruction.IsReadOnlyLoad(),
      .precedes_own_wait = WaitsOf(*path.back().function).waits() && PrecedesDependencyWait(path),
      .lacks_ptx = hides_strength && !cubin_->ptx_strengths().has_ptx()};
}

Passage Module::PassageOf(CodePosition barrier, CodePosition place) {
  if (barrier.function != place.function) return Passage::kNever;
  const KernelFlow& flow =
      flows_.try_emplace(place.function, *cubin_, absl::MakeConstSpan(&place.function, 1))
          .first->second;
  return warpsan::PassageOf(flow, static_cast<int>(barrier.offset / kInstructionBytes),
                            static_cast<int>(place.offset / kInstructionBytes));
}

const DependencyWaits& Module::WaitsOf(const CubinFunction& kernel) {
  const auto scan = [this](const CubinFunction& function) -> const FunctionScan& {
    return Scan(function);
  };
  return waits_.try_emplace(&kernel, *cubin_, kernel, scan).first->second;
}

std::vector<Frame> Module::FramesAt(const CubinFunction& function, uint32_t offset) const {
  std::vector<Frame> frames;
  for (const SourceFrame& frame : lines_.FramesAt(function, offset)) {
    frames.push_back({ShortName(frame.function), frame.file, frame.line, offset, true});
  }
  if (frames.empty()) frames.push_back({.offset = offset});
  frames.back().function = ShortName(cubin_->SymbolAt(function, offset));
  frames.back().inlined = false;
  return frames;
}

}  // namespace warpsan
