#include "tests/engine/pipeline_program.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "shadow/trace/clock_rows.h"

namespace warpsan {
namespace {

constexpr uint64_t kGlobalBase = uint64_t{3} << 45;

struct ActInfo {
  const char* name;
  Operation operation;
  Roles roles{};
};

const ActInfo& InfoOf(Act act) {
  using enum Operation;
  static constexpr auto kInfos = std::to_array<ActInfo>({
      {"load", kLoad},
      {"store", kStore},
      {"atomic", kAtomic},
      {"cp.async", kCopyStore},
      {"st.async", kAsyncStore},
      {"red.async", kAsyncReduce},
      {"bulk copy", kBulkCopy},
      {"bulk reduce", kBulkReduce},
      {"wgmma", kMma},
      {"init", kMbarrierSet},
      {"arrive", kMbarrierArrive},
      {"arrive on copies", kMbarrierArriveOnCopies},
      {"wait", kMbarrierWait},
      {"signal", kStore, {.signals = true}},
      {"observe", kLoad, {.observes = true}},
      {"commit copies", kCommit},
      {"wait for copies", kWait, {.awaits_copies = true}},
      {"wait for bulk reads", kWait, {.awaits_bulk_reads = true}},
      {"wait for bulk", kWait, {.awaits_bulk_writes = true}},
      {"start wgmma wait", kMmaWait},
      {"end wgmma wait", kMmaWait},
      {"syncwarp", kWarpSync},
      {"reach barrier", kBarrier},
      {"pass barrier", kBarrier, {.syncs_block = true}},
      {"pass named barrier", kBarrier},
      {"cluster arrive", kClusterArrive},
      {"cluster wait", kClusterWait},
      {"nothing", kWarpSync, {.gathers_lanes = true}},
      {"exit", kExit},
  });
  static_assert(kInfos.size() == static_cast<size_t>(Act::kExit) + 1);
  return kInfos.at(static_cast<size_t>(act));
}

Protocols ProtocolsOf(const PipelineProgram& program) {
  using enum ClockRow;
  const bool bulk = program.Has(Act::kBulkCopy) || program.Has(Act::kBulkReduce);
  const bool mma = program.Has(Act::kMma);
  const bool flags = program.Has(Act::kObserve);
  Protocols protocols = {
      .track_signals = true,
      .order_warps = flags,
      .order_blocks = flags,
      .named_barriers = program.Has(Act::kPassNamedBarrier),
      .rows = static_cast<uint16_t>(RowBit(kAccesses)),
      .attached_copies = bulk || program.Has(Act::kAsyncStore) || program.Has(Act::kAsyncReduce)};
  for (const PipelineStep& step : program.steps) protocols.arrival_barriers |= step.after.arrivals;
  if (program.ranks() > 1 || program.Has(Act::kClusterArrive)) {
    protocols.rows |= RowBit(kReleased);
  }
  if (program.Has(Act::kCopy)) protocols.rows |= RowBit(kCopies);
  if (bulk) protocols.rows |= RowBit(kBulkReads) | RowBit(kBulkWrites);
  if (mma) protocols.rows |= RowBit(kMma) | RowBit(kOperandLoads);
  if (bulk || mma) protocols.rows |= RowBit(kFencedHere) | RowBit(kFenced);
  return protocols;
}

// Some patches give even the block's own memory by its rank.
uint64_t AddressOf(const PipelineProgram& program, const PipelineStep& step, Spot spot) {
  if (spot.block == kGlobalMemory) return kGlobalBase + spot.offset;
  const bool by_rank = spot.block != step.block || step.act == Act::kArrive ||
                       step.act == Act::kAsyncStore || step.act == Act::kAsyncReduce;
  return by_rank ? RecordedRemoteAddress(SharedAddress(program.RankOf(spot.block), spot.offset))
                 : spot.offset;
}

// The tensor is one of bytes, and starts a row and a granule before the box.
void DescribeTensorCopy(const PipelineProgram& program, const PipelineStep& step,
                        WarpEvent& event) {
  const bool loads = step.from.block == kGlobalMemory;
  event.operation = loads                        ? Operation::kTensorLoad
                    : step.act == Act::kBulkCopy ? Operation::kTensorStore
                                                 : Operation::kTensorReduce;
  const TensorBox& box = step.box;
  const uint64_t start = AddressOf(program, step, loads ? step.from : step.at) - box.pitch - 16;
  uint32_t* const words = event.map.words;
  words[0] = static_cast<uint32_t>(start);
  words[1] = start >> 32;
  words[2] = 1 << 4;
  words[3] = box.pitch / 16;
  words[8] = 16 + step.size - 1;
  words[9] = box.rows_inside;
  words[13] = (step.size - 1) << 24;
  words[14] = box.rows - 1;
  event.tensor = {.map_address = AddressOf(program, step, kTensorMap),
                  .shared_address =
                      static_cast<uint32_t>(AddressOf(program, step, loads ? step.at : step.from)),
                  .mbarrier = step.mbarrier,
                  .coordinates = {16, 1},
                  .multicast = step.multicast,
                  .rank = 2};
}

WarpEvent RecordOf(const PipelineProgram& program, const PipelineStep& step) {
  const uint32_t rank = program.RankOf(step.block);
  const uint32_t x = step.block / program.ranks() * program.cluster_x + rank % program.cluster_x;
  const uint32_t y = rank / program.cluster_x;
  WarpEvent event = {.operation = InfoOf(step.act).operation,
                     .block = y * program.clusters * program.cluster_x + x,
                     .warp = step.warp,
                     .lanes = step.lanes | step.company,
                     .pc = step.site};
  if (step.act == Act::kMma) {
    event.transfer = MmaOf(step.from.offset, step.at.offset, step.size, step.count != 0);
  } else if (step.box.rows != 0) {
    DescribeTensorCopy(program, step, event);
  } else if (HasTransfer(event.operation)) {
    const auto end = [&](Spot spot) {
      return Transfer::End{AddressOf(program, step, spot), step.size, spot.block != kGlobalMemory};
    };
    event.transfer = {{end(step.from), end(step.at)}, step.mbarrier, step.multicast};
  } else if (HasAddresses(event.operation)) {
    event.shared = step.at.block != kGlobalMemory;
    event.size = event.operation >= Operation::kMbarrierSet ? kMbarrierBytes : step.size;
    if (HasMbarrier(event.operation)) event.argument = step.mbarrier / kMbarrierBytes;
    ForLanes(step.lanes, [&](int lane) {
      event.addresses[lane] = AddressOf(program, step, program.SpotOf(step, lane));
      event.addresses[lane] |= MbarrierUse{0, step.amount, step.action}.Pack();
      if (HasValues(event.operation)) event.values[lane] = step.value;
    });
  } else if (step.act == Act::kPassNamedBarrier) {
    event.argument = BarrierArgument(step.count, kLanes);
  } else {
    event.argument = event.operation == Operation::kWarpSync ? step.lanes : step.count;
  }
  return event;
}

std::ostream& operator<<(std::ostream& out, Spot spot) {
  if (spot.block == kGlobalMemory) return out << "global+" << spot.offset;
  return out << "block" << spot.block << "+" << spot.offset;
}

}  // namespace

Transfer MmaOf(uint32_t a, uint32_t b, uint32_t size, bool commits) {
  const auto operand = [&](uint32_t offset) -> Transfer::End {
    if (size == 0) return {.shared = true};
    return {uint64_t{GroupStrideOf(size) / 16} << 32 | offset / 16, 64 * 32, true};
  };
  return {.ends = {operand(a), operand(b)},
          .form = static_cast<uint8_t>(kMmaDescribed | (commits ? kMmaCommits : 0))};
}

bool PipelineProgram::Has(Act act) const {
  return std::ranges::find(steps, act, &PipelineStep::act) != steps.end();
}

Spot PipelineProgram::SpotOf(const PipelineStep& step, int lane) const {
  if (step.to_each_rank) return {Peer(step.block, lane % ranks()), step.at.offset};
  if (step.act >= Act::kInit) return step.at;
  return {step.at.block, step.at.offset + (step.first + lane) * step.size % kTileBytes};
}

std::vector<uint32_t> PipelineProgram::DestinationsOf(const PipelineStep& step) const {
  if (step.multicast == 0) return {step.at.block};
  std::vector<uint32_t> destinations;
  ForLanes(step.multicast, [&](int rank) { destinations.push_back(Peer(step.block, rank)); });
  return destinations;
}

Program PipelineProgram::Assemble() const {
  Program program;
  program.launches = {{.blocks = blocks(),
                       .threads = warps * kLanes - absent_lanes,
                       .protocols = ProtocolsOf(*this),
                       .cluster = {.grid_x = clusters * cluster_x,
                                   .grid_y = cluster_y,
                                   .x = static_cast<uint8_t>(cluster_x),
                                   .y = static_cast<uint8_t>(cluster_y)}}};
  for (const PipelineStep& step : steps) {
    if (step.act == Act::kReachBarrier || step.act == Act::kEndMmaWait) continue;
    const ActInfo& info = InfoOf(step.act);
    const bool is_flag = info.roles.signals || info.roles.observes;
    program.instructions.resize(std::max<size_t>(program.instructions.size(), step.site + 1));
    program.instructions[step.site] = ProgramInstruction{
        .operation = info.operation,
        .traits = InstructionTraits{.strength = is_flag ? Strength::kDevice : Strength::kWeak,
                                    .polled = info.roles.observes && step.count == 0},
        .roles = info.roles,
        .after = step.after};
    if (step.act == Act::kCopy) {
      PipelineStep source = step;
      source.act = Act::kLoad;
      source.at = step.from;
      program.records.emplace_back(RecordOf(*this, source)).operation = Operation::kCopyLoad;
    }
    program.records.push_back(RecordOf(*this, step));
  }
  return program;
}

std::string PipelineProgram::Listing() const {
  std::ostringstream out;
  out << clusters << " clusters of " << ranks() << " blocks of " << warps << " warps\n";
  for (const PipelineStep& step : steps) {
    out << "block " << step.block << " warp " << step.warp << " lanes " << std::hex << step.lanes
        << std::dec << " site " << step.site << ": " << InfoOf(step.act).name;
    if (step.act <= Act::kObserve) out << " at " << step.at;
    if (step.act <= Act::kMma) {
      out << " from " << step.from << " size " << step.size << " first " << step.first
          << " mbarrier " << step.mbarrier << " multicast " << step.multicast;
    }
    if (step.action != MbarrierAction::kUntold)
      out << " action " << static_cast<int>(step.action) << " amount " << step.amount;
    if (step.phases[0] != 0) out << " phase " << step.phases[0];
    if (step.box.rows != 0) out << " rows " << step.box.rows_inside << "/" << step.box.rows;
    if (step.count != 0) out << " count " << step.count;
    if (step.after.device_release) out << "; threadfence";
    if (step.after.proxy_fence) out << "; proxy fence";
    if (step.after.commits != 0) out << "; bulk commit";
    if (step.after.arrivals != 0) out << "; bar.arrive " << FirstLane(step.after.arrivals);
    out << "\n";
  }
  return out.str();
}

}  // namespace warpsan
