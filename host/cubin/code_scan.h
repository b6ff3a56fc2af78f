// What a function's machine code says that the Sanitizer API's callbacks do not.

#ifndef WARPSAN_HOST_CUBIN_CODE_SCAN_H_
#define WARPSAN_HOST_CUBIN_CODE_SCAN_H_

#include <cstdint>
#include <vector>

#include "host/cubin/cubin.h"
#include "shadow/instruction.h"

namespace warpsan {

// What the code holds, whether or not a launch executes it.
struct CodeFeatures {
  bool block_fence = false;       // MEMBAR at block scope.
  bool device_fence = false;      // MEMBAR at any wider scope.
  bool signals = false;           // Some access has that role.
  bool observes = false;          // Likewise.
  bool waits = false;             // It polls, or keeps an atomic's result.
  uint16_t arrival_barriers = 0;  // A bit for each barrier that bar.arrive may name.
  // The immediate thread counts of bar.sync and bar.red: distinct and ascending.
  std::vector<uint32_t> barrier_thread_counts;
  bool barrier_count_in_register = false;
  bool mbarrier = false;
  bool cluster = false;     // Cluster barriers.
  bool async_copy = false;  // cp.async.
  bool bulk_copy = false;   // cp.async.bulk, cp.reduce.async.bulk, st.async, red.async.
  bool async_mma = false;   // wgmma, tcgen05.
  bool surface_write = false;
  bool device_heap = false;    // Calls malloc or free.
  bool device_launch = false;  // Dynamic parallelism.
  // The encoding is not known, so nothing else here, and no trait but `function_entry`, is set.
  bool unknown_architecture = false;

  void Merge(const CodeFeatures& other);

  friend bool operator==(const CodeFeatures&, const CodeFeatures&) = default;
};

struct FunctionScan {
  std::vector<Instruction> instructions;  // They lack `used_bytes` and `steps.first`.
  std::vector<SilentStep> steps;
  CodeFeatures features;
};

// Covers the function's own section. For a kernel's features, merge those of Cubin::Reachable.
FunctionScan ScanFunction(const Cubin& cubin, const CubinFunction& function);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_CODE_SCAN_H_
