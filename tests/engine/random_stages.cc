#include "tests/engine/random_stages.h"

#include <map>
#include <source_location>
#include <utility>

#include "tests/engine/mbarrier_machine.h"
#include "tests/engine/pipeline_writer.h"

namespace warpsan {
namespace {

using enum Act;

constexpr uint32_t kFull = 16 << 10;  // Offsets of the first stage's mbarriers.
constexpr uint32_t kEmpty = kFull + 64;
constexpr uint32_t kResult = 12 << 10;
constexpr uint32_t kInputs = 4 << 10;
constexpr uint32_t kOutputs = 64 << 10;
constexpr uint32_t kRowBytes = 32;
constexpr uint32_t kRows = 8;
constexpr uint32_t kBytes = kRows * kRowBytes;

class StageWriter {
 public:
  StageWriter(uint32_t seed, Mistake mistake) : dice_(seed), mistake_(mistake) {}

  PipelineProgram Write() && {
    program_.cluster_x = dice_.Pick({1U, 1U, 2U});
    program_.warps = consumers_ + 1;
    multicasts_ = program_.cluster_x > 1 && mistake_ != Mistake::kTooFewBytes && dice_.Percent(70);
    for (block_ = 0; block_ < program_.blocks(); ++block_) {
      for (warp_ = 0; warp_ < program_.warps; ++warp_) WriteWarp();
    }
    program_.steps = RunOnMbarriers(program_, steps_, dice_);
    return std::move(program_);
  }

 private:
  // A line of this file is a site.
  void Add(PipelineStep step, std::source_location here = std::source_location::current()) {
    step.block = block_;
    step.warp = warp_;
    const std::pair key(here.line(), step.after.Pack());
    step.site = step.act == kExit
                    ? kExitSite
                    : sites_.try_emplace(key, kExitSite + 1 + sites_.size()).first->second;
    step.value = steps_.size();
    steps_.push_back(step);
  }

  bool Makes(Mistake mistake, uint32_t turn) const {
    return mistake == mistake_ && turn == faulty_turn_ && block_ == 0;
  }

  Spot Tile(uint32_t turn, uint32_t which) const {
    return {block_, (turn % stages_ * 2 + which) * kTileBytes};
  }
  Spot Mbarrier(uint32_t first, uint32_t turn) const {
    return {block_, first + turn % stages_ * 8};
  }
  uint32_t ParityOf(uint32_t turn) const { return turn / stages_ % 2; }

  PipelineStep WaitFor(Spot mbarrier, uint32_t parity, LaneMask lanes = kAllLanes) const {
    return {.act = kWait,
            .lanes = lanes,
            .at = mbarrier,
            .action = MbarrierAction::kWait,
            .amount = parity};
  }

  PipelineStep CopyOf(Spot from, Spot to, uint32_t pitch) {
    PipelineStep copy = {.act = kBulkCopy, .lanes = 1, .at = to, .from = from, .size = kBytes};
    if (!has_maps_) return copy;
    copy.size = kRowBytes;
    copy.box = {kRows, dice_.Pick({kRows, kRows, 5U}), pitch};
    return copy;
  }

  void WriteWarp() {
    const uint32_t readers =
        consumers_ * (multicasts_ ? program_.ranks() : 1) * (all_arrive_ ? kLanes : 1);
    for (uint32_t stage = 0; stage < stages_ && warp_ == 0; ++stage) {
      for (const auto& [first, count] : {std::pair(kFull, 1U), {kEmpty, readers}})
        Add({.act = kInit,
             .lanes = 1,
             .at = Mbarrier(first, stage),
             .action = MbarrierAction::kInit,
             .amount = count});
    }
    Add({.after = kThreadfence});
    Add({kClusterArrive});
    Add({kClusterWait});
    for (uint32_t turn = 0; turn < turns_; ++turn)
      warp_ == consumers_ ? Produce(turn) : Consume(turn);
    if (warp_ == 0 && !Makes(Mistake::kNoWaitBeforeExit, faulty_turn_))
      Add({.act = kWaitForBulkReads, .lanes = 1});
    Add({kClusterArrive});
    Add({kClusterWait});
    Add({kExit});
  }

