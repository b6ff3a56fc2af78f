// Protocols between blocks whose length is a parameter, to show how the cost of checking grows.
// Each has its own file here.

#ifndef WARPSAN_BENCHMARKS_PROTOCOLS_PROTOCOL_H_
#define WARPSAN_BENCHMARKS_PROTOCOLS_PROTOCOL_H_

#include <memory>

#include "benchmarks/workload.h"

namespace benchmarks {

// `size` counts the steps: blocks, or grid syncs. `weak_step` is the one step that lacks its
// synchronization, if any. That step takes a path with accesses of its own, because warpsan takes a
// fence that may have run between two accesses as having run.
inline constexpr int kNoWeakStep = -1;

std::unique_ptr<Workload> MakeLastBlock(int size, int weak_step);
std::unique_ptr<Workload> MakeGridSync(int size, int weak_step);
std::unique_ptr<Workload> MakeLock(int size, int weak_step);

}  // namespace benchmarks

#endif  // WARPSAN_BENCHMARKS_PROTOCOLS_PROTOCOL_H_
