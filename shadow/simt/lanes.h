// A warp's worth of lanes, for code that runs on both processors.
//
// The analysis handles one record at a time, with one lane for each lane of the record. On the GPU
// a real warp runs it, and a PerLane is a register. On the CPU one thread runs it, and a PerLane is
// an array.
//
// Every function in shadow/ is of one of two sorts:
//
//  - A *collective* function is called by all 32 lanes together, with the same arguments apart from
//    PerLane ones, and gives each the same result. It writes memory only inside Once or ForLanes.
//    All functions here that take a mask are collective.
//  - Any other is run by one lane on its own, as inside a callback of ForLanes. It must not call a
//    collective function: on the GPU that would wait for lanes that never come.

#ifndef WARPSAN_SHADOW_SIMT_LANES_H_
#define WARPSAN_SHADOW_SIMT_LANES_H_

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "shadow/simt/portable.h"

namespace warpsan {

inline constexpr int kLanes = 32;

using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

WARPSAN_HD constexpr LaneMask LaneBit(int lane) { return LaneMask{1} << lane; }
WARPSAN_HD constexpr LaneMask LanesBelow(int lane) { return LaneBit(lane) - 1; }
WARPSAN_HD constexpr bool HasLane(LaneMask mask, int lane) { return ((mask >> lane) & 1) != 0; }
WARPSAN_HD constexpr LaneMask WithoutFirstLane(LaneMask mask) { return mask & (mask - 1); }

#ifdef __CUDA_ARCH__

WARPSAN_HD int CountLanes(LaneMask mask) { return __popc(mask); }
WARPSAN_HD int FirstLane(LaneMask mask) { return __ffs(static_cast<int>(mask)) - 1; }
WARPSAN_HD int LastLane(LaneMask mask) { return kLanes - 1 - __clz(static_cast<int>(mask)); }

WARPSAN_HD int ThisLane() {
  int lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

template <typename T>
class PerLane {
 public:
  WARPSAN_HD T& operator[](int /*own_lane*/) { return value_; }
  WARPSAN_HD const T& operator[](int /*own_lane*/) const { return value_; }

 private:
  T value_{};
};

template <typename Body>
WARPSAN_HD void ForLanes(LaneMask mask, Body body) {
  if (HasLane(mask, ThisLane())) body(ThisLane());
  __syncwarp();
}

template <typename Predicate>
WARPSAN_HD LaneMask LanesWhere(LaneMask mask, Predicate predicate) {
  const bool holds = HasLane(mask, ThisLane()) && predicate(ThisLane());
  __syncwarp();
  return __ballot_sync(kAllLanes, holds);
}

template <typename T, typename Source>
WARPSAN_HD PerLane<T> Gather(LaneMask mask, const PerLane<T>& values, Source source) {
  const int lane = ThisLane();
  PerLane<T> result;
  result[lane] = static_cast<T>(
      __shfl_sync(kAllLanes, values[lane], HasLane(mask, lane) ? source(lane) : lane));
  return result;
}

template <typename T>
WARPSAN_HD T ValueOfLane(const PerLane<T>& values, int lane) {
  if constexpr (std::is_class_v<T>) {
    uint32_t words[sizeof(T) / 4];
    memcpy(words, &values[lane], sizeof(T));
    for (uint32_t& word : words) word = __shfl_sync(kAllLanes, word, lane);
    T value;
    memcpy(&value, words, sizeof(T));
    return value;
  } else {
    return static_cast<T>(__shfl_sync(kAllLanes, values[lane], lane));
  }
}

template <typename Key>
WARPSAN_HD PerLane<LaneMask> GroupBy(LaneMask mask, Key key) {
  PerLane<LaneMask> peers;
  ForLanes(mask, [&](int lane) { peers[lane] = __match_any_sync(mask, key(lane)); });
  return peers;
}

template <typename Combine>
WARPSAN_HD uint32_t Reduce(LaneMask mask, const PerLane<uint32_t>& values, uint32_t identity,
                           Combine combine) {
  uint32_t value = HasLane(mask, ThisLane()) ? values[ThisLane()] : identity;
  for (int distance = 1; distance < kLanes; distance *= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

#else

WARPSAN_HD int CountLanes(LaneMask mask) { return std::popcount(mask); }

// The lowest and the highest lane of a mask that is not empty.
WARPSAN_HD int FirstLane(LaneMask mask) { return std::countr_zero(mask) % kLanes; }
WARPSAN_HD int LastLane(LaneMask mask) { return kLanes - 1 - std::countl_zero(mask); }

// One value for each lane. A callback may index it by its own lane only.
template <typename T>
class PerLane {
 public:
  WARPSAN_HD T& operator[](int lane) { return values_[lane]; }
  WARPSAN_HD const T& operator[](int lane) const { return values_[lane]; }

 private:
  T values_[kLanes]{};
};

// Runs body(lane) for the lanes of `mask`, in any order. All lanes see its writes afterwards.
template <typename Body>
WARPSAN_HD void ForLanes(LaneMask mask, Body body) {
  for (; mask != 0; mask = WithoutFirstLane(mask)) body(FirstLane(mask));
}

// As ForLanes, and returns the lanes for which the callback returned true.
template <typename Predicate>
WARPSAN_HD LaneMask LanesWhere(LaneMask mask, Predicate predicate) {
  LaneMask result = 0;
  ForLanes(mask, [&](int lane) { result |= predicate(lane) ? LaneBit(lane) : 0; });
  return result;
}

// Gives each lane of `mask` the value of lane source(lane).
template <typename T, typename Source>
WARPSAN_HD PerLane<T> Gather(LaneMask mask, const PerLane<T>& values, Source source) {
  PerLane<T> result;
  ForLanes(mask, [&](int lane) { result[lane] = values[source(lane)]; });
  return result;
}

template <typename T>
WARPSAN_HD T ValueOfLane(const PerLane<T>& values, int lane) {
  return values[lane];
}

// Gives each lane of `mask` the lanes of `mask` whose key equals its own.
template <typename Key>
WARPSAN_HD PerLane<LaneMask> GroupBy(LaneMask mask, Key key) {
  PerLane<LaneMask> peers;
  while (mask != 0) {
    const auto first = key(FirstLane(mask));
    const LaneMask group = LanesWhere(mask, [&](int lane) { return key(lane) == first; });
    ForLanes(group, [&](int lane) { peers[lane] = group; });
    mask &= ~group;
  }
  return peers;
}

template <typename Combine>
WARPSAN_HD uint32_t Reduce(LaneMask mask, const PerLane<uint32_t>& values, uint32_t identity,
                           Combine combine) {
  uint32_t value = identity;
  ForLanes(mask, [&](int lane) { value = combine(value, values[lane]); });
  return value;
}

#endif

// Runs `body` on one lane, after every lane's earlier reads.
template <typename Body>
WARPSAN_HD void Once(Body body) {
  ForLanes(0, [](int) {});
  ForLanes(LaneBit(0), [&](int) { body(); });
}

// As Once, and gives every lane the result.
template <typename Body>
WARPSAN_HD auto OnceForAll(Body body) {
  PerLane<decltype(body())> result;
  Once([&] { result[0] = body(); });
  return ValueOfLane(result, 0);
}

// The bits that any lane of `mask` has, the sum of their values, and the least of those.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
WARPSAN_HD uint32_t UnionOf(LaneMask mask, const PerLane<uint32_t>& values) {
  return __reduce_or_sync(kAllLanes, HasLane(mask, ThisLane()) ? values[0] : 0);
}
WARPSAN_HD uint32_t SumOf(LaneMask mask, const PerLane<uint32_t>& values) {
  return __reduce_add_sync(kAllLanes, HasLane(mask, ThisLane()) ? values[0] : 0);
}
WARPSAN_HD uint32_t LeastOf(LaneMask mask, const PerLane<uint32_t>& values) {
  return __reduce_min_sync(kAllLanes, HasLane(mask, ThisLane()) ? values[0] : ~0U);
}
#else
WARPSAN_HD uint32_t UnionOf(LaneMask mask, const PerLane<uint32_t>& values) {
  return Reduce(mask, values, 0, [](uint32_t a, uint32_t b) { return a | b; });
}
WARPSAN_HD uint32_t SumOf(LaneMask mask, const PerLane<uint32_t>& values) {
  return Reduce(mask, values, 0, [](uint32_t a, uint32_t b) { return a + b; });
}
WARPSAN_HD uint32_t LeastOf(LaneMask mask, const PerLane<uint32_t>& values) {
  return Reduce(mask, values, ~0U, [](uint32_t a, uint32_t b) { return a < b ? a : b; });
}
#endif

// The first lane of each group, among `mask`.
WARPSAN_HD LaneMask Leaders(LaneMask mask, const PerLane<LaneMask>& groups) {
  return LanesWhere(mask, [&](int lane) { return FirstLane(groups[lane] & mask) == lane; });
}

// The lanes of `mask` whose group has a lane in `chosen`.
WARPSAN_HD LaneMask WholeGroups(LaneMask mask, const PerLane<LaneMask>& groups, LaneMask chosen) {
  return LanesWhere(mask, [&](int lane) { return (groups[lane] & chosen) != 0; });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIMT_LANES_H_
