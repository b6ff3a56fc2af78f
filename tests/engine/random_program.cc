#include "tests/engine/random_program.h"

#include <bit>
#include <deque>
#include <initializer_list>
#include <random>
#include <utility>

namespace warpsan {
namespace {

// Straddles a boundary of every level of the global shadow's tree.
constexpr uint64_t kGlobalMiddle = uint64_t{3} << 45;
constexpr uint64_t kSharedMiddle = 32 << 10;
constexpr uint32_t kMaxSharedData = 16 << 10;
// Below all data.
constexpr uint64_t kGlobalFlags = kGlobalMiddle - (uint64_t{1} << 32);
constexpr uint64_t kSharedFlags = kSharedMiddle - kMaxSharedData;
constexpr uint32_t kBarriersInUse = 6;  // After that of __syncthreads.

using enum ProgramShape::Signals;

class Generator {
 public:
  Generator(uint32_t seed, const ProgramShape& shape) : random_(seed), shape_(shape) {}

  Program Generate() && {
    global_bytes_ = 32 + Below(shape_.max_global_bytes);
    shared_bytes_ = 32 + Below(1024);
    sync_percent_ = Pick({5U, 30U, 70U});
    for (uint32_t i = 2 + Below(12); i > 0; --i) {
      program_.instructions.insert(program_.instructions.end(), shape_.copies, NewInstruction());
    }
    data_instructions_ = program_.instructions.size();
    if (shape_.signals != kNone) AddFlagInstructions();
    for (uint32_t i = 1 + Below(2); i > 0; --i) AddLaunch();
    while (!blocks_.empty()) {
      // Blocks start roughly in order, a few at a time.
      const uint32_t index = Below(std::min<size_t>(blocks_.size(), shape_.blocks_at_once));
      if (!Advance(blocks_[index])) blocks_.erase(blocks_.begin() + index);
    }
    return std::move(program_);
  }

 private:
  struct Warp {
    LaneMask running = 0;
    bool is_whole = true;              // No lane has exited.
    std::deque<WarpEvent> unrecorded;  // Synchronization that its lanes have yet to record.
  };

  struct Block {
    uint32_t launch;
    uint32_t index;
    uint32_t steps_left;
    std::vector<Warp> warps;
    uint32_t named_rounds = 0;
  };

  uint32_t Below(uint64_t limit) { return random_() % limit; }
  bool Percent(uint32_t chance) { return Below(100) < chance; }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  ProgramInstruction NewInstruction() {
    using enum Operation;
    ProgramInstruction instruction = {.operation = Pick({kLoad, kLoad, kStore, kStore, kAtomic}),
                                      .shared = Percent(shape_.dense ? 10 : 50),
                                      .size = Pick({1U, 2U, 4U, 4U, 4U, 8U, 16U})};
    instruction.used_bytes = AllBytes(instruction.size);
    if (instruction.operation == kLoad && Percent(25))
      instruction.used_bytes &= random_() | 1U << Below(instruction.size);
    InstructionTraits& traits = instruction.traits;
    if (instruction.operation == kAtomic || Percent(10)) {
      traits.strength = Pick({Strength::kDevice, Strength::kDevice, Strength::kBlock});
      traits.in_cas_loop = Percent(15);
    } else if (Percent(20) && (instruction.shared || shape_.any_values)) {
      traits.strength = Strength::kVolatile;
      traits.polled = instruction.operation == kLoad && Percent(20);
    }
    return instruction;
  }

  Effects SomeFence() {
    if (!shape_.device_fences) return {.block_release = Percent(70)};
    constexpr Effects kThreadfence = {.device_release = true, .acquire = true};
    return Pick<Effects>({kThreadfence,
                          kThreadfence,
                          kThreadfence,
                          {},
                          {.block_release = true},
                          {.device_release = true},
                          {.acquire = true}});
  }

