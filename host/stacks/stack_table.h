// Numbers the call stacks of the application. It runs in the injected library, so it depends on
// nothing.

#ifndef WARPSAN_HOST_STACKS_STACK_TABLE_H_
#define WARPSAN_HOST_STACKS_STACK_TABLE_H_

#include <cstdint>
#include <functional>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "host/base/range_set.h"
#include "host/stacks/host_stack.h"
#include "host/stacks/python_stacks.h"

namespace warpsan {

class StackTable {
 public:
  static constexpr size_t kMaxFrames = 48;  // Of machine code. The innermost are kept.
  // Each test of a suite has hundreds of stacks of its own.
  static constexpr size_t kMaxStacks = 1 << 18;

  explicit StackTable(size_t max_stacks = kMaxStacks) : max_stacks_(max_stacks) {}

  // For any thread. The id, from 1, of the calling thread's stack, or 0 for a new one when the
  // table is full. For a stack not seen before, `announce` is called once, and has returned before
  // any thread gets that id. Only threads with the same stack wait for it, so announcements may
  // overlap and come out of order. It never waits for a thread that runs constructors inside
  // dlopen. In a signal's handler, the stack starts at the instruction that was `interrupted`.
  uint64_t Capture(const std::function<void(uint64_t id, std::string_view encoded)>& announce,
                   uintptr_t interrupted = 0);

 private:
  struct Stack {
    uint64_t id = 0;
    std::mutex announcing;
    bool announced = false;
  };

  uint64_t FindAnnounced(size_t hash);
  Stack* FindOrAdd(std::string_view encoded);  // Null if there is no room.

  size_t max_stacks_;
  PythonStacks python_;
  std::mutex mutex_;
  std::unordered_map<size_t, Stack> stacks_;  // By the hash of the encoding.
  // By the hash of the addresses and the Python frames, which spares a known stack the search for
  // its modules. It holds until the next library is unloaded.
  std::unordered_map<size_t, uint64_t> announced_;
  uint64_t unloads_ = 0;
};

// Whether the calling thread has a frame of that code.
bool IsCalledFrom(AddressRange code);

// Those of machine code and then those of Python, each innermost first. Of malformed input, the
// frames before the flaw.
std::vector<CapturedFrame> DecodeStack(std::string_view encoded);

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_STACK_TABLE_H_
