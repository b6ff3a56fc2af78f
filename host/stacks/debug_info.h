// Source lines and inlined calls, from the DWARF inside a host ELF file.

#ifndef WARPSAN_HOST_STACKS_DEBUG_INFO_H_
#define WARPSAN_HOST_STACKS_DEBUG_INFO_H_

#include <elfutils/libdw.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "host/stacks/range_index.h"

namespace warpsan {

struct HostSourceLine {
  std::string function;  // Mangled, where the compiler recorded that name.
  std::string file;
  int line = 0;
};

// The Elf must outlive it. A unit's functions and lines are read when it is first asked about.
class DebugInfo {
 public:
  explicit DebugInfo(Elf* elf);

  // The instruction's own line, and then that of each inlined call around it. Empty if unknown.
  std::vector<HostSourceLine> LinesAt(uint64_t address);

 private:
  const RangeIndex<Dwarf_Die>& FunctionsOf(Dwarf_Die unit);

  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  RangeIndex<Dwarf_Die> units_;
  std::map<Dwarf_Off, RangeIndex<Dwarf_Die>> functions_;  // By unit.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_DEBUG_INFO_H_