  // The first kBarriersInUse of them arrive at one each.
  void AddFlagInstructions() {
    using enum Operation;
    shared_bytes_ = std::min(global_bytes_, kMaxSharedData);
    sync_percent_ = Pick({5U, 20U, 40U});
    flags_ = 1 + Below(3);
    for (uint32_t i = 0; i < kBarriersInUse + 6; ++i) {
      const Operation operation = Pick({kLoad, kStore, kAtomic, kAtomic});
      ProgramInstruction& flag = program_.instructions.emplace_back(operation, Percent(20));
      flag.traits.strength = Percent(85) ? Strength::kDevice : Strength::kBlock;
      flag.roles = {.signals = operation != kLoad, .observes = operation != kStore};
      if (flag.roles.signals) flag.before = SomeFence();
      if (flag.roles.observes) flag.after = SomeFence();
      // The engine takes a read that repeats for a poll, of which only the last turn counts.
      if (flag.roles.observes && shape_.signals == kVague) flag.after.Add(flag.before);
      if (i < kBarriersInUse) flag.after.arrivals = 2U << i;
    }
  }

  void AddLaunch() {
    ProgramLaunch launch = {
        1 + Below(shape_.max_blocks), 1 + Below(shape_.max_threads),
        Percent(85) ? UnmodelledSync::kNone
                    : Pick({UnmodelledSync::kWithinBlocks, UnmodelledSync::kAcrossBlocks})};
    if (shape_.signals != kNone) {
      launch.unmodelled = UnmodelledSync::kNone;
      launch.protocols = {.track_signals = true,
                          .order_warps = true,
                          .order_blocks = shape_.device_fences,
                          .named_barriers = true,
                          .arrival_barriers = (2U << kBarriersInUse) - 2};
    }
    for (uint32_t index = 0; index < launch.blocks; ++index) {
      Block block = {static_cast<uint32_t>(program_.launches.size()), index,
                     Below(shape_.max_steps_per_block + 1)};
      for (uint32_t first = 0; first < launch.threads; first += kLanes) {
        const auto lanes = static_cast<int>(launch.threads - first);
        block.warps.push_back({lanes >= kLanes ? kAllLanes : LanesBelow(lanes)});
      }
      blocks_.push_back(std::move(block));
    }
    program_.launches.push_back(launch);
  }

  LaneMask SomeLanes() {
    const auto lane = static_cast<int>(Below(kLanes));
    const auto bits = static_cast<LaneMask>(random_());
    return Pick({kAllLanes, kAllLanes, LaneBit(lane), LanesBelow(lane), bits, std::rotl(0xFU, lane),
                 std::rotl(0xFFFFU, lane)});
  }

  static WarpEvent Event(const Block& block, uint32_t warp, Operation operation, LaneMask lanes) {
    return {operation, block.launch, block.index, warp, lanes};
  }

  // Lanes record a synchronization some time after it, but before anything else of theirs.
  void CatchUp(Warp& warp, LaneMask lanes) {
    for (auto event = warp.unrecorded.begin(); event != warp.unrecorded.end();) {
      if ((event->lanes & lanes) == 0) {
        ++event;
        continue;
      }
      program_.records.push_back(*event);
      event = warp.unrecorded.erase(event);
    }
  }

  // `lanes` have nothing else to record. They may do so in two groups.
  void RecordLater(Warp& warp, WarpEvent event) {
    const LaneMask first = Percent(70) ? event.lanes : event.lanes & SomeLanes();
    for (const LaneMask group : {first, event.lanes & ~first}) {
      event.lanes = group;
      if (group != 0) warp.unrecorded.push_back(event);
    }
  }

