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
  Generator(uint32_t seed, bool sound, bool multiplies)
      : dice_(seed), sound_(sound), multiplies_(multiplies) {}

  Program Generate() && {
    const uint32_t stages = dice_.Pick({2U, 3U, 4U, 9U});
    const uint32_t turns = 1 + dice_.Below(14);
    queues_.resize(dice_.Pick({1U, 2U, 4U}));
    if (multiplies_) queues_.resize(queues_.size() == 1 ? 4 : 8);
    // A stage that a wgmma still reads cannot be filled.
    const uint32_t lag = multiplies_ ? dice_.Below(2) : 0;
    size_ = dice_.Pick({4U, 8U, 16U});
    slip_permille_ = sound_ ? 0 : dice_.Pick({5U, 20U, 60U});
    program_.instructions = {{kWait}};
    program_.launches = {{.threads = threads(),
                          .protocols = {.track_signals = true,
                                        .rows = static_cast<uint16_t>(RowBit(ClockRow::kAccesses) |
                                                                      RowBit(ClockRow::kCopies))}}};
    if (multiplies_) {
      program_.launches.front().protocols.rows |=
          RowBit(ClockRow::kMma) | RowBit(ClockRow::kOperandLoads) | RowBit(ClockRow::kFencedHere) |
          RowBit(ClockRow::kFenced);
    }
    for (uint32_t tile = 0; tile + 1 < stages; ++tile) Copy(tile, tile);
    for (uint32_t turn = 0; turn < turns; ++turn) {
      Event(kWait, stages - 2);
      Barrier();
      const uint32_t tile = turn + stages - 1;
      Copy(tile, tile % (stages + lag));
      if (multiplies_) {
        Multiply(turn % (stages + lag), lag);
      } else {
        Access(kLoad, true, turn % stages * stage_bytes(), dice_.Below(threads()));
      }
      if (dice_.Percent(30)) Event(kWarpSync, kAllLanes);
      if (Slips()) Access(kStore, false, kGlobalBase + dice_.Below(tile + 1) * stage_bytes(), 0);
    }
    Event(kWait, 0);
    if (multiplies_) Event(kMmaWait, 0);
    Barrier();
    Access(kStore, true, dice_.Below(stages) * stage_bytes(), 0);
    for (uint32_t warp = 0; warp < queues_.size(); ++warp) {
      queues_[warp].push_back({kExit, 0, 0, warp, kAllLanes});
    }
    Interleave();
    return std::move(program_);
  }

 private:
  uint32_t threads() const { return queues_.size() * kLanes; }
  uint64_t stage_bytes() const { return multiplies_ ? 2 * kStageBytes : kStageBytes; }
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
    Access(kCopyLoad, false, kGlobalBase + tile * stage_bytes(), 0);
    Access(kCopyStore, true, stage * stage_bytes(), 0);
    Event(kCommit, 0);
  }

  // Each warpgroup makes a group of two wgmma, and waits until only `lag` groups are left.
  void Multiply(uint32_t stage, uint32_t lag) {
    // A spare stage has an operand that threads write, with no proxy fence.
    constexpr uint64_t kSpareStage = 20;
    if (Slips()) Access(kStore, true, kSpareStage * stage_bytes(), 0);
    constexpr uint32_t kBytes = 256;
    const auto operand = [&] {
      const uint64_t start = (Slips() ? kSpareStage : stage) * stage_bytes();
      return static_cast<uint32_t>(start + dice_.Below(threads() * size_ / kBytes) * kBytes);
    };
    for (const bool commits : {false, !Slips()}) {
      program_.instructions.push_back({kMma});
      WarpEvent event = {.operation = kMma, .lanes = kAllLanes};
      event.pc = program_.instructions.size() - 1;
      const uint32_t a = operand();
      event.transfer = MmaOf(a, operand(), kBytes, commits);
      for (event.warp = 0; event.warp < queues_.size(); ++event.warp) {
        queues_[event.warp].push_back(event);
      }
    }
    // The warps of a warpgroup wait alike, or the wait of one would count for all.
    WarpEvent wait = {.operation = kMmaWait, .lanes = kAllLanes};
    for (; wait.warp < queues_.size(); ++wait.warp) {
      if (wait.warp % kWarpsPerWarpgroup == 0) wait.argument = lag + (Slips() ? 1 : 0);
      queues_[wait.warp].push_back(wait);
    }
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
  bool multiplies_;
  uint32_t slip_permille_ = 0;
  uint32_t size_ = 0;
  std::vector<std::deque<WarpEvent>> queues_;  // By warp: its records up to the next barrier.
  Program program_;
};

}  // namespace

Program RandomCopyLoop(uint32_t seed, bool sound) {
  return Generator(seed, sound, false).Generate();
}

Program RandomMmaLoop(uint32_t seed, bool sound) { return Generator(seed, sound, true).Generate(); }

}  // namespace warpsan
