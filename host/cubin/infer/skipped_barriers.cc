#include "host/cubin/infer/skipped_barriers.h"

#include <algorithm>

namespace warpsan {

Passage PassageOf(const KernelFlow& flow, int barrier, int place) {
  constexpr auto kSearch = KernelFlow::Search::kWithinFunction;
  const auto only = [&](int node) {
    NodeSet set(flow.nodes().size());
    set[node] = true;
    return set;
  };
  if (barrier == place || !flow.After(only(barrier))[place]) return Passage::kNever;
  if (flow.nodes()[barrier].instruction.guarded()) return Passage::kSometimes;
  const NodeSet around = flow.LeadingTo(only(place), kSearch, only(barrier));
  // In a loop, a whole turn has to do without it.
  const bool may_skip = flow.After(only(place))[barrier]
                            ? std::ranges::any_of(flow.nodes()[place].successors,
                                                  [&](int next) { return around[next]; })
                            : around[flow.nodes()[place].entry];
  return may_skip ? Passage::kSometimes : Passage::kAlways;
}

}  // namespace warpsan
