// Numbers the call stacks of the application. It runs in the injected library, so it depends on
// nothing.

#ifndef WARPSAN_HOST_STACKS_STACK_TABLE_H_
#define WARPSAN_HOST_STACKS_STACK_TABLE_H_

#include <array>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "host/stacks/host_stack.h"

namespace warpsan {

class StackTable {
 public:
  static constexpr size_t kMaxFrames = 48;  // The innermost are kept.
  static constexpr size_t kMaxStacks = 65536;

  // For any thread. The id, from 1, of the calling thread's stack, or 0 for a new one when the
  // table is full. For a stack not seen before, `announce` is called once, and has returned before
  // any thread gets that id. Only threads with the same stack wait for it, so announcements may
  // overlap and come out of order. It never waits for a thread that runs constructors inside
  // dlopen.
  uint64_t Capture(const std::function<void(uint64_t id, std::string_view encoded)>& announce);

 private:
  using ProgramCounters = std::array<uintptr_t, kMaxFrames>;  // Padded with zeros.

  struct HashAddresses {
    size_t operator()(const ProgramCounters& addresses) const;
  };

  struct Stack {
    uint64_t id = 0;
    std::mutex announcing;
    bool announced = false;
  };

  uint64_t FindAnnounced(const ProgramCounters& addresses);
  Stack* FindOrAdd(std::string_view encoded);  // Null if there is no room.

  std::mutex mutex_;
  std::unordered_map<size_t, Stack> stacks_;  // By the hash of the encoding.
  // Spares a known stack the search for its modules. It holds until the next library is unloaded.
  std::unordered_map<ProgramCounters, uint64_t, HashAddresses> announced_;
  uint64_t unloads_ = 0;
};

// Innermost first. Of malformed input, the frames before the flaw.
std::vector<ReturnAddress> DecodeStack(std::string_view encoded);

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_STACK_TABLE_H_
