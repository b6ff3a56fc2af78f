// Which accesses of a kernel are complete when its programmatic dependents start: those that a
// device-scope fence separates from every trigger. The dependent needs no wait for them.

#ifndef WARPSAN_HOST_CUBIN_INFER_TRIGGER_RELEASES_H_
#define WARPSAN_HOST_CUBIN_INFER_TRIGGER_RELEASES_H_

#include <span>

#include "host/cubin/elf/cubin.h"
#include "host/cubin/flow/kernel_flow.h"

namespace warpsan {

class TriggerReleases {
 public:
  // Linear in the code that the kernel may reach. `cubin` must outlive this.
  TriggerReleases(const Cubin& cubin, const CubinFunction& kernel);

  // `path` is an instruction and then the calls that led to it, innermost first.
  bool Releases(std::span<const CodePosition> path) const;

 private:
  NodeNumbers numbers_;  // Empty if the flow is not known.
  // A call counts as a trigger if it may lead to one.
  NodeSet triggers_;
  NodeSet before_trigger_;
  NodeSet after_trigger_;
  NodeSet unfenced_;         // A trigger may follow with no fence between.
  NodeSet leaves_unfenced_;  // The exit may follow with no fence or barrier between.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_TRIGGER_RELEASES_H_
