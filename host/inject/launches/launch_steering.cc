#include "host/inject/launches/launch_steering.h"

namespace warpsan {

uint64_t LaunchSteering::Launching(const Launch& launch, RingSignals* signals) {
  for (int side = 0; side < 2; ++side) {
    if ((launch.sides >> side & 1) != 0 && launch.number >= steering_.hold.sides[side].launch &&
        !has_side_[side].exchange(true)) {
      Meeting::Of(signals).sides[side].launch = LaunchTag(launch.tag) + 1;
    }
  }
  if (!steering_.schedule.exists()) return 0;
  // The nodes of a graph may share one value.
  const bool is_node = launch.queue.kind == SyncObject::Kind::kNode;
  const uint64_t rank = is_node ? 0 : RankOfStream(launch.queue);
  const std::scoped_lock lock(mutex_);
  return steering_.schedule.Picks(launches_[launch.kernel]++) ? kDelayed | rank << kStreamRankShift
                                                              : 0;
}

// How many streams there will be is not known, so they take turns in groups.
uint32_t LaunchSteering::RankOfStream(SyncObject stream) {
  constexpr uint32_t kStreamsInGroup = 4;
  const std::scoped_lock lock(mutex_);
  const uint32_t number = streams_.try_emplace(stream.id, streams_.size()).first->second;
  return steering_.schedule.RankOf(number % kStreamsInGroup, kStreamsInGroup,
                                   number / kStreamsInGroup);
}

}  // namespace warpsan
