// Objects in shared memory, where a variable may have no constructor.

#ifndef WARPSAN_TESTS_CASES_SHARED_OBJECT_CUH_
#define WARPSAN_TESTS_CASES_SHARED_OBJECT_CUH_

#include <new>

namespace cases {

// Returns the block's one T. All its threads must call this, once, and it synchronizes them.
template <typename T>
__device__ T& MakeSharedObject(int argument) {
  alignas(T) __shared__ char storage[sizeof(T)];
  if (threadIdx.x == 0) new (storage) T(argument);
  __syncthreads();
  return *reinterpret_cast<T*>(storage);
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_SHARED_OBJECT_CUH_
