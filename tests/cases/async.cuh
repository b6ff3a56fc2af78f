// cp.async. A copy is a macro, so that a report names the line of the case.

#ifndef WARPSAN_TESTS_CASES_ASYNC_CUH_
#define WARPSAN_TESTS_CASES_ASYNC_CUH_

// Copies one word from global to shared memory.
#define COPY_ASYNC(to, from)                                                                 \
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(::cases::SharedAddress(to)), \
               "l"(__cvta_generic_to_global(from))                                           \
               : "memory")

namespace cases {

__device__ __forceinline__ unsigned SharedAddress(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

__device__ __forceinline__ void CommitCopies() {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits for all of this thread's groups but the last `kPending`.
template <int kPending = 0>
__device__ __forceinline__ void WaitForCopies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_ASYNC_CUH_
