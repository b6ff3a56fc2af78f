// A thread of the application as a side of a Meeting.

#ifndef WARPSAN_HOST_INJECT_HOLDS_HOST_PARTY_H_
#define WARPSAN_HOST_INJECT_HOLDS_HOST_PARTY_H_

#include <atomic>
#include <chrono>
#include <thread>

namespace warpsan {

struct HostParty {
  static void Fence() { std::atomic_thread_fence(std::memory_order_seq_cst); }
  static void Settle() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

  template <typename Condition>
  static bool WaitUntil(Condition condition,
                        std::chrono::milliseconds patience = std::chrono::milliseconds(500)) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!condition()) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    return true;
  }
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_HOLDS_HOST_PARTY_H_
