// The check of one CUDA context: feeds its engine, and turns what comes back into findings.

#ifndef WARPSAN_HOST_CHECK_CONTEXT_CHECK_H_
#define WARPSAN_HOST_CHECK_CONTEXT_CHECK_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "host/base/status.h"
#include "host/check/code_catalog.h"
#include "host/check/process_state.h"
#include "host/engine/engine.h"
#include "host/events/events.h"
#include "host/report/findings.h"

namespace warpsan {

class ContextCheck {
 public:
  // `process` outlives the check.
  ContextCheck(std::unique_ptr<Workspace> workspace, ProcessState& process);

  absl::Status AddKernel(const std::shared_ptr<Module>& module, const KernelLoaded& event);
  void RemoveKernelsOf(uint64_t module);
  absl::Status Begin(const Launched& event);

  // The result's hazards and ended launches have gone into the findings.
  absl::StatusOr<Analysis> Analyze(const Batch& batch);

  absl::Status GiveBackMemory() { return engine_.GiveBackMemory(); }

  // Accounts for the launches that are still open.
  void End();

  // Ends a step of the StepTimers that has followed Analyze.
  void Lap(const char* step) { engine_.workspace().Lap(step); }

  size_t open_launches() const { return launches_.size(); }
  bool wants_early_drain() const { return engine_.wants_early_drain(); }
  std::optional<HostMoment> OldestOpenLaunch() const;

 private:
  struct OpenLaunch {
    Dim3 BlockAt(uint32_t number) const { return event.grid.At(shape.LinearOf(number)); }

    Launched event;
    HostMoment moment;
    ReportedLaunch reported_as;
    std::shared_ptr<const Kernel> kernel;
    std::set<Gap> gaps;
    ClusterShape shape;
    bool has_named_barriers = false;
    absl::flat_hash_set<std::pair<PairKey, Level>> reported;
    // Races in no known allocation. If the launch faults, these accesses may never have happened.
    std::map<std::pair<PairKey, HazardKind>, Report> held;
  };

  struct LoadedKernel {
    std::shared_ptr<Module> module;
    KernelLoaded event;
    std::shared_ptr<const Kernel> kernel;
  };

  absl::Status Catalog(LoadedKernel& loaded);
  absl::Status FreeUnloadedCode();
  absl::Status Add(const JudgedHazard& hazard, const Analysis& analysis);
  absl::StatusOr<ReportedStep> Describe(const WeakLink::End& end, const OpenLaunch& launch);
  ReportedMemory DescribeGlobal(uint64_t address, const OpenLaunch& launch);
  absl::StatusOr<const AccessPlace*> PlaceOf(const SiteFootprint& site, const Kernel& kernel);
  absl::StatusOr<const AccessPlace*> PlaceOfVagueLoads(const Kernel& kernel, bool of_marks);
  absl::StatusOr<Footprint> TakeFootprint(EndedLaunch& end, const Kernel& kernel);
  void Conclude(std::vector<EndedLaunch>& ended);

  Engine engine_;
  std::unique_ptr<CodeCatalog> catalog_;
  ProcessState& process_;
  Findings& findings_;
  absl::flat_hash_map<std::pair<Site, bool>, const AccessPlace*> places_;  // True for its map.
  // By the kernel's entry, and whether it is for read marks.
  absl::flat_hash_map<std::pair<CodeIndex, bool>, const AccessPlace*> vague_places_;
  absl::flat_hash_map<uint64_t, LoadedKernel> kernels_;
  absl::flat_hash_map<uint32_t, OpenLaunch> launches_;  // By tag.
  bool abandoned_a_launch_ = false;
  bool has_unloaded_ = false;  // Since FreeUnloadedCode last looked.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_CONTEXT_CHECK_H_
