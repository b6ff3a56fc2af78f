// What a function's machine code says that the Sanitizer API's callbacks do not.

#ifndef WARPSAN_HOST_CUBIN_INFER_CODE_SCAN_H_
#define WARPSAN_HOST_CUBIN_INFER_CODE_SCAN_H_

#include <cstdint>
#include <set>
#include <vector>

#include "host/cubin/elf/cubin.h"
#include "host/cubin/infer/repeated_polls.h"
#include "shadow/trace/index_sets.h"
#include "shadow/trace/instruction.h"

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
  bool hidden_mbarriers = false;  // Some arrival or wait has no callback, or cannot be modelled.
  bool cluster = false;           // Cluster barriers.
  bool async_copy = false;        // cp.async.
  bool bulk_copy = false;         // cp.async.bulk and cp.reduce.async.bulk with no tensor map.
  bool async_store = false;       // st.async, red.async.
  bool tensor_copy = false;       // Bulk copies with a tensor map.
  bool async_mma = false;         // wgmma.
  // It has mbarriers, tensor-map copies or wgmma, and ran without the beacons that tell their
  // operands.
  bool lacks_beacons = false;
  bool tensor_memory = false;   // tcgen05.
  bool bulk_fill = false;       // st.bulk.
  bool launch_control = false;  // clusterlaunchcontrol.try_cancel.
  // It has textures or surfaces, or reads __constant__ variables, and no beacons tell where.
  bool unseen_textures = false;
  bool unseen_surfaces = false;
  bool unseen_constants = false;
  bool unknown_instructions = false;
  bool device_heap = false;    // Calls malloc or free.
  bool device_launch = false;  // Dynamic parallelism.
  // The encoding is not known, so nothing else here, and no trait but `function_entry`, is set.
  bool unknown_architecture = false;

  void Merge(const CodeFeatures& other);

  friend bool operator==(const CodeFeatures&, const CodeFeatures&) = default;
};

struct FunctionScan {
  // They lack `steps.first` and a widened load's `used_bytes`. Their `users` is into `users`.
  std::vector<Instruction> instructions;
  std::vector<UnrecordedStep> steps;
  std::vector<Users> users;
  std::vector<RepeatedPoll> polls;
  std::vector<int> droppable_loads;  // Ascending indices. See LoadUse::may_be_dropped.
  CodeFeatures features;

  // The indices of the instructions that take a beacon only to tell that they run: fences of which
  // the other records would not tell, and delays that follow a strong read.
  std::set<int> checkpoints;
};

// Covers the function's own section. For a kernel's features, merge those of Cubin::Reachable.
FunctionScan ScanFunction(const Cubin& cubin, const CubinFunction& function,
                          bool has_beacons = false);

// The same without `users` and `droppable_loads`, which take most of the time.
FunctionScan ScanSynchronization(const Cubin& cubin, const CubinFunction& function,
                                 bool has_beacons);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_CODE_SCAN_H_
