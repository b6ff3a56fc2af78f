// The happens-before of a pipelined launch. Each thread has a clock with an entry for each lane of
// every access, so nothing is inferred from the order in which accesses were issued.

#ifndef WARPSAN_TESTS_ENGINE_PIPELINE_CAUSALITY_H_
#define WARPSAN_TESTS_ENGINE_PIPELINE_CAUSALITY_H_

#include <array>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "tests/engine/pipeline_program.h"

namespace warpsan {

// What some threads know of all accesses, which are numbered in the order of their issue.
class Facts {
 public:
  enum Kind : uint8_t {
    kIssued,
    kComplete,    // Only for an asynchronous one.
    kReleased,    // More than a relaxed barrier has passed it on.
    kFencedHere,  // A proxy fence in this warp has followed it.
    kFenced,      // A proxy fence, and then a barrier, have.
    kStarted,     // For lane 0 of a block's number, instead of an access.
  };

  bool Has(Kind kind, uint32_t access, int lane) const;
  void Add(Kind kind, uint32_t access, LaneMask lanes);
  void Add(const Facts& other);
  void Promote(Kind from, Kind to);

  // What arrives when they are passed through a barrier.
  Facts Passed(bool releases) const;

 private:
  std::array<std::vector<LaneMask>, kStarted + 1> lanes_;
};

// What completes an access.
struct Completion {
  enum Group : uint8_t { kNone, kCopies, kBulkReads, kBulkWrites, kMma };

  bool is_async() const { return group != kNone || !mbarriers.empty(); }

  Group group = kNone;
  std::vector<Spot> mbarriers{};  // Any one of them.
};

class PipelineCausality {
 public:
  enum class Lanes : uint8_t {
    kApart,
    kInLockStep,  // The lanes of a warp have one clock.
    // They also share their asynchronous operations, so a lane's wait or arrival covers what any of
    // them had issued. And a lane's fences, bar.arrive and bulk commits last until its next step,
    // so they cover what the others do meanwhile. That is the most that the engine's groups of
    // lanes can blur.
    kMerged,
  };

  PipelineCausality(const PipelineProgram& program, Lanes lanes);

  // What that lane of the step knows before it. A wgmma follows all lanes of its warp.
  Facts Before(const PipelineStep& step, int lane) const;

  // Whether any thread of the block knows that of the access.
  bool BlockKnows(uint32_t block, Facts::Kind kind, uint32_t access, int lane) const;

  // Called for each access of a step, and then Synchronize for the step.
  void Issue(const PipelineStep& step, uint32_t access, const Completion& completion);
  void Synchronize(const PipelineStep& step);

 private:
  struct Clock {
    void Add(const Clock& other);

    Facts now;
    Facts at_fence;  // What a threadfence has followed: all that a flag passes on.
  };

  struct Thread {
    // For each of its commits, the size of `grouped_` then.
    std::array<std::vector<size_t>, Completion::kMma + 1> commits;
    std::array<uint32_t, 2> arrivals{};  // At the barrier of each Scope.
    Effects after_last_step;
  };

  enum Scope : uint8_t { kBlock, kCluster };

  struct Grouped {
    uint32_t access;
    uint32_t thread;
    Completion::Group group;
    size_t number;
  };

  uint32_t ThreadOf(const PipelineStep& step, int lane) const;
  uint32_t ClockIndex(uint32_t thread) const {
    return lanes_ == Lanes::kApart ? thread : thread / kLanes;
  }
  Clock& ClockOf(uint32_t thread) { return clocks_[ClockIndex(thread)]; }
  Clock& PhaseOf(const PipelineStep& step, Spot mbarrier) {
    return mbarriers_[{mbarrier, step.phases.at(program_.RankOf(mbarrier.block))}];
  }
  Clock Message(uint32_t thread, bool releases);

  void Apply(const PipelineStep& step, int lane);
  void Execute(const PipelineStep& step, uint32_t thread);
  void FenceAndArrive(uint32_t thread, Effects effects);
  void Commit(uint32_t thread, Completion::Group group, uint32_t count);
  void ProlongEffects(uint32_t thread);
  bool SharesOperations(uint32_t a, uint32_t b) const;
  void WaitForGroups(uint32_t thread, Completion::Group group, uint32_t left);
  void Arrive(Scope scope, uint32_t thread);
  void Pass(Scope scope, uint32_t thread);
  uint32_t ThreadsIn(Scope scope) const;

  const PipelineProgram& program_;
  Lanes lanes_;
  std::vector<Clock> clocks_;
  std::vector<Thread> threads_;
  std::vector<Grouped> grouped_;
  std::map<std::pair<Spot, int>, Clock> mbarriers_;  // By phase.
  std::map<Spot, Facts> flags_;
  std::map<std::pair<uint32_t, uint32_t>, Clock> named_barriers_;  // By block and number.
  // By Scope, and then by the number of the block or cluster and the phase.
  std::array<std::map<std::pair<uint32_t, uint32_t>, Clock>, 2> phases_;
  std::array<std::map<std::pair<uint32_t, uint32_t>, Clock>, 2> exits_;
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_PIPELINE_CAUSALITY_H_
