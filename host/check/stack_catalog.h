// The host call stacks of one process. One is turned into names and lines only once it is needed.

#ifndef WARPSAN_HOST_CHECK_STACK_CATALOG_H_
#define WARPSAN_HOST_CHECK_STACK_CATALOG_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_set.h"
#include "host/events/events.h"
#include "host/stacks/symbolizer.h"

namespace warpsan {

class StackCatalog {
 public:
  void Add(const StackSeen& event);

  // An unknown stack has no frames.
  std::shared_ptr<const HostStack> Find(uint64_t stack);

  // The same for a stack that has just been added as captured. The result is not kept.
  HostStack Describe(uint64_t stack);

 private:
  Symbolizer symbolizer_;
  absl::node_hash_set<CapturedFrame> frames_;  // Most stacks share most of theirs.
  absl::flat_hash_map<uint64_t, std::vector<const CapturedFrame*>> raw_;
  absl::flat_hash_map<uint64_t, std::shared_ptr<const HostStack>> described_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_STACK_CATALOG_H_
