#include "host/inspect/json_listing.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/str_cat.h"
#include "host/base/kernel_name.h"
#include "host/inspect/names.h"

namespace warpsan {
namespace {

using Json = nlohmann::ordered_json;

// Rises only when a field changes its meaning or goes away.
constexpr int kListingVersion = 1;

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value.has_value() ? Json(*value) : Json();
}

const char* NameOf(CodeKind kind) {
  switch (kind) {
    case CodeKind::kMachineCode:
      return "machine-code";
    case CodeKind::kPtx:
      return "ptx";
    case CodeKind::kLtoIr:
      return "lto-ir";
    case CodeKind::kUnknown:
      break;
  }
  return "unknown";
}

Json CountsJson(const InstructionCounts& counts) {
  Json accesses = Json::array();
  for (const auto& [access, count] : counts.accesses) {
    accesses.push_back({{"space", NameOf(access.space)},
                        {"operation", NameOf(access.kind)},
                        {"strength", NameOf(access.strength)},
                        {"count", count}});
  }
  return {{"accesses", std::move(accesses)},
          {"barriers",
           {{"whole_block", counts.block_barriers},
            {"named", counts.named_barriers},
            {"arrive", counts.barrier_arrives}}},
          {"fences",
           {{"block", counts.block_fences},
            {"device", counts.device_fences},
            {"acquires", counts.acquires}}},
          {"unseen",
           {{"fences", counts.fences()},
            {"acquires", counts.acquires},
            {"proxy_fences", counts.proxy_fences},
            {"barrier_arrives", counts.barrier_arrives},
            {"tensor_map_copies", counts.tensor_copies},
            {"dependent_launch", counts.dependent_launch}}}};
}

Json KernelJson(const KernelSummary& kernel) {
  Json reasons = Json::array();
  for (const Gap gap : kernel.gaps) reasons.push_back(InfoOf(gap).name);
  return {{"name", Demangle(kernel.name)},
          {"mangled", kernel.name},
          {"registers", OrNull(kernel.registers)},
          {"static_shared_bytes", OrNull(kernel.static_shared_bytes)},
          {"line_information", kernel.has_lines},
          {"instructions", kernel.counts.has_value() ? CountsJson(*kernel.counts) : Json()},
          {"reasons", std::move(reasons)}};
}

}  // namespace

std::string JsonOpening() {
  return absl::StrCat(R"({"format":"warpsan-inspection","version":)", kListingVersion,
                      R"(,"tool_version":")", WARPSAN_VERSION, R"(","modules":[)");
}

std::string ModuleJson(const ModuleSummary& module, uint64_t number) {
  Json kernels = Json::array();
  for (const KernelSummary& kernel : module.kernels) kernels.push_back(KernelJson(kernel));
  return absl::StrCat(number == 1 ? "\n" : ",\n", Dump({{"kind", NameOf(module.kind)},
                                                        {"architecture", module.architecture},
                                                        {"kernels", std::move(kernels)}}));
}

std::string JsonClosing(const std::optional<std::string>& failure) {
  return absl::StrCat("\n],\"failure\":", Dump(OrNull(failure)), "}\n");
}

}  // namespace warpsan
