// A worker is one warp of the analysis. It applies the records of one segment at a time, in order.

#ifndef WARPSAN_SHADOW_RUN_WORKER_H_
#define WARPSAN_SHADOW_RUN_WORKER_H_

#include <cstdint>

#include "shadow/check/check_view.h"
#include "shadow/run/pass.h"
#include "shadow/run/signal_worker.h"
#include "shadow/run/task_runner.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/plan.h"

namespace warpsan {

// Blocks that only barriers order do not depend on each other, so this takes them in any order. It
// returns when all are taken, or when it lacks room. Collective.
WARPSAN_HD void RunBarrierWorker(const Pass& pass, uint32_t id) {
  TaskRunner<Variant::kBarriers> runner(pass, id);
  const uint32_t tasks = pass.batch.status->segments;
  Outcome outcome = Outcome::kDone;
  while (outcome == Outcome::kDone && id < tasks) {
    const uint32_t index = OnceForAll([&] { return AtomicAdd(&pass.status->next_task, 1U); });
    if (index >= tasks) break;
    if (pass.tasks[index].IsFor(Variant::kBarriers)) outcome = runner.Run(pass.tasks[index]);
  }
  runner.Report(outcome);
}

// Worker `id` of so many, which all run at once. Collective.
template <Variant kVariant>
WARPSAN_HD void RunWorker(const Pass& pass, uint32_t id, uint32_t workers) {
  if (pass.status->too_many_open_blocks) return;
  if constexpr (kVariant == Variant::kBarriers) {
    RunBarrierWorker(pass, id);
  } else {
    SignalWorker<kVariant>(pass, id, workers).Run();
  }
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RUN_WORKER_H_
