// A loaded cubin, with what has been worked out about it.

#ifndef WARPSAN_HOST_CHECK_MODULE_H_
#define WARPSAN_HOST_CHECK_MODULE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "host/base/status.h"
#include "host/beacons/detours.h"
#include "host/cubin/elf/cubin.h"
#include "host/cubin/elf/line_table.h"
#include "host/cubin/infer/code_scan.h"
#include "host/cubin/infer/dependency_waits.h"
#include "host/cubin/infer/skipped_barriers.h"
#include "host/cubin/infer/trigger_releases.h"
#include "host/report/report.h"

namespace warpsan {

struct KernelCode {
  std::vector<const CubinFunction*> functions;  // The kernel and what it may call.
  CodeFeatures features;                        // Of all of them.
  bool triggers_dependents = false;             // The kernel, or what it calls, has a trigger.
  // Some trigger surely precedes its dependency wait, or it has a trigger and no wait.
  bool triggers_before_wait = false;
};

class Module {
 public:
  // `has_beacons` says that what the GPU runs is the image with beacons.
  static absl::StatusOr<std::unique_ptr<Module>> Parse(std::string image, bool has_beacons);

  const Cubin& cubin() const { return *cubin_; }
  bool has_beacons() const { return has_beacons_; }
  size_t image_bytes() const { return cubin_->image().size(); }
  const FunctionScan& Scan(const CubinFunction& function);
  // The accesses of the function that now run in a detour.
  absl::StatusOr<std::vector<MovedAccess>> MovedAccessesOf(const CubinFunction& function);
  absl::StatusOr<KernelCode> FindKernel(const std::string& name);

  // Whether the instruction surely runs before its kernel's dependency wait, if there is one.
  // `path` is the instruction and then the calls that led to it, innermost first; the last lies in
  // the kernel. After the first call for a kernel, it takes constant time for each of them.
  bool PrecedesDependencyWait(std::span<const CodePosition> path);

  // Whether a fence and then its kernel's trigger follow the instruction. `path` is as above.
  bool IsReleasedToDependents(std::span<const CodePosition> path);

  // Whether it comes too late for the kernel's fences. `path` is as above.
  bool FollowsLastFence(std::span<const CodePosition> path);

  // Of an access. `path` is as above, but may lack its outer calls.
  Caveats CaveatsOf(std::span<const CodePosition> path);

  Passage PassageOf(CodePosition barrier, CodePosition place);

  // The instruction's frame and those that it is inlined into, innermost first. Never empty.
  std::vector<Frame> FramesAt(const CubinFunction& function, uint32_t offset) const;

 private:
  Module(std::unique_ptr<Cubin> cubin, bool has_beacons)
      : cubin_(std::move(cubin)), has_beacons_(has_beacons), lines_(*cubin_) {}

  const DependencyWaits& WaitsOf(const CubinFunction& kernel);

  std::unique_ptr<Cubin> cubin_;
  bool has_beacons_;
  LineTable lines_;
  absl::node_hash_map<const CubinFunction*, FunctionScan> scans_;
  absl::node_hash_map<const CubinFunction*, std::vector<MovedAccess>> moved_;
  absl::node_hash_map<const CubinFunction*, DependencyWaits> waits_;
  absl::node_hash_map<const CubinFunction*, TriggerReleases> releases_;
  absl::node_hash_map<const CubinFunction*, NodeSet> after_last_fence_;
  absl::node_hash_map<const CubinFunction*, KernelFlow> flows_;  // Of single functions.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_MODULE_H_
