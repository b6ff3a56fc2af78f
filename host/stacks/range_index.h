// Finds which of many address ranges covers an address.

#ifndef WARPSAN_HOST_STACKS_RANGE_INDEX_H_
#define WARPSAN_HOST_STACKS_RANGE_INDEX_H_

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace warpsan {

template <typename T>
class RangeIndex {
 public:
  struct Range {
    uint64_t begin;
    uint64_t end;
    T value;
  };

  RangeIndex() = default;

  // Of ranges that begin together, the last counts. Empty ones are left out, and so are those at 0,
  // where a linker puts what it discards.
  explicit RangeIndex(std::vector<Range> ranges) : ranges_(std::move(ranges)) {
    std::erase_if(ranges_, [](const Range& r) { return r.begin == 0 || r.end <= r.begin; });
    std::ranges::stable_sort(ranges_, {}, &Range::begin);
  }

  // Null unless the nearest range that begins at or before `address` covers it.
  const Range* Find(uint64_t address) const {
    const auto after = std::ranges::upper_bound(ranges_, address, {}, &Range::begin);
    return after != ranges_.begin() && address < after[-1].end ? &after[-1] : nullptr;
  }

 private:
  std::vector<Range> ranges_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_RANGE_INDEX_H_
