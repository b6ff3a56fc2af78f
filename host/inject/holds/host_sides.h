// The sides of a Hold that no patch can play: a copy, a memset, or an access of the host.

#ifndef WARPSAN_HOST_INJECT_HOLDS_HOST_SIDES_H_
#define WARPSAN_HOST_INJECT_HOLDS_HOST_SIDES_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "device/steering/meeting.h"
#include "host/base/range_set.h"
#include "host/inject/link/collector_link.h"

namespace warpsan {

// For any thread.
class HostSides {
 public:
  HostSides(CollectorLink& link, const Hold& hold) : link_(link), hold_(hold) {}

  // A bit for each side that was made from this call stack, and may still try to meet the other.
  uint64_t SidesOf(uint64_t stack);

  // An access that may be one of some sides.
  struct Candidate {
    uint64_t sides = 0;
    Meeting::Place place{};
  };

  // It has no sides unless this is the access of one of `sides`, and may touch the racing bytes.
  Candidate Match(AddressRange range, bool writes, uint64_t sides,
                  const volatile Meeting& meeting) const;

  // Waits as one of its sides, and returns which if its turn has come. The caller must then Leave.
  std::optional<int> Await(const Candidate& candidate, volatile Meeting& meeting);

  // An access has been held in vain.
  void CountAttempt(uint64_t sides);

  // Holds this thread back before its own access, if that is a side.
  void Accessing(uint64_t stack, AddressRange range, bool writes, volatile Meeting& meeting);

  void SampleHostMemory(uint64_t address, volatile Meeting::Sample& sample) const;

  uint32_t bytes() const { return hold_.bytes; }

 private:
  static constexpr int kAttempts = 3;

  CollectorLink& link_;
  const Hold hold_;
  std::array<std::atomic<bool>, 2> is_claimed_{};
  std::array<std::atomic<int>, 2> attempts_{};
  std::mutex mutex_;
  std::unordered_map<uint64_t, uint64_t> sides_of_stack_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_HOLDS_HOST_SIDES_H_
