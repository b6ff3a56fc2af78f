// How the two accesses of a race are brought into a chosen order.
//
// Whichever side comes first waits for the other. Once both stand before their access, nothing can
// order them, and they go one after the other. A side that waits in vain goes on, and tries again
// at its next such access.

#ifndef WARPSAN_DEVICE_STEERING_MEETING_H_
#define WARPSAN_DEVICE_STEERING_MEETING_H_

#include <cstdint>

#include "shadow/simt/portable.h"
#include "shadow/trace/ring.h"

namespace warpsan {

// The race, as far as its sides need to know it.
struct Hold {
  static constexpr uint32_t kAny = ~uint32_t{0};
  static constexpr uint64_t kUnknownAddress = 0;

  struct Side {
    uint64_t launch = 0;  // Its number, or else the first of its kernel after that.
    uint32_t block = kAny;
    uint32_t warp = kAny;
    bool writes = false;
  };

  WARPSAN_HD bool exists() const { return bytes != 0; }

  // How far the racing bytes lie after `start`, which may be beyond the access that starts there.
  WARPSAN_HD uint64_t DistanceFrom(uint64_t start) const {
    return (address - start) & address_mask;
  }

  uint64_t address = 0;
  uint64_t address_mask = 0;  // The bits of it that are the same in every run.
  uint32_t bytes = 0;         // Of the values that are noted: 1, 2, 4 or 8. They are aligned.
  bool is_shared = false;
  bool is_within_launch = false;
  // The other side may yet come though no warp makes a record: it may sleep, or be unissued.
  bool outwaits_quiet = false;
  uint32_t owner = 0;  // The block whose shared memory it is.
  int first = 0;       // The side that is to go first.
  Side sides[2];
};

// It follows the RingSignals in their page, so the GPU, the application and the collector see it.
// Only its own side writes each half.
struct Meeting {
  enum State : uint32_t { kAway, kWaiting, kGone };

  struct Sample {
    uint64_t value;
    uint32_t is_taken;
  };

  // Where a side may meet the other: at one address, or for a copy at any from there to its end.
  struct Place {
    WARPSAN_HD static Place At(uint64_t address) { return {address, address + 1}; }
    WARPSAN_HD bool is_known() const { return address != Hold::kUnknownAddress; }
    WARPSAN_HD bool Fits(Place other) const {
      return !is_known() || !other.is_known() || (address < other.end && other.address < end);
    }

    uint64_t address;
    uint64_t end;
  };

  struct Side {
    uint32_t launch;  // One more than its tag. 0 for none so far.
    uint32_t arrivals;
    uint32_t state;
    Place place;
    Sample before;  // What the racing bytes held before its access,
    Sample after;   // and after it.
  };

  WARPSAN_HD static volatile Meeting& Of(RingSignals* signals) {
    return *reinterpret_cast<volatile Meeting*>(signals + 1);
  }

  // Returns whether the other side has come, and it is now this one's turn. The caller then makes
  // its access and calls Leave. `party` has Fence(), Settle(), which gives an access time to take
  // effect, and WaitUntil(condition), which is bounded.
  template <typename Party>
  WARPSAN_HD bool Await(int side, bool goes_first, Place place, Party party) volatile {
    volatile Side& own = sides[side];
    const volatile Side& other = sides[1 - side];
    own.place.address = place.address;
    own.place.end = place.end;
    own.arrivals = own.arrivals + 1;
    party.Fence();
    own.state = kWaiting;
    const auto has_turn = [&] {
      const uint32_t state = other.state;
      party.Fence();
      return (state == kGone || (goes_first && state == kWaiting)) && place.Fits(PlaceOf(1 - side));
    };
    if (!party.WaitUntil(has_turn)) {
      own.state = kAway;
      return false;
    }
    if (!goes_first) party.Settle();
    return true;
  }

  WARPSAN_HD void Leave(int side) volatile { sides[side].state = kGone; }

  // Not known while that side is away.
  WARPSAN_HD Place PlaceOf(int side) const volatile {
    const volatile Side& one = sides[side];
    return one.state != kAway ? Place{one.place.address, one.place.end} : Place{};
  }

  WARPSAN_HD static void Note(volatile Sample& sample, uint64_t value) {
    sample.value = value;
    sample.is_taken = 1;
  }

  Side sides[2];
};

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_STEERING_MEETING_H_
