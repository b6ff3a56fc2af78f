#include "tests/engine/engine_run.h"

#include <algorithm>
#include <bit>
#include <map>
#include <random>
#include <span>
#include <stdexcept>
#include <tuple>

#include "host/engine/cpu_processor.h"

namespace warpsan {
namespace {

// Calls visit(pc, next) wherever some lane's record at `pc` is followed by `next`.
template <typename Visitor>
void ForEachSuccession(const Program& program, Visitor visit) {
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, PerLane<const WarpEvent*>> latest;
  const auto walk = [&](size_t first, size_t end) {
    for (const WarpEvent& event : std::span(program.records).subspan(first, end - first)) {
      PerLane<const WarpEvent*>& last = latest[{event.launch, event.block, event.warp}];
      ForLanes(event.lanes, [&](int lane) {
        if (last[lane] != nullptr) visit(last[lane]->pc, event);
        last[lane] = &event;
      });
    }
  };
  walk(0, program.loop.end);
  walk(program.loop.first, program.records.size());
}

// An instruction leads to the steps before those that follow it in the records. Before a named
// barrier that includes an arrival, unless the launch is pipelined: its instructions say so
// themselves.
std::vector<Instruction> AddCode(const Program& program, Engine& engine) {
  std::vector<UnrecordedStep> steps = {{{.arrivals = AllBytes(kNamedBarriers)}}};
  const Protocols& protocols = program.launches.front().protocols;
  StepMask all_before = protocols.pipelined() ? 0 : 1;
  StepMask all_after = 0;
  const auto bit_of = [&](Effects effects, StepMask& all) -> StepMask {
    if (!effects.any()) return 0;
    for (LaneMask rest = all; rest != 0; rest = WithoutFirstLane(rest)) {
      if (steps[FirstLane(rest)].effects == effects) return 1U << FirstLane(rest);
    }
    if (steps.size() == kStepsPerFunction) throw std::length_error("too many kinds of step");
    steps.push_back({effects});
    all |= 1U << (steps.size() - 1);
    return 1U << (steps.size() - 1);
  };
  std::vector<Instruction> code;
  for (const ProgramInstruction& from : program.instructions) {
    const StepMask after = bit_of(from.after, all_after);
    code.push_back({.used_bytes = from.used_bytes == AllBytes(from.size) ? 0U : from.used_bytes,
                    .traits = from.traits,
                    .roles = from.roles,
                    .steps = {0, bit_of(from.before, all_before), after, after}});
  }
  if (protocols.track_signals && !protocols.pipelined()) {
    code.resize(kGatherPc + 1);
    code.back().roles.gathers_lanes = true;
  }
  steps.resize(kStepsPerFunction);
  const uint32_t first = engine.workspace().AddSteps(steps).value();
  ForEachSuccession(program, [&](uint64_t pc, const WarpEvent& next) {
    // A damaged record may be at no instruction.
    if (!protocols.track_signals || pc >= code.size() || next.pc >= code.size()) return;
    const bool is_named = next.operation == Operation::kBarrier && next.argument != 0;
    code[pc].steps.ahead |=
        code[next.pc].steps.behind | (is_named && !protocols.pipelined() ? 1 : 0);
  });
  for (Instruction& instruction : code) {
    instruction.steps.first = first;
    instruction.steps.behind |= all_after;
  }
  return code;
}

void BeginLaunches(const Program& program, Engine& engine) {
  const std::vector<Instruction> code = AddCode(program, engine);
  const CodeRange range = {0, static_cast<uint32_t>(code.size()),
                           engine.workspace().AddInstructions(code).value()};
  const uint32_t first_range = engine.workspace().AddRanges({&range, 1}).value();
  uint32_t tag = 0;
  for (const ProgramLaunch& launch : program.launches) {
    engine.Begin({.tag = tag++,
                  .blocks = launch.blocks,
                  .threads_per_block = launch.threads,
                  .block_width = launch.threads,
                  .cluster = launch.cluster,
                  .body_instructions = range.instructions,
                  .first_range = first_range,
                  .range_count = 1,
                  .unmodelled = launch.unmodelled,
                  .protocols = launch.protocols});
  }
}

// Starts the ring just short of where its counters overflow, at the start of a lap like the first.
void AgeRing(HostRing& ring) {
  const uint32_t start = 0 - 2 * ring.view().capacity();
  ring.header().tail = {start, start};
  ring.header().cursor = std::bit_cast<AtomicWord>(ring.header().tail);
}

}  // namespace

Verdicts EngineRun::verdicts() const {
  Verdicts verdicts;
  for (const Hazard& hazard : hazards) {
    const auto [low, high] = std::minmax(hazard.first.site, hazard.second.site);
    HazardKind& worst = verdicts[{hazard.launch, low, high}];
    worst = std::max(worst, hazard.kind);
  }
  return verdicts;
}

bool EngineRun::complete(const Program& program) const {
  return strays == 0 && ended.size() == program.launches.size() &&
         std::ranges::all_of(ended, [](const EndedLaunch& launch) {
           return launch.how == EndedLaunch::How::kFinished && !launch.forgot_accesses &&
                  !launch.progress.ran_unknown_code && !launch.progress.clock_overflowed &&
                  !launch.progress.barriers_overflowed;
         });
}

std::unique_ptr<Workspace> CpuWorkspace(size_t memory_limit, const WorkspaceSizes& sizes,
                                        Optimizations optimizations) {
  return Workspace::Create(MakeCpuProcessor(memory_limit), sizes, {optimizations}).value();
}

EngineRun RunEngine(const Program& program, std::unique_ptr<Workspace> workspace,
                    const Drains& drains, const SearchLimits& limits) {
  Engine engine(std::move(workspace), limits);
  BeginLaunches(program, engine);
  engine.WantFootprints([&](uint32_t /*tag*/) { return drains.footprints; });
  HostRing ring(drains.capacity);
  AgeRing(ring);
  std::mt19937 random(drains.seed);
  EngineRun run;

  const auto drain = [&](bool with_hole, bool is_full = false) {
    Batch batch = ring.Pending();
    batch.is_interrupted = is_full;
    Record* hole = batch.ring.RecordAt(batch.tail.record + random() % std::max(batch.claimed, 1U));
    hole->lap ^= with_hole ? 1 : 0;
    batch.ring = drains.present(ring);
    const Analysis analysis = engine.Analyze(batch).value();
    hole->lap ^= with_hole ? 1 : 0;
    ring.Release(analysis.end);
    run.hazards.insert(run.hazards.end(), analysis.hazards.begin(), analysis.hazards.end());
    run.ended.insert(run.ended.end(), analysis.ended.begin(), analysis.ended.end());
    run.strays += analysis.strays;
    run.sifted += analysis.sifted;
    run.shadow_bytes = std::max(run.shadow_bytes, analysis.shadow_bytes);
  };
  const size_t mean_gap = 1 + random() % (program.records.size() + 1);
  const auto feed = [&](size_t first, size_t end) {
    for (size_t index = first; index < end; ++index) {
      while (!ring.Append(program.records[index])) drain(false, true);
      if (drains.seed != 0 && random() % mean_gap == 0) drain(random() % 2 == 0);
    }
  };
  const Program::Loop& loop = program.loop;
  feed(0, loop.first);
  for (uint32_t turn = 0; turn < loop.turns; ++turn) feed(loop.first, loop.end);
  feed(loop.end, program.records.size());
  drain(false);
  std::ranges::copy(engine.EndAll(), std::back_inserter(run.ended));
  return run;
}

WorkspaceSizes SizesForBatches(size_t pool_bytes) {
  WorkspaceSizes sizes = kTinyWorkspace;
  sizes.first_pool_bytes = pool_bytes;
  sizes.suspects = 1 << 14;
  return sizes;
}

EngineRun RunInBatches(const Program& program, const Drains& drains, size_t pool_mib) {
  return RunEngine(program, CpuWorkspace(size_t{1} << 30, SizesForBatches(pool_mib << 20)), drains);
}

}  // namespace warpsan
