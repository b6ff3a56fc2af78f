#include "host/check/code_catalog.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "host/check/call_path.h"
#include "host/cubin/infer/widened_loads.h"

namespace warpsan {

absl::StatusOr<CodeIndex> CodeCatalog::FirstIndexOf(Module& module, const CubinFunction& function) {
  if (const auto known = first_indices_.find(&function); known != first_indices_.end()) {
    return known->second;
  }
  const FunctionScan& scan = module.Scan(function);
  std::vector<Instruction> instructions = scan.instructions;
  WARPSAN_ASSIGN_OR_RETURN(const uint32_t first_step, workspace_.AddSteps(scan.steps));
  WARPSAN_ASSIGN_OR_RETURN(const uint32_t first_users, workspace_.AddUsers(scan.users));
  for (Instruction& instruction : instructions) {
    if (instruction.users != Instruction::kAllUsers) instruction.users += first_users;
    instruction.steps.first = first_step;
  }
  for (const WidenedLoad& load : FindWidenedLoads(function)) {
    instructions[load.offset / kInstructionBytes].used_bytes = load.used_bytes;
  }
  WARPSAN_ASSIGN_OR_RETURN(const CodeIndex first, workspace_.AddInstructions(instructions));
  first_indices_[&function] = first;
  functions_[first] = {&module, &function};
  return first;
}

absl::StatusOr<Kernel> CodeCatalog::Add(const std::shared_ptr<Module>& kept,
                                        const KernelLoaded& event) {
  Module& module = **modules_.insert(kept).first;
  WARPSAN_ASSIGN_OR_RETURN(KernelCode code, module.FindKernel(event.name));
  std::vector<CodeRange> ranges;
  for (const FunctionAddress& address : event.functions) {
    const CubinFunction* function = module.cubin().Find(address.name);
    if (function == nullptr) return absl::NotFoundError("a module lacks function " + address.name);
    WARPSAN_ASSIGN_OR_RETURN(const CodeIndex first, FirstIndexOf(module, *function));
    const auto instructions = static_cast<uint32_t>(module.Scan(*function).instructions.size());
    ranges.push_back({CompactPc(address.pc), instructions, first});
    for (const auto [from, to] : address.moved_accesses) {
      if (from >= instructions) return absl::DataLossError("an access lies outside its function");
      ranges.push_back({CompactPc(address.pc) + to, 1, first + from});
    }
  }
  std::ranges::sort(ranges, {}, &CodeRange::pc);
  WARPSAN_ASSIGN_OR_RETURN(const uint32_t first_range, workspace_.AddRanges(ranges));
  WARPSAN_ASSIGN_OR_RETURN(const CodeIndex entry, FirstIndexOf(module, *code.functions.front()));
  uint64_t body_bytes = code.functions.front()->code.size();
  for (const CodeSymbol& callee : code.functions.front()->embedded) {
    body_bytes = std::min<uint64_t>(body_bytes, callee.offset);
  }
  const KernelTraits traits = {.triggers_dependents = code.triggers_dependents,
                               .triggers_before_wait = code.triggers_before_wait,
                               .signals = code.features.signals,
                               .has_device_fence = code.features.device_fence,
                               .uses_device_heap = code.features.device_heap};
  std::vector<std::string> unseen_constants;
  if (code.features.unseen_constants) {
    for (const std::string_view name : module.cubin().Constants())
      unseen_constants.emplace_back(name);
  }
  return Kernel{.name = event.name,
                .architecture = module.cubin().architecture(),
                .features = std::move(code.features),
                .traits = traits,
                .entry = entry,
                .body_instructions = static_cast<uint32_t>(body_bytes / kInstructionBytes),
                .first_range = first_range,
                .ranges = std::move(ranges),
                .unseen_constants = std::move(unseen_constants)};
}

absl::StatusOr<std::vector<CodePosition>> CodeCatalog::PositionsOf(Site site, Module*& module) {
  std::vector<CodePosition> positions;
  for (Site rest = site; rest != kNoCaller;) {
    WARPSAN_ASSIGN_OR_RETURN(const CalledSite call, workspace_.Split(rest));
    const auto& [first, function] = *std::prev(functions_.upper_bound(call.code));
    positions.push_back({function.code, (call.code - first) * kInstructionBytes});
    module = function.module;
    rest = call.caller;
  }
  return positions;
}

absl::StatusOr<const CallPath*> CodeCatalog::PathOf(Site site) {
  if (const auto known = paths_.find(site); known != paths_.end()) return &known->second;
  Module* module = nullptr;
  WARPSAN_ASSIGN_OR_RETURN(const std::vector<CodePosition> positions, PositionsOf(site, module));
  std::vector<Frame> frames;
  for (const auto& [function, offset] : positions) {
    std::ranges::move(module->FramesAt(*function, offset), std::back_inserter(frames));
  }
  return &(paths_[site] = SplitAtUserFrame(std::move(frames)));
}

absl::StatusOr<AccessPlace> CodeCatalog::PlaceOf(Site site, AccessType type, const Kernel& kernel) {
  Module* module = nullptr;
  WARPSAN_ASSIGN_OR_RETURN(const std::vector<CodePosition> positions, PositionsOf(site, module));
  WARPSAN_ASSIGN_OR_RETURN(const CallPath* path, PathOf(site));
  const auto& [function, offset] = positions.front();
  // A site may lack its callers.
  const bool is_whole = positions.back().function == functions_.at(kernel.entry).code;
  return AccessPlace{
      .type = type,
      .precedes_dependency_wait = is_whole && module->PrecedesDependencyWait(positions),
      .is_released_to_dependents =
          is_whole && !type.is_async() && module->IsReleasedToDependents(positions),
      .observes = module->Scan(*function).instructions[offset / kInstructionBytes].roles.observes,
      .path = *path,
      .caveats = module->CaveatsOf(positions),
      .has_system_scope =
          MachineInstruction(&function->code[offset], kernel.architecture).HasSystemScope(),
      .follows_last_fence =
          is_whole && kernel.traits.has_device_fence && module->FollowsLastFence(positions)};
}

absl::StatusOr<Caveats> CodeCatalog::CaveatsOf(Site site) {
  Module* module = nullptr;
  WARPSAN_ASSIGN_OR_RETURN(const std::vector<CodePosition> positions, PositionsOf(site, module));
  return module->CaveatsOf(positions);
}

absl::StatusOr<Passage> CodeCatalog::PassageOf(Site barrier, Site place) {
  if (const auto known = passages_.find({barrier, place}); known != passages_.end())
    return known->second;
  Module* module = nullptr;
  WARPSAN_ASSIGN_OR_RETURN(const std::vector<CodePosition> at, PositionsOf(barrier, module));
  WARPSAN_ASSIGN_OR_RETURN(const std::vector<CodePosition> path, PositionsOf(place, module));
  Passage passage = Passage::kNever;
  for (const CodePosition position : path)
    passage = std::max(passage, module->PassageOf(at.front(), position));
  return passages_[{barrier, place}] = passage;
}

absl::StatusOr<const CallPath*> CodeCatalog::FindSkippedBarrier(const Kernel& kernel,
                                                                BarrierSigns signs,
                                                                const Hazard& race) {
  const CodeMap map = {.ranges = kernel.ranges.data()};
  const LaunchDescription launch = {.range_count = static_cast<uint32_t>(kernel.ranges.size())};
  const auto site_at = [&](uint32_t pc) {
    const CodeIndex code = map.Find(launch, pc);
    return code != kNoCode ? SiteWithoutCaller(code) : kNoCaller;
  };
  const Site one = site_at(static_cast<uint32_t>(signs.paired));
  const Site other = site_at(signs.paired >> 32);
  const Site last = site_at(signs.after_exit);
  for (const auto& [barrier, place] :
       {std::pair(one, other), {other, one}, {last, race.first.site}, {last, race.second.site}}) {
    if (barrier == kNoCaller || place == kNoCaller) continue;
    WARPSAN_ASSIGN_OR_RETURN(const Passage passage, PassageOf(barrier, place));
    if (passage != Passage::kSometimes) continue;
    // It cannot be the cause of a race that lies before it.
    WARPSAN_ASSIGN_OR_RETURN(const Passage first, PassageOf(barrier, race.first.site));
    WARPSAN_ASSIGN_OR_RETURN(const Passage second, PassageOf(barrier, race.second.site));
    if (std::max(first, second) != Passage::kNever) return PathOf(barrier);
  }
  return nullptr;
}

}  // namespace warpsan
