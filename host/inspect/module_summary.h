// What warpsan inspect says of a module. The text and the JSON are printed from it.

#ifndef WARPSAN_HOST_INSPECT_MODULE_SUMMARY_H_
#define WARPSAN_HOST_INSPECT_MODULE_SUMMARY_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/base/status.h"
#include "host/inspect/code_file.h"
#include "host/inspect/instruction_counts.h"
#include "host/report/vocabulary.h"

namespace warpsan {

struct KernelSummary {
  std::string name;  // Mangled.
  std::optional<uint32_t> registers;
  bool has_lines = false;
  // Neither is given for an unknown architecture.
  std::optional<uint64_t> static_shared_bytes;  // Nor is this before linking.
  std::optional<InstructionCounts> counts;      // With all that it may call.
  std::set<Gap> gaps;  // Those that the code brings about, in a block of the largest size.
};

struct ModuleSummary {
  CodeKind kind = CodeKind::kMachineCode;
  std::string architecture;            // As nvcc names it: sm_90a, compute_90, lto_90.
  std::vector<KernelSummary> kernels;  // By mangled name. Only machine code has any.
};

// DataLoss if its cubin is malformed.
absl::StatusOr<ModuleSummary> Summarize(StoredModule stored);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INSPECT_MODULE_SUMMARY_H_
