// Sets of threads, as the reading of machine code builds them.

#ifndef WARPSAN_HOST_CUBIN_FLOW_THREAD_SETS_H_
#define WARPSAN_HOST_CUBIN_FLOW_THREAD_SETS_H_

#include <cstdint>
#include <iterator>

#include "shadow/trace/index_sets.h"

namespace warpsan {

template <typename Predicate>
ThreadSet ThreadsWith(Predicate holds) {
  ThreadSet set;
  for (uint32_t x = 0; x < ThreadSet::kIndices; ++x)
    set.absent[x / 32] |= holds(x) ? 0 : 1U << x % 32;
  return set;
}

inline ThreadSet NoThreads() {
  ThreadSet none;
  for (uint32_t& word : none.absent) word = ~0U;
  return none;
}

inline bool IsAll(const ThreadSet& set) { return set == ThreadSet(); }

inline ThreadSet operator|(ThreadSet a, const ThreadSet& b) {
  for (size_t i = 0; i < std::size(a.absent); ++i) a.absent[i] &= b.absent[i];
  return a;
}

inline ThreadSet operator&(ThreadSet a, const ThreadSet& b) {
  for (size_t i = 0; i < std::size(a.absent); ++i) a.absent[i] |= b.absent[i];
  return a;
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_THREAD_SETS_H_
