// Tells nvcc's launch stubs by their machine code. An optimized stub may bear only the kernel's
// name, which looks like that of any other function. But `<<<>>>` pushes a launch configuration and
// the stub pops it, so a function that only pops is a stub.

#ifndef WARPSAN_HOST_STACKS_LAUNCH_CODE_H_
#define WARPSAN_HOST_STACKS_LAUNCH_CODE_H_

#include <libelf.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "host/stacks/elf_symbols.h"
#include "host/stacks/raw_frame.h"

namespace warpsan {

// The Elf must outlive it. It reads x86-64 code only; in other files every role is unknown.
class LaunchCode {
 public:
  explicit LaunchCode(Elf* elf);

  LaunchRole RoleOf(const FunctionIndex::Range& function) const;

 private:
  std::string_view CodeFrom(uint64_t address) const;
  uint64_t SlotOfPltEntry(uint64_t address) const;  // 0 if there is no such entry.
  bool Calls(const FunctionIndex::Range& function, const std::vector<uint64_t>& callee) const;

  RangeIndex<std::string_view> sections_;
  std::vector<uint64_t> push_;
  std::vector<uint64_t> pop_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_LAUNCH_CODE_H_
