#include "host/inspect/text_listing.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "host/base/kernel_name.h"
#include "host/base/text.h"
#include "host/inspect/names.h"

namespace warpsan {
namespace {

struct Item {
  uint64_t count;
  std::string noun;
  const char* plural = "s";
};

// Leaves out the items that there are none of, and is empty if that is all of them.
std::string Line(const char* label, const std::vector<Item>& items) {
  std::vector<std::string> parts;
  for (const Item& item : items) {
    if (item.count != 0) parts.push_back(Counted(item.count, item.noun, item.plural));
  }
  return parts.empty() ? "" : absl::StrCat("    ", label, ": ", absl::StrJoin(parts, ", "), "\n");
}

std::string AccessLine(const InstructionCounts& counts, AddressSpace space) {
  std::vector<Item> items;
  for (const auto& [access, count] : counts.accesses) {
    if (access.space != space) continue;
    const bool scoped = access.strength == Strength::kBlock || access.strength == Strength::kDevice;
    items.push_back({count, absl::StrCat(std::string(NameOf(access.strength)),
                                         scoped ? "-scope " : " ", NameOf(access.kind))});
  }
  return Line(NameOf(space), items);
}

std::string CountLines(const InstructionCounts& counts) {
  const Item acquires = {counts.acquires, "acquire"};
  const Item arrives = {counts.barrier_arrives, "bar.arrive", ""};
  return absl::StrCat(AccessLine(counts, AddressSpace::kGlobal),
                      AccessLine(counts, AddressSpace::kShared),
                      AccessLine(counts, AddressSpace::kGeneric),
                      Line("barriers", {{counts.block_barriers, "whole-block", ""},
                                        {counts.named_barriers, "named", ""},
                                        arrives}),
                      Line("fences", {{counts.block_fences, "at block scope", ""},
                                      {counts.device_fences, "at device scope", ""},
                                      acquires}),
                      Line("unseen by the Sanitizer API",
                           {{counts.fences(), "fence"},
                            acquires,
                            {counts.proxy_fences, "proxy fence"},
                            arrives,
                            {counts.tensor_copies, "tensor-map copy instruction"},
                            {counts.dependent_launch, "dependent-launch instruction"}}));
}

std::string KernelText(const KernelSummary& kernel, const std::string& architecture) {
  std::vector<std::string> facts = {architecture};
  if (kernel.registers.has_value()) facts.push_back(Counted(*kernel.registers, "register"));
  if (kernel.static_shared_bytes.has_value()) {
    facts.push_back(Counted(*kernel.static_shared_bytes, "byte") + " of static shared memory");
  }
  facts.emplace_back(kernel.has_lines ? "line information" : "no line information");
  std::string text = absl::StrCat(
      "  ", Printable(Demangle(kernel.name)), "\n    ", absl::StrJoin(facts, ", "), "\n",
      kernel.counts.has_value() ? CountLines(*kernel.counts)
                                : "    unknown architecture: its instructions are not counted\n");
  for (const Gap gap : kernel.gaps) {
    const GapInfo& info = InfoOf(gap);
    absl::StrAppend(
        &text,
        info.effect == GapEffect::kNotChecked ? "    not checked: " : "    checked in part: ",
        std::string(info.explanation), "  [", std::string(info.name), "]\n");
  }
  return text;
}

std::string Contents(const ModuleSummary& module) {
  switch (module.kind) {
    case CodeKind::kMachineCode:
      return "machine code, " + Counted(module.kernels.size(), "kernel");
    case CodeKind::kPtx:
      return "PTX, which has no machine code until the driver compiles it";
    case CodeKind::kLtoIr:
      return "LTO IR, which has no machine code until it is linked";
    case CodeKind::kUnknown:
      break;
  }
  return "code of a kind that warpsan does not know";
}

}  // namespace

std::string ModuleText(const ModuleSummary& module, uint64_t number) {
  std::string text =
      absl::StrCat("module ", number, ": ", module.architecture, ", ", Contents(module), "\n");
  for (const KernelSummary& kernel : module.kernels) {
    text += KernelText(kernel, module.architecture);
  }
  return text;
}

}  // namespace warpsan