  void Produce(uint32_t turn) {
    if (!Makes(Mistake::kNoWaitForConsumers, turn))
      Add(WaitFor(Mbarrier(kEmpty, turn), ParityOf(turn) ^ 1, 1));
    const Spot full = Mbarrier(kFull, turn);
    Add({.act = kArrive,
         .lanes = 1,
         .at = full,
         .action = MbarrierAction::kArriveAndExpect,
         .amount = Makes(Mistake::kTooFewBytes, turn) ? kBytes : 2 * kBytes});
    // With multicasts, each block loads one of the two tiles for both.
    for (uint32_t which = 0; which < 2; ++which) {
      if (multicasts_ && which != block_) continue;
      PipelineStep load =
          CopyOf({kGlobalMemory, kInputs + turn * kBytes}, Tile(turn, which), 3 * kRowBytes);
      load.mbarrier = full.offset;
      load.multicast = multicasts_ ? 3 : 0;
      Add(load);
    }
    if (Makes(Mistake::kMapRewritten, turn)) Add({.act = kStore, .lanes = 1, .at = kTensorMap});
  }

  void Consume(uint32_t turn) {
    if (!Makes(Mistake::kNoWait, turn))
      Add(WaitFor(Mbarrier(kFull, turn),
                  ParityOf(turn) ^ (Makes(Mistake::kWrongParity, turn) ? 1 : 0)));
    const bool is_early = Makes(Mistake::kEarlyRelease, turn);
    if (is_early) Release(turn);
    if (consumers_ == 4) {
      Add({.act = kMma, .at = Tile(turn, 1), .from = Tile(turn, 0), .size = kBytes, .count = 1});
      Add({kStartMmaWait});
      Add({kEndMmaWait});
    } else {
      for (uint32_t which = 0; which < 2; ++which)
        Add({.act = kLoad, .at = Tile(turn, which), .size = 8});
    }
    if (!is_early) Release(turn);
    if (warp_ == 0) StoreResult(turn);
  }

  void Release(uint32_t turn) {
    if (!all_arrive_) Add({kSyncWarp});
    for (uint32_t block = 0; block < program_.blocks(); ++block) {
      if (!multicasts_ && block != block_) continue;
      Add({.act = kArrive,
           .lanes = all_arrive_ ? kAllLanes : 1,
           .at = {block, Mbarrier(kEmpty, turn).offset},
           .action = MbarrierAction::kArrive,
           .amount = 1});
    }
  }

  // With maps, the tiles of the blocks lie side by side, and so share their lines.
  void StoreResult(uint32_t turn) {
    if (!Makes(Mistake::kSourceReused, turn)) Add({.act = kWaitForBulkReads, .lanes = 1});
    Add({kSyncWarp});
    Add({.act = kStore,
         .at = {block_, kResult},
         .size = 8,
         .after = {.proxy_fence = !Makes(Mistake::kNoProxyFence, turn)}});
    Add({kSyncWarp});
    const uint32_t place = turn * 2 * kBytes + block_ * (has_maps_ ? kRowBytes : kBytes) +
                           (Makes(Mistake::kOverlappingResults, turn) ? 16 : 0);
    PipelineStep store =
        CopyOf({block_, kResult}, {kGlobalMemory, kOutputs + place}, 2 * kRowBytes);
    store.after.commits = 1;
    if (reduces_) store.act = kBulkReduce;
    Add(store);
  }

  Dice dice_;
  Mistake mistake_;
  uint32_t stages_ = 1 + dice_.Below(3);
  uint32_t turns_ = 1 + dice_.Below(8);
  uint32_t faulty_turn_ = dice_.Below(turns_);
  uint32_t consumers_ = dice_.Pick({1U, 2U, 4U, 4U});
  bool has_maps_ = dice_.Percent(75);
  bool all_arrive_ = dice_.Percent(30);
  bool reduces_ = dice_.Percent(20);
  bool multicasts_ = false;

  PipelineProgram program_;
  uint32_t block_ = 0;
  uint32_t warp_ = 0;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> sites_;
  std::vector<PipelineStep> steps_;
};

}  // namespace

PipelineProgram RandomStages(uint32_t seed, Mistake mistake) {
  return StageWriter(seed, mistake).Write();
}

}  // namespace warpsan
