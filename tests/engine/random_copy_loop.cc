#include "tests/engine/random_copy_loop.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "tests/engine/pipeline_writer.h"

namespace warpsan {
namespace {

using enum Operation;

constexpr uint32_t kStageBytes = 2048;
constexpr uint64_t kGlobalBase = uint64_t{1} << 32;

class Generator {
 public:
  Generator(uint32_t seed, bool sound) : dice_(seed), sound_(sound) {}

  Program Generate() && {
    const uint32_t stages = dice_.Pick({2U, 3U, 4U, 9U});
    const uint32_t turns = 1 + dice_.Below(14);
    queues_.resize(dice_.Pick({1U, 2U, 4U}));
    size_ = dice_.Pick({4U, 8U, 16U});
    slip_permille_ = sound_ ? 0 : dice_.Pick({5U, 20U, 60U});
    program_.instructions = {{kWait}};
    program_.launches = {
        {.threads = threads(),
         .protocols = {.track_signals = true,
                       .streams = static_cast<uint16_t>(StreamBit(Stream::kAccesses) |
                                                        StreamBit(Stream::kCopies))}}};
    for (uint32_t tile = 0; tile + 1 < stages; ++tile) Copy(tile, tile);
    for (uint32_t turn = 0; turn < turns; ++turn) {
      Event(kWait, stages - 2);
      Barrier();
      const uint32_t tile = turn + stages - 1;
      Copy(tile, tile % stages);
      Access(kLoad, true, turn % stages * kStageBytes, dice_.Below(threads()));
      if (dice_.Percent(30)) Event(kWarpSync, kAllLanes);
      if (Slips())
        Access(kStore, false, kGlobalBase + uint64_t{dice_.Below(tile + 1)} * kStageBytes, 0);
    }
    Event(kWait, 0);
    Barrier();
    Access(kStore, true, dice_.Below(stages) * kStageBytes, 0);
    for (uint32_t warp = 0; warp < queues_.size(); ++warp) {
      queues_[warp].push_back({kExit, 0, 0, warp, kAllLanes});
    }
    Interleave();
    return std::move(program_);
  }

 private:
  uint32_t threads() const { return queues_.size() * kLanes; }
  bool Slips() { return dice_.Below(1000) < slip_permille_; }

  void Event(Operation operation, uint32_t argument) {
    for (uint32_t warp = 0; warp < queues_.size(); ++warp) {
      if (Slips()) continue;
      WarpEvent event = {operation, 0, 0, warp, kAllLanes};
      event.argument = argument;
      if (operation != kWarpSync && Slips()) event.lanes = LanesBelow(16);
      if (operation == kWait && Slips()) ++event.argument;
      queues_[warp].push_back(event);
    }
  }

  // Each has a site of its own. Thread t has element t + `shift`.
  void Access(Operation operation, bool shared, uint64_t start, uint32_t shift) {
    program_.instructions.push_back({operation, shared, size_, AllBytes(size_)});
    for (uint32_t warp = 0; warp < queues_.size(); ++warp) {
      WarpEvent event = {operation, 0, 0, warp, kAllLanes};
      event.pc = program_.instructions.size() - 1;
      event.shared = shared;
      event.size = size_;
      ForLanes(kAllLanes, [&](int lane) {
        event.addresses[lane] =
            start + uint64_t{(warp * kLanes + lane + shift) % threads()} * size_;
        event.values[lane] = HasValues(operation) ? event.pc : 0;
      });
      queues_[warp].push_back(event);
    }
  }

  void Copy(uint32_t tile, uint32_t stage) {
    if (Slips()) ++stage;
    Access(kCopyLoad, false, kGlobalBase + uint64_t{tile} * kStageBytes, 0);
    Access(kCopyStore, true, uint64_t{stage} * kStageBytes, 0);
    Event(kCommit, 0);
  }

  void Barrier() {
    if (Slips()) return;
    Interleave();
    for (uint32_t warp = 0; warp < queues_.size(); ++warp) {
      queues_[warp].push_back({kBarrier, 0, 0, warp, kAllLanes});
    }
  }

  void Interleave() {
    while (!std::ranges::all_of(queues_, &std::deque<WarpEvent>::empty)) {
      std::deque<WarpEvent>& queue = queues_[dice_.Below(queues_.size())];
      if (queue.empty()) continue;
      program_.records.push_back(queue.front());
      queue.pop_front();
    }
  }

  Dice dice_;
  bool sound_;
  uint32_t slip_permille_ = 0;
  uint32_t size_ = 0;
  std::vector<std::deque<WarpEvent>> queues_;  // By warp: its records up to the next barrier.
  Program program_;
};

}  // namespace

Program RandomCopyLoop(uint32_t seed, bool sound) { return Generator(seed, sound).Generate(); }

}  // namespace warpsan
