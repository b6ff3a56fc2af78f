// Follows one access of a launch at a time, to tell the oracle what more would have ordered it.

#ifndef WARPSAN_TESTS_ENGINE_LAUNCH_EVENTS_H_
#define WARPSAN_TESTS_ENGINE_LAUNCH_EVENTS_H_

#include <cstdint>
#include <vector>

#include "tests/engine/program.h"

namespace warpsan {

// A set of the bits below, which are the changes to a program that the kinds of race advise. They
// go from that of the mildest kind to that of the gravest.
using Mends = uint32_t;

namespace mend {
inline constexpr Mends kAcquire = 1 << 0;   // Every observation acquires.
inline constexpr Mends kWarpSync = 1 << 1;  // The lanes of a warp run in lock step.
inline constexpr Mends kScope = 1 << 2;     // Releases and flags have device scope.
inline constexpr Mends kRelease = 1 << 3;   // Every signal releases to the device.
// The later access waits for all that the rest of its block observes in its epoch.
inline constexpr Mends kShareAcquire = 1 << 4;
// What the rest of its block signals in its epoch waits for the earlier access, and releases it.
inline constexpr Mends kDelaySignal = 1 << 5;
// No kind advises this: the later access moves to the end of its epoch. Not with kShareAcquire.
inline constexpr Mends kDelayAccess = 1 << 6;
}  // namespace mend

// All that the threads of one launch did, in one order.
class LaunchEvents {
 public:
  static LaunchEvents OfRun(const Program& program, uint32_t launch);

  // With all the order that the engine may assume where records are vague:
  //
  //  - A strong read, and the fences after it, happen as late as the lane's next record.
  //  - A barrier or a __syncwarp happens as late as its first record.
  //  - When a named barrier is passed, a lane has arrived if the code can go on to that from its
  //    last record. It has then executed each fence that may follow that record.
  //  - Any fence that follows some instruction may lie before a lane's first access.
  //  - A __syncwarp of some lanes counts for the whole warp.
  static LaunchEvents OfRecords(const Program& program, uint32_t launch);

  // By step of the program: the lanes whose access follows that of `thread` in `step`, along a path
  // with a signal or a named barrier in it. Threads are numbered through the launch.
  std::vector<LaneMask> Followers(uint32_t step, uint32_t thread, Mends mends) const;

 private:
  struct Event {
    enum Kind : uint8_t {
      kAccess,
      kSignal,
      kObserve,
      kFence,
      kArrive,
      kPassNamedBarrier,
      kSyncWarp,
      kSyncBlock,
    };

    Kind kind;
    uint32_t thread;  // For the last two kinds, the first of the warp or block.
    // The step of an access, signal or observation; packed Effects; a named barrier; or a mask.
    uint32_t argument = 0;
  };

  class RecordReader;
  class Spread;

  LaunchEvents(const Program& program, uint32_t launch)
      : program_(program), launch_(program.launches[launch]) {}

  uint32_t ThreadOf(uint32_t block, uint32_t warp, int lane) const;
  void AddForLanes(Event::Kind kind, uint32_t first_thread, LaneMask lanes, uint32_t argument);
  void AddEffects(uint32_t thread, Effects effects);
  void AddAccess(uint32_t step);

  const Program& program_;
  ProgramLaunch launch_;
  std::vector<Event> events_;
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_LAUNCH_EVENTS_H_
