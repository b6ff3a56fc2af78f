// cp.async.bulk between global and shared memory. A copy is a macro, so that a report names the
// line of the case. It covers the whole of `tile`, an array in shared memory that is aligned to 16.

#ifndef WARPSAN_TESTS_CASES_BULK_CUH_
#define WARPSAN_TESTS_CASES_BULK_CUH_

#include "tests/cases/mbarrier.cuh"

#define BULK_LOAD(tile, from, barrier)                                                 \
  asm volatile(                                                                        \
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "             \
      "[%0], [%1], %2, [%3];" ::"r"(::cases::SharedAddress(tile)),                     \
      "l"(__cvta_generic_to_global(from)), "n"(sizeof(tile)), "r"((barrier).address()) \
      : "memory")

#define BULK_TO_GLOBAL(instruction, to, tile)                                      \
  asm volatile(instruction " [%0], [%1], %2;" ::"l"(__cvta_generic_to_global(to)), \
               "r"(::cases::SharedAddress(tile)), "n"(sizeof(tile))                \
               : "memory")
#define BULK_STORE(to, tile) BULK_TO_GLOBAL("cp.async.bulk.global.shared::cta.bulk_group", to, tile)
#define BULK_ADD(to, tile) \
  BULK_TO_GLOBAL("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32", to, tile)

namespace cases {

__device__ __forceinline__ void CommitBulk() {
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// Waits until this thread's groups have read their sources.
__device__ __forceinline__ void WaitForBulkReads() {
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

// Waits until they have written their destinations too.
__device__ __forceinline__ void WaitForBulkWrites() {
  asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_BULK_CUH_
