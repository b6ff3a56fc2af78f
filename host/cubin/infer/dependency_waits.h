// Which instructions of a kernel surely run before its wait for the launch that it depends on.
// Neither that wait (ACQBULK) nor the trigger that lets dependents start (PREEXIT) has a callback.
//
// An instruction does not precede if control may come to it from
//   - a wait, or a call of unknown code;
//   - a point where its thread may hear of another warp's wait: a wait at an mbarrier or a named
//     barrier, or a poll;
//   - a __syncthreads, a wait at the cluster's barrier or any other strong read, unless that is of
//     the prologue, which is to say that a wait still lies ahead of it;
//   - a call that may lead to one of these.
// In a kernel with no wait, all precede. In doubt none does, since a false yes is a false alarm.

#ifndef WARPSAN_HOST_CUBIN_INFER_DEPENDENCY_WAITS_H_
#define WARPSAN_HOST_CUBIN_INFER_DEPENDENCY_WAITS_H_

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "host/cubin/elf/cubin.h"
#include "host/cubin/flow/kernel_flow.h"
#include "host/cubin/infer/code_scan.h"

namespace warpsan {

class DependencyWaits {
 public:
  using Scanner = absl::FunctionRef<const FunctionScan&(const CubinFunction&)>;

  // Linear in the code that the kernel may reach. If that has no wait, only its opcodes are read,
  // and `scan` is not called. `cubin` must outlive this.
  DependencyWaits(const Cubin& cubin, const CubinFunction& kernel, Scanner scan);

  // Whether the kernel, or what it may call, has a wait, and a trigger.
  bool waits() const { return waits_; }
  bool triggers() const { return triggers_; }
  // Whether some trigger surely precedes.
  bool triggers_before_wait() const { return triggers_before_wait_; }

  // `path` is an instruction and then the calls that led to it, innermost first. If the kernel has
  // a wait, a path that lacks a call or has a wrong one does not precede.
  bool Precedes(std::span<const CodePosition> path) const;

 private:
  // What holds for an instruction whoever calls its function.
  struct Standing {
    int entry;   // As in KernelFlow::Node.
    int callee;  // Likewise.
    bool late : 1;
    // It is past a barrier that is of the prologue only if a wait follows the function's return.
    bool needs_later_wait : 1;
    bool wait_follows : 1;  // In its function, or in a later callee.
    bool return_follows : 1;

    // `later_wait` tells whether a wait follows the return of the instruction's function.
    bool Precedes(bool later_wait) const { return !late && (later_wait || !needs_later_wait); }
    // For a call: `later_wait` of the callee.
    bool WaitFollows(bool later_wait) const {
      return wait_follows || (later_wait && return_follows);
    }
  };

  void FindStandings(const KernelFlow& flow, Scanner scan);
  bool SomeTriggerPrecedes(const KernelFlow& flow) const;

  bool waits_ = false;
  bool triggers_ = false;
  bool triggers_before_wait_ = false;
  bool all_precede_ = false;
  // Both are empty if all instructions precede, or none.
  NodeNumbers numbers_;
  std::vector<Standing> standings_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_DEPENDENCY_WAITS_H_
