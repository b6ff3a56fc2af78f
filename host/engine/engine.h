// Drives the analysis of one context's records: follows its launches from start to end, and decides
// what to do when a pass runs out of room.

#ifndef WARPSAN_HOST_ENGINE_ENGINE_H_
#define WARPSAN_HOST_ENGINE_ENGINE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "host/base/status.h"
#include "host/engine/long_launches.h"
#include "host/engine/signal_review.h"
#include "host/engine/workspace.h"
#include "shadow/run/pass.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/batch.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/ring.h"

namespace warpsan {

struct EndedLaunch {
  enum class How {
    kFinished,
    kCutShort,  // Some threads never exited.
    kNoRecords,
    kAbandoned,  // The state of its running blocks did not fit in memory.
  };

  uint32_t tag;
  How how;
  bool forgot_accesses;  // Its shadow of global memory did not fit, and was started anew.
  LaunchProgress progress;
  bool lost_footprint = false;  // It was wanted, but did not fit or the launch did not finish.
  std::vector<SiteFootprint> footprint;
};

struct Analysis {
  uint32_t records = 0;  // How many were taken from the batch.
  RingPosition end{};    // The tail after them.
  uint32_t strays = 0;
  uint32_t sifted = 0;      // Accesses that needed no check.
  size_t shadow_bytes = 0;  // The most that was in use.
  std::vector<JudgedHazard> hazards;
  std::vector<EndedLaunch> ended;
};

class Engine {
 public:
  explicit Engine(std::unique_ptr<Workspace> workspace, const SearchLimits& limits = {})
      : workspace_(std::move(workspace)), review_(*workspace_, limits) {}

  Workspace& workspace() { return *workspace_; }
  size_t open_launches() const { return launches_.size(); }

  // Whether some open launch is among the LongLaunches.
  bool wants_early_drain() const { return wants_early_drain_; }

  // No open launch has its tag. This sets its plan and its serial.
  void Begin(const LaunchDescription& description);

  // Says by its tag whether each open launch is to end with its footprint.
  template <typename Predicate>
  void WantFootprints(Predicate wanted) {
    for (LaunchState& launch : launches_) launch.in_batch.wants_footprint = wanted(launch.tag);
  }

  // Analyses the batch up to its first hole at most. Every launch with a record in it must have
  // begun.
  absl::StatusOr<Analysis> Analyze(const Batch& batch);

  // Of an open launch, or of one that has ended in `analysis`.
  BarrierSigns BarrierSignsOf(uint32_t tag, const Analysis& analysis) const;

  // Frees the shadow, unless some launch is under way.
  absl::Status GiveBackMemory();

  // As Workspace::ForgetCode.
  absl::Status ForgetCode() {
    long_launches_ = {};
    return workspace_->ForgetCode();
  }

  // Ends the open launches: no more records will come.
  std::vector<EndedLaunch> EndAll();

 private:
  absl::Status MakeRoom(const PassStatus& status, bool launches_ended, Analysis& analysis);
  absl::Status KeepRoomToInsert(FreeChunks chunks);
  bool HasStartedLaunch() const;
  bool ForgetGlobalShadows();
  void Abandon(Analysis& analysis);

  // Moves to `ended` the launches that `how` gives an end.
  template <typename HowOf>
  void EndIf(std::vector<EndedLaunch>& ended, HowOf how);

  std::unique_ptr<Workspace> workspace_;
  SignalReview review_;
  uint64_t next_serial_ = 1;
  std::vector<LaunchState> launches_;        // In order of tag.
  absl::flat_hash_set<uint32_t> forgetful_;  // Tags.
  LongLaunches long_launches_;
  bool wants_early_drain_ = false;
  bool just_forgot_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_ENGINE_H_
