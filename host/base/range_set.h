// A set of addresses, kept as disjoint ranges. The injected library uses it too, so it depends on
// nothing.

#ifndef WARPSAN_HOST_BASE_RANGE_SET_H_
#define WARPSAN_HOST_BASE_RANGE_SET_H_

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

namespace warpsan {

struct AddressRange {
  friend auto operator<=>(const AddressRange&, const AddressRange&) = default;

  static constexpr AddressRange All() { return {0, ~uint64_t{0}}; }

  bool empty() const { return begin >= end; }
  uint64_t size() const { return end - begin; }
  AddressRange Within(AddressRange other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }

  uint64_t begin = 0;
  uint64_t end = 0;
};

class RangeSet {
 public:
  friend bool operator==(const RangeSet&, const RangeSet&) = default;

  bool empty() const { return begins_.empty(); }

  bool Overlaps(AddressRange range) const {
    const auto next = begins_.upper_bound(range.begin);
    return !range.empty() && next != begins_.end() && next->second < range.end;
  }

  // Visits its parts that lie within `scope`, in ascending order.
  template <typename Visit>
  void ForEach(AddressRange scope, Visit visit) const {
    for (auto next = begins_.upper_bound(scope.begin);
         next != begins_.end() && next->second < scope.end; ++next) {
      visit(scope.Within({next->second, next->first}));
    }
  }

  void Add(AddressRange range) {
    if (range.empty()) return;
    auto next = begins_.lower_bound(range.begin);
    for (; next != begins_.end() && next->second <= range.end; next = begins_.erase(next))
      range = {std::min(range.begin, next->second), std::max(range.end, next->first)};
    begins_.emplace_hint(next, range.end, range.begin);
  }

  void Remove(AddressRange range) {
    if (range.empty()) return;
    for (auto next = begins_.upper_bound(range.begin);
         next != begins_.end() && next->second < range.end;) {
      if (next->second < range.begin) begins_.emplace(range.begin, next->second);
      next->second = range.end;
      next = next->first <= range.end ? begins_.erase(next) : std::next(next);
    }
  }

  // Each takes the other's parts within `scope`.
  void Add(const RangeSet& other, AddressRange scope) {
    other.ForEach(scope, [this](AddressRange range) { Add(range); });
  }
  void Remove(const RangeSet& other, AddressRange scope) {
    other.ForEach(scope, [this](AddressRange range) { Remove(range); });
  }

 private:
  std::map<uint64_t, uint64_t> begins_;  // By the ends.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_RANGE_SET_H_