  // Takes one step of a block. False once it has ended.
  bool Advance(Block& block) {
    if (block.steps_left == 0) {
      for (uint32_t warp = 0; warp < block.warps.size(); ++warp) Exit(block, warp, kAllLanes);
      return false;
    }
    --block.steps_left;
    const uint32_t warp = Below(block.warps.size());
    if (Percent(shape_.early_exit_percent)) {
      Exit(block, warp, SomeLanes());
    } else if (shape_.signals != kNone && shape_.named_barriers && Percent(5)) {
      NamedBarrier(block);
    } else if (shape_.signals != kNone && Percent(60)) {
      const uint32_t first = data_instructions_ + kBarriersInUse;
      const LaneMask lanes = SomeLanes();
      Access(block, warp, lanes, first + Below(program_.instructions.size() - first));
      RecordProgress(block, warp, lanes);
    } else if (!Percent(sync_percent_)) {
      const LaneMask lanes = SomeLanes();
      Access(block, warp, lanes, Below(data_instructions_));
    } else if (Percent(30)) {
      Barrier(block);
    } else {
      WarpSync(block, warp);
    }
    return true;
  }

  void Exit(Block& block, uint32_t warp, LaneMask lanes) {
    lanes &= block.warps[warp].running;
    if (lanes == 0) return;
    CatchUp(block.warps[warp], lanes);
    block.warps[warp].running &= ~lanes;
    block.warps[warp].is_whole = false;
    program_.records.push_back(Event(block, warp, Operation::kExit, lanes));
  }

  void Barrier(Block& block) {
    for (Warp& warp : block.warps) CatchUp(warp, kAllLanes);
    for (uint32_t warp = 0; warp < block.warps.size(); ++warp) {
      RecordLater(block.warps[warp],
                  Event(block, warp, Operation::kBarrier, block.warps[warp].running));
    }
    program_.steps.push_back({Operation::kBarrier, block.launch, block.index, 0, kAllLanes});
  }

  // A __syncwarp that only gathers lanes orders nothing, but shows how far they have come.
  void RecordProgress(Block& block, uint32_t warp, LaneMask lanes) {
    lanes &= block.warps[warp].running;
    if (lanes == 0 || (shape_.signals == kVague && Percent(70))) return;
    WarpEvent event = Event(block, warp, Operation::kWarpSync, lanes);
    event.pc = kGatherPc;
    program_.records.push_back(event);
  }

  void NamedBarrier(Block& block) {
    if (shape_.signals == kPrompt && block.named_rounds == kBarriersInUse) return;
    const uint32_t barrier = 1 + block.named_rounds++ % kBarriersInUse;
    const uint32_t arrival = data_instructions_ + barrier - 1;
    LaneMask waiting = 0;
    LaneMask arriving = 0;
    for (uint32_t warp = 0; warp < block.warps.size(); ++warp) {
      // The oracle does not know which lanes have exited.
      if (!block.warps[warp].is_whole || Percent(20)) continue;
      (Percent(50) ? waiting : arriving) |= 1U << warp;
      CatchUp(block.warps[warp], kAllLanes);
    }
    ForLanes(arriving, [&](int warp) {
      Access(block, warp, kAllLanes, arrival);
      if (program_.instructions[arrival].roles.observes) RecordProgress(block, warp, kAllLanes);
    });
    program_.steps.push_back({Operation::kBarrier, block.launch, block.index, 0, waiting, barrier});
    ForLanes(waiting, [&](int warp) {
      WarpEvent event = Event(block, warp, Operation::kBarrier, block.warps[warp].running);
      event.argument = BarrierArgument(barrier, kLanes * CountLanes(waiting | arriving));
      program_.records.push_back(event);
    });
    ForLanes(arriving, [&](int warp) { RecordProgress(block, warp, kAllLanes); });
  }

  void WarpSync(Block& block, uint32_t index) {
    Warp& warp = block.warps[index];
    // A full mask also names the lanes that have exited; programs leave those out of any other.
    LaneMask mask = SomeLanes();
    // The search of signals takes one of part of a warp to order a little more than it does.
    if (shape_.signals == kPrompt) mask = kAllLanes;
    if (mask != kAllLanes) mask &= warp.running;
    if ((mask & warp.running) == 0) return;
    CatchUp(warp, mask);
    WarpEvent event = Event(block, index, Operation::kWarpSync, mask & warp.running);
    event.argument = mask;
    RecordLater(warp, event);
    program_.steps.push_back({Operation::kWarpSync, block.launch, block.index, index, mask});
  }

