// Reads DWARF entries, which need not be trusted. Whoever includes this links libdw.

#ifndef WARPSAN_HOST_BASE_DWARF_ENTRIES_H_
#define WARPSAN_HOST_BASE_DWARF_ENTRIES_H_

#include <elfutils/libdw.h>

#include <utility>
#include <vector>

namespace warpsan {

// The value of an attribute; 0 without one.
inline Dwarf_Word Number(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(&die, name, &attribute), &value) == 0 ? value : 0;
}

// Calls visit(die, depth) for `first` and its later siblings, which have depth 1, and goes into the
// entries for which it returns true.
template <typename Visit>
void WalkFrom(Dwarf_Die first, Visit visit) {
  constexpr int kMaxDepth = 256;
  std::vector<Dwarf_Die> path = {first};
  Dwarf_Off previous = 0;
  while (!path.empty()) {
    // Entries lie in the order of this walk, unless a sibling link is corrupt.
    const Dwarf_Off offset = dwarf_dieoffset(&path.back());
    if (std::exchange(previous, offset) >= offset) return;
    const int depth = static_cast<int>(path.size());
    Dwarf_Die child;
    if (visit(path.back(), depth) && depth < kMaxDepth && dwarf_child(&path.back(), &child) == 0) {
      path.push_back(child);
      continue;
    }
    while (!path.empty() && dwarf_siblingof(&path.back(), &path.back()) != 0) path.pop_back();
  }
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_DWARF_ENTRIES_H_
