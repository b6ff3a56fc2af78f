// An mbarrier whose waits are bounded.

#ifndef WARPSAN_TESTS_CASES_MBARRIER_CUH_
#define WARPSAN_TESTS_CASES_MBARRIER_CUH_

#include "tests/cases/async.cuh"
#include "tests/cases/signals.cuh"

namespace cases {

// Orders this thread's ordinary shared accesses with those of bulk copies and wgmma.
__device__ __forceinline__ void ProxyFence() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Lives in shared memory. Arrivals release and waits acquire, at block scope unless they say more.
class Mbarrier {
 public:
  __device__ __forceinline__ void Init(int arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address()), "r"(arrivals) : "memory");
    ProxyFence();
  }

  __device__ __forceinline__ void Arrive() {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address()) : "memory");
  }

  __device__ __forceinline__ void ArriveAndExpect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address()), "r"(bytes)
                 : "memory");
  }

  // Holds the phase open until this thread's cp.async so far are complete.
  __device__ __forceinline__ void AttachCopies() {
    asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(address()) : "memory");
  }

  // The same, but it counts as one of the arrivals.
  __device__ __forceinline__ void ArriveAfterCopies() {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(address()) : "memory");
  }

  __device__ __forceinline__ void Wait(int phase = 0) {
    for (Backoff backoff;; backoff.Pause()) {
      int done = 0;
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
          : "=r"(done)
          : "r"(address()), "r"(phase % 2)
          : "memory");
      if (done != 0) return;
    }
  }

  // Waits for the first phase, and acquires at cluster scope.
  __device__ __forceinline__ void WaitForPeers() {
    for (Backoff backoff;; backoff.Pause()) {
      int done = 0;
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%1], 0;"
          "  selp.b32 %0, 1, 0, p; }"
          : "=r"(done)
          : "r"(address())
          : "memory");
      if (done != 0) return;
    }
  }

  __device__ __forceinline__ unsigned address() const { return SharedAddress(&state_); }

 private:
  unsigned long long state_;
};

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_MBARRIER_CUH_
