// Gives one engine the code of the kernels that are launched, and maps its sites back to source.

#ifndef WARPSAN_HOST_CHECK_CODE_CATALOG_H_
#define WARPSAN_HOST_CHECK_CODE_CATALOG_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "host/base/status.h"
#include "host/check/module.h"
#include "host/engine/workspace.h"
#include "host/events/events.h"
#include "host/order/operation.h"
#include "host/report/report.h"

namespace warpsan {

struct Kernel {
  std::string name;
  uint64_t module_id;
  int architecture;
  CodeFeatures features;
  KernelTraits traits;
  CodeIndex entry{};
  uint32_t body_instructions;  // As in LaunchDescription.
  uint32_t first_range;
  uint32_t range_count;
};

class CodeCatalog {
 public:
  explicit CodeCatalog(Workspace& workspace) : workspace_(workspace) {}

  // `module` outlives the catalog.
  absl::StatusOr<Kernel> Add(Module& module, const KernelLoaded& event);

  // The result lives as long as the catalog.
  absl::StatusOr<const CallPath*> PathOf(Site site);

  // `site` is one that `kernel` ran.
  absl::StatusOr<AccessPlace> PlaceOf(Site site, AccessType type, const Kernel& kernel);

 private:
  struct Function {
    Module* module;
    const CubinFunction* code;
  };

  absl::StatusOr<CodeIndex> FirstIndexOf(Module& module, const CubinFunction& function);
  // The instruction of `site`, and then its calls.
  absl::StatusOr<std::vector<CodePosition>> PositionsOf(Site site, Module*& module);

  Workspace& workspace_;
  absl::flat_hash_map<const CubinFunction*, CodeIndex> first_indices_;
  std::map<CodeIndex, Function> functions_;  // By their first index.
  absl::node_hash_map<Site, CallPath> paths_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_CODE_CATALOG_H_
