// Gives one engine the code of the kernels that are launched, and maps its sites back to source.

#ifndef WARPSAN_HOST_CHECK_CODE_CATALOG_H_
#define WARPSAN_HOST_CHECK_CODE_CATALOG_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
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
  int architecture;
  CodeFeatures features;
  KernelTraits traits;
  CodeIndex entry{};
  uint32_t body_instructions;  // As in LaunchDescription.
  uint32_t first_range;
  std::vector<CodeRange> ranges;
  // The __constant__ variables that it may read with no record.
  std::vector<std::string> unseen_constants;
};

class CodeCatalog {
 public:
  explicit CodeCatalog(Workspace& workspace) : workspace_(workspace) {}

  // It keeps the module for as long as it lives.
  absl::StatusOr<Kernel> Add(const std::shared_ptr<Module>& module, const KernelLoaded& event);

  const absl::flat_hash_set<std::shared_ptr<Module>>& modules() const { return modules_; }

  // The result lives as long as the catalog.
  absl::StatusOr<const CallPath*> PathOf(Site site);

  // `site` is one that `kernel` ran.
  absl::StatusOr<AccessPlace> PlaceOf(Site site, AccessType type, const Kernel& kernel);
  absl::StatusOr<Caveats> CaveatsOf(Site site);

  // The barrier that only some threads reach, if the signs and the code agree on one. `race` is of
  // a launch of `kernel`. The result may be null.
  absl::StatusOr<const CallPath*> FindSkippedBarrier(const Kernel& kernel, BarrierSigns signs,
                                                     const Hazard& race);

 private:
  struct Function {
    Module* module;
    const CubinFunction* code;
  };

  absl::StatusOr<CodeIndex> FirstIndexOf(Module& module, const CubinFunction& function);
  // The instruction of `site`, and then its calls.
  absl::StatusOr<std::vector<CodePosition>> PositionsOf(Site site, Module*& module);

  absl::StatusOr<Passage> PassageOf(Site barrier, Site place);

  Workspace& workspace_;
  absl::flat_hash_set<std::shared_ptr<Module>> modules_;
  absl::flat_hash_map<const CubinFunction*, CodeIndex> first_indices_;
  std::map<CodeIndex, Function> functions_;  // By their first index.
  absl::node_hash_map<Site, CallPath> paths_;
  absl::flat_hash_map<std::pair<Site, Site>, Passage> passages_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_CODE_CATALOG_H_
