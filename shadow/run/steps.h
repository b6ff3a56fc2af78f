// The steps that prepare a new batch for the workers, in their order, for both processors.
//
// A pass is: SweepChunks; for a new batch, these; the workers of each variant; and then the
// footprints and read marks of the launches that have finished.

#ifndef WARPSAN_SHADOW_RUN_STEPS_H_
#define WARPSAN_SHADOW_RUN_STEPS_H_

#include <cstdint>
#include <type_traits>

#include "shadow/run/pass.h"
#include "shadow/run/segmentation.h"
#include "shadow/sieve/deferral.h"
#include "shadow/sieve/sieve.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/sieve/witness_inserter.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/plan.h"

namespace warpsan {

// Makes a Step of a function.
template <auto kStep>
struct Stateless {
  WARPSAN_HD explicit Stateless(const SieveView& tables) : view(tables) {}
  WARPSAN_HD void operator()(uint32_t task) const { kStep(view, task); }

  const SieveView& view;
};

// A step is done for the whole batch before the next starts, but within it in any order, or all at
// once. `run` says how, with these methods. Each takes the name of the step's timer.
//
//   ForRecords<f>         f(pass or view, n) for each index or position, by one lane
//   ForWarpsOfRecords<f>  f(view, n) for each n that starts 32 positions, by a warp
//   ForSegments<Step>     step(task) for each task, by a warp that has one Step(view) for all
//   ForShares<Step>       step(task, share) for each Share, with a Step::Scratch of the warp's own
//   Sort                  sets the batch's keys and indices: a stable sort by SortKey
template <typename Executor>
void PrepareBatch(const Pass& pass, Executor& run) {
  const auto uses = [&](Optimization one) { return pass.plan.optimizations.Has(one); };
  const bool defers = pass.batch.is_interrupted && uses(Optimization::kDeferral);

  run.template ForRecords<FindHole>("find-hole");
  if (defers) run.template ForRecords<FindLastLaunch>("deferral");
  run.Sort("sort");
  run.template ForRecords<FindSegment>("find-segments");

  run.template ForRecords<Summarize>("summarize");
  if (uses(Optimization::kGlobalSieve)) {
    run.template ForRecords<ClaimLines>("global-sieve");
    run.template ForRecords<MatchPatterns>("global-sieve");
    run.template ForRecords<ProveGlobal>("global-sieve");
  }
  if (defers) {
    run.template ForSegments<Stateless<FindRunningBlock>>("deferral");
    run.template ForSegments<Stateless<DeferSegment>>("deferral");
  }
  run.template ForRecords<MarkAnalysed>("find-end");
  run.template ForShares<ProveShared>("shared-sieve");
  run.template ForRecords<PlanWitnesses>("plan-witnesses");
  if (uses(Optimization::kInsertion)) {
    run.template ForRecords<InsertRuns>("insertion");
    run.template ForWarpsOfRecords<InsertLanes>("insertion");
  }
  run.template ForSegments<RetireSegment>("block-retiring");
}

// Calls a step with the pass, or with the sieve's view of it, whichever it takes.
template <auto kStep>
WARPSAN_HD void RunStep(const Pass& pass, uint32_t number) {
  if constexpr (std::is_invocable_v<decltype(kStep), const Pass&, uint32_t>) {
    kStep(pass, number);
  } else {
    kStep(pass.sieve_view(), number);
  }
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RUN_STEPS_H_
