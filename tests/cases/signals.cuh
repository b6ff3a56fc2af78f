// The parts from which the cases build their protocols. None of them makes a plain access to memory
// that threads share, so a report on a case's data names the case's own lines. All are inlined
// under -G too.

#ifndef WARPSAN_TESTS_CASES_SIGNALS_CUH_
#define WARPSAN_TESTS_CASES_SIGNALS_CUH_

namespace cases {

// Paces one wait: polls become rare, which keeps recordings small, and a wait that cannot end
// fails the launch instead of hanging the GPU.
class Backoff {
 public:
  __device__ __forceinline__ Backoff() : deadline_(Now() + kPatience) {}

  __device__ __forceinline__ void Pause() {
    if (Now() > deadline_) asm volatile("trap;");
    __nanosleep(pause_);
    if (pause_ < kLongestPause) pause_ *= 2;
  }

 private:
  // In nanoseconds, as is Now(). A checked kernel may stand still for seconds.
  static constexpr unsigned long long kPatience = 20'000'000'000;
  static constexpr unsigned kFirstPause = 1 << 12;
  static constexpr unsigned kLongestPause = 1 << 19;

  static __device__ __forceinline__ unsigned long long Now() {
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
  }

  unsigned long long deadline_;
  unsigned pause_ = kFirstPause;
};

// A relaxed store at device scope: it releases nothing without a fence.
__device__ __forceinline__ void Signal(int* flag, int value = 1) {
  asm volatile("st.relaxed.gpu.b32 [%0], %1;" ::"l"(flag), "r"(value) : "memory");
}

// Polls with relaxed loads at device scope: it acquires nothing without a fence.
__device__ __forceinline__ void WaitFor(const int* flag, int value = 1) {
  for (Backoff backoff;; backoff.Pause()) {
    int seen = 0;
    asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory");
    if (seen == value) return;
  }
}

// Both are relaxed, and work on global and on shared memory.
__device__ __forceinline__ void Lock(int* lock) {
  for (Backoff backoff; atomicCAS(lock, 0, 1) != 0;) backoff.Pause();
}
__device__ __forceinline__ void Unlock(int* lock) { atomicExch(lock, 0); }

enum class Fences { kNone, kRelease, kAcquire, kBoth };

// Called by a whole block, which it counts as done. Says whether the block is the last of `blocks`.
template <Fences kFences>
__device__ __forceinline__ bool IsLastBlock(int* done, int blocks) {
  bool last = false;
  __syncthreads();
  if (threadIdx.x == 0) {
    if constexpr (kFences == Fences::kRelease || kFences == Fences::kBoth) __threadfence();
    last = atomicAdd(done, 1) == blocks - 1;
    if constexpr (kFences == Fences::kAcquire || kFences == Fences::kBoth) __threadfence();
  }
  return __syncthreads_or(last) != 0;
}

// A hardware barrier for `kWarps` warps of a block. Index 0 is that of __syncthreads.
template <int kIndex, int kWarps>
struct NamedBarrier {
  static __device__ __forceinline__ void Arrive() {
    asm volatile("bar.arrive %0, %1;" ::"n"(kIndex), "n"(kWarps * 32) : "memory");
  }
  static __device__ __forceinline__ void Sync() {
    asm volatile("bar.sync %0, %1;" ::"n"(kIndex), "n"(kWarps * 32) : "memory");
  }
};

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_SIGNALS_CUH_
