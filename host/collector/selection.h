// Which processes, kernels and launches the options ask to have checked.

#ifndef WARPSAN_HOST_COLLECTOR_SELECTION_H_
#define WARPSAN_HOST_COLLECTOR_SELECTION_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "host/base/status.h"

namespace re2 {
class RE2;
}

namespace warpsan {

// Matches a name that any of its parts does.
class NameFilter {
 public:
  // "kne=NAME,kns=PART,regex=EXPRESSION". An expression takes the rest, commas too.
  absl::Status AddKernels(const std::string& list);

  // "NAME,regex:EXPRESSION".
  absl::Status AddProcesses(const std::string& list);

  bool empty() const { return parts_.empty(); }
  bool Matches(const std::string& name) const;

 private:
  absl::Status Add(const std::string& expression);

  std::vector<std::shared_ptr<const re2::RE2>> parts_;
};

struct Selection {
  bool FiltersKernels() const { return !kernels.empty() || !excluded_kernels.empty(); }
  bool SelectsKernel(const std::string& mangled) const;
  bool SelectsProcess(bool is_root, const std::vector<std::string>& names) const;

  NameFilter kernels;
  NameFilter excluded_kernels;
  // Each process counts the launches of its selected kernels.
  uint64_t launch_skip = 0;
  uint64_t launch_count = 0;  // 0 for no limit.
  bool root_only = false;
  NameFilter processes;
  bool host_accesses = true;
  // Telling them apart finds only infos, and keeps more operations to compare.
  bool host_threads = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_SELECTION_H_
