#include "host/inspect/module_summary.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "host/beacons/planting.h"
#include "host/check/launch_gaps.h"
#include "host/check/module.h"
#include "host/inspect/resources.h"

namespace warpsan {
namespace {

// In a block this large, a barrier for any fewer threads is one of a part of the block.
constexpr Dim3 kLargestBlock = {.x = 1024};

class KernelReader {
 public:
  KernelReader(Module& module, const Resources& resources)
      : module_(module), resources_(resources) {}

  absl::StatusOr<KernelSummary> Read(const CubinFunction& kernel) {
    WARPSAN_ASSIGN_OR_RETURN(const KernelCode code, module_.FindKernel(kernel.name));
    KernelSummary summary = {.name = kernel.name,
                             .registers = resources_.RegistersOf(kernel),
                             .has_lines = module_.FramesAt(kernel, 0).front().has_line()};
    const std::optional<Gap> refusal = FindRefusal(code.features);
    summary.gaps = refusal.has_value() ? std::set{*refusal}
                                       : FindGaps(code.features, {.block = kLargestBlock}).gaps;
    if (code.features.unknown_architecture) return summary;

    summary.static_shared_bytes = resources_.StaticSharedBytesOf(kernel);
    InstructionCounts& counts = summary.counts.emplace();
    for (const CubinFunction* function : code.functions) counts.Add(CountsOf(*function));
    return summary;
  }

 private:
  const InstructionCounts& CountsOf(const CubinFunction& function) {
    const auto [entry, is_new] = counts_.try_emplace(&function);
    if (is_new) {
      entry->second = CountInstructions(module_.cubin(), function, module_.Scan(function));
    }
    return entry->second;
  }

  Module& module_;
  const Resources& resources_;
  absl::flat_hash_map<const CubinFunction*, InstructionCounts> counts_;
};

std::string ArchitectureName(CodeKind kind, uint32_t architecture, std::string_view variant) {
  const char* prefix = kind == CodeKind::kPtx     ? "compute_"
                       : kind == CodeKind::kLtoIr ? "lto_"
                                                  : "sm_";
  return absl::StrCat(prefix, architecture, std::string(variant));
}

}  // namespace

absl::StatusOr<ModuleSummary> Summarize(StoredModule stored) {
  if (stored.kind != CodeKind::kMachineCode) {
    return ModuleSummary{stored.kind,
                         ArchitectureName(stored.kind, stored.architecture, stored.variant)};
  }
  const bool gets_beacons = PlantBeacons(stored.cubin).value_or(std::nullopt).has_value();
  const absl::StatusOr<std::unique_ptr<Module>> module =
      Module::Parse(std::move(stored.cubin), gets_beacons);
  if (!module.ok()) {
    return absl::DataLossError(absl::StrCat("a module is wrong: ", module.status().message()));
  }
  const Cubin& cubin = (*module)->cubin();
  const Resources resources(cubin);
  ModuleSummary summary = {.architecture = ArchitectureName(
                               stored.kind, cubin.architecture(),
                               stored.variant.empty() ? resources.variant() : stored.variant)};
  KernelReader reader(**module, resources);
  for (const CubinFunction& function : cubin.functions()) {
    if (!function.is_kernel) continue;
    WARPSAN_ASSIGN_OR_RETURN(summary.kernels.emplace_back(), reader.Read(function));
  }
  std::ranges::sort(summary.kernels, {}, &KernelSummary::name);
  return summary;
}

}  // namespace warpsan