  std::array<uint64_t, kLanes> Addresses(const ProgramInstruction& instruction) {
    const uint32_t elements =
        (instruction.shared ? shared_bytes_ : global_bytes_) / instruction.size;
    const uint64_t base = (instruction.shared ? kSharedMiddle : kGlobalMiddle) -
                          uint64_t{elements / 2} * instruction.size;
    const bool dense = shape_.dense && Percent(90);
    const uint32_t first = dense ? Below(elements) / kLanes * kLanes + Pick({0U, 0U, 0U, 1U})
                           : Percent(50) ? 0
                                         : Below(elements);
    const uint32_t stride = dense ? 1 : Pick({0U, 1U, 1U, 1U, 2U, 3U, elements - 1, 33U});
    const uint32_t period = dense ? kLanes : Pick({32U, 32U, 16U, 4U});
    const bool scattered = !dense && Percent(20);
    const bool far = !instruction.shared && Percent(5);
    std::array<uint64_t, kLanes> addresses{};
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      const uint32_t element =
          scattered ? Below(elements) : (first + lane % period * stride) % elements;
      addresses[lane] = base + uint64_t{element} * instruction.size;
      if (far && Percent(30)) addresses[lane] += uint64_t{1} << 36;
    }
    return addresses;
  }

  std::array<uint64_t, kLanes> FlagAddresses(bool shared) {
    const uint64_t base = shared ? kSharedFlags : kGlobalFlags;
    const uint32_t first = Below(flags_);
    const uint32_t stride = Percent(80) ? 0 : 1;
    std::array<uint64_t, kLanes> addresses{};
    for (uint64_t lane = 0; lane < kLanes; ++lane) {
      addresses[lane] = base + 4 * ((first + lane * stride) % flags_);
    }
    return addresses;
  }

  void Access(Block& block, uint32_t warp, LaneMask lanes, uint32_t index) {
    lanes &= block.warps[warp].running;
    if (lanes == 0) return;
    CatchUp(block.warps[warp], lanes);
    const ProgramInstruction& instruction = program_.instructions[index];
    const bool is_store = instruction.operation == Operation::kStore;
    const std::array<uint64_t, kLanes> addresses =
        index < data_instructions_ ? Addresses(instruction) : FlagAddresses(instruction.shared);

    WarpEvent event = Event(block, warp, instruction.operation, lanes);
    event.pc = index;
    event.shared = instruction.shared;
    event.size = instruction.size;
    const uint32_t uniform = Below(3);
    const bool mixed = Percent(30);
    ForLanes(lanes, [&](int lane) {
      event.addresses[lane] = addresses[lane];
      if (!is_store) return;
      const uint64_t fixed = index % 3 == 0 ? addresses[lane] / instruction.size % 2 : index % 2;
      event.values[lane] = !shape_.any_values ? fixed : mixed ? Below(3) : uniform;
    });
    program_.records.push_back(event);
    program_.steps.push_back({instruction.operation, block.launch, block.index, warp, lanes, index,
                              event.addresses, event.values});
  }

  std::mt19937 random_;
  ProgramShape shape_;
  uint32_t global_bytes_ = 0;
  uint32_t shared_bytes_ = 0;
  uint32_t sync_percent_ = 0;
  uint32_t data_instructions_ = 0;  // The others use flags.
  uint32_t flags_ = 0;
  Program program_;
  std::deque<Block> blocks_;
};

}  // namespace

Program RandomProgram(uint32_t seed, const ProgramShape& shape) {
  return Generator(seed, shape).Generate();
}

}  // namespace warpsan
