// How many instructions of each kind that matters to a check some code holds.

#ifndef WARPSAN_HOST_INSPECT_INSTRUCTION_COUNTS_H_
#define WARPSAN_HOST_INSPECT_INSTRUCTION_COUNTS_H_

#include <compare>
#include <cstdint>
#include <map>

#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/elf/cubin.h"
#include "host/cubin/infer/code_scan.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

struct AccessClass {
  AddressSpace space;
  AccessKind kind;  // A compare-and-swap counts as kAtomic.
  Strength strength;

  friend auto operator<=>(const AccessClass&, const AccessClass&) = default;
};

struct InstructionCounts {
  uint64_t fences() const { return block_fences + device_fences; }

  void Add(const InstructionCounts& other);

  std::map<AccessClass, uint64_t> accesses;  // No count is 0.
  uint64_t block_barriers = 0;
  uint64_t named_barriers = 0;  // Those that wait for a given number of threads.
  uint64_t barrier_arrives = 0;
  uint64_t block_fences = 0;
  uint64_t device_fences = 0;  // Any wider scope.
  uint64_t acquires = 0;
  uint64_t proxy_fences = 0;
  uint64_t tensor_copies = 0;
  uint64_t dependent_launch = 0;  // Waits and triggers.
};

// Covers the function's own section, of which `scan` is. The architecture must be a known one.
InstructionCounts CountInstructions(const Cubin& cubin, const CubinFunction& function,
                                    const FunctionScan& scan);

}  // namespace warpsan

#endif  // WARPSAN_HOST_INSPECT_INSTRUCTION_COUNTS_H_
