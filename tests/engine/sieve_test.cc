// The sieve must clear what is plainly safe, and nothing that races.

#include "shadow/sieve/sieve.h"

#include <gtest/gtest.h>

#include <bit>
#include <functional>
#include <vector>

#include "shadow/rule/classify.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/oracle.h"
#include "tests/engine/random_program.h"
#include "tests/engine/seeds.h"

namespace warpsan {
namespace {

using enum Operation;

const Drains kOneBatch = {.footprints = false};

std::vector<AccessType> AllTypes() {
  std::vector<AccessType> types;
  for (const Operation operation : {kLoad, kStore, kAtomic}) {
    for (uint32_t traits = 0; traits < 128; ++traits) {
      for (const uint32_t size_log : {1U, 2U}) {
        types.push_back(MakeAccessType(
            operation, size_log, std::bit_cast<InstructionTraits>(static_cast<uint8_t>(traits))));
      }
    }
  }
  return types;
}

bool MayRace(AccessType a, AccessType b, Relation farthest) {
  for (int relation = 0; relation <= static_cast<int>(farthest); ++relation) {
    for (const bool same_value : {false, a.is_store() && b.is_store()}) {
      for (const auto unmodelled : {UnmodelledSync::kNone, UnmodelledSync::kAcrossBlocks}) {
        if (Classify(a, b, static_cast<Relation>(relation), same_value, unmodelled) !=
            HazardKind::kNone) {
          return true;
        }
      }
    }
  }
  return false;
}

TEST(Sieve, TakesNoPairOfTypesForSafeThatTheRuleDoesNot) {
  const std::vector<AccessType> types = AllTypes();
  for (const AccessType a : types) {
    for (const AccessType b : types) {
      if ((UseOfShared(a) | UseOfShared(b)) != RecordSummary::kWrite) {
        ASSERT_FALSE(MayRace(a, b, Relation::kSameBlock));
      }
      const auto [milder, stricter] = std::minmax({SharingOfGlobal(a), SharingOfGlobal(b)});
      const bool is_volatile_store =
          (a.is_volatile() && a.is_store()) || (b.is_volatile() && b.is_store());
      if (milder < RecordSummary::kVolatileData && stricter != RecordSummary::kPrivate &&
          (milder == RecordSummary::kPoll || stricter == milder || !is_volatile_store)) {
        ASSERT_FALSE(MayRace(a, b, Relation::kOtherBlock));
        ASSERT_FALSE(MayRace(b, a, Relation::kOtherBlock));
      }
    }
  }
}

uint32_t CountAccesses(const Program& program) {
  return std::ranges::count_if(program.records,
                               [](const WarpEvent& event) { return IsAccess(event.operation); });
}

// Few accesses make for epochs and lines where a single pair decides.
TEST(Sieve, LosesNoRaceOfARandomProgram) {
  uint32_t accesses = 0;
  uint32_t sifted = 0;
  for (uint32_t seed = 1; seed <= ScaledForBuild(12000); ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, {.max_blocks = 1 + seed % 3,
                                                 .max_threads = 8U << seed % 5,
                                                 .max_steps_per_block = 3U << seed % 4,
                                                 .max_global_bytes = 64U << seed % 7});
    const Drains drains = {.seed = seed % 11 < 4 ? seed : 0,
                           .capacity = kMinRingCapacity << seed % 2 * 3,
                           .footprints = false};
    const EngineRun run = RunEngine(program, CpuWorkspace(), drains);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(run.verdicts(), Oracle(program).verdicts());
    accesses += CountAccesses(program);
    sifted += run.sifted;
  }
  EXPECT_GT(sifted, accesses / 5);
}

TEST(Sieve, LosesNoSignalOfARandomProgram) {
  uint32_t sifted = 0;
  for (uint32_t seed = 1; seed <= ScaledForBuild(500); ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, ProtocolShape(ProgramShape::Signals::kPrompt));
    const EngineRun run = RunEngine(program, CpuWorkspace(), kOneBatch);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(RacingData(program, run.verdicts()), RacingData(program, Oracle(program).verdicts()));
    sifted += run.sifted;
  }
  EXPECT_GT(sifted, ScaledForBuild(500));
}

// Launches of two blocks of two warps. Each call is an instruction that all their warps execute.
class Kernel {
 public:
  static constexpr uint32_t kThreads = 2 * kLanes;

  // Takes the block and the thread, and gives an index of an element.
  using Index = std::function<uint64_t(uint64_t, uint64_t)>;

  Kernel() { program_.launches = {{.blocks = 2, .threads = kThreads}}; }

  Kernel& Access(ProgramInstruction instruction, const Index& index) {
    instruction.used_bytes = AllBytes(instruction.size);
    program_.instructions.push_back(instruction);
    return Add(instruction.operation, [&](WarpEvent& event) {
      event.pc = program_.instructions.size() - 1;
      event.shared = instruction.shared;
      event.size = instruction.size;
      ForLanes(kAllLanes, [&](int lane) {
        const uint32_t thread = event.warp * kLanes + lane;
        event.addresses[lane] = instruction.size * index(event.block, thread);
        event.values[lane] = event.operation == kStore ? event.block * kThreads + thread : 0;
      });
    });
  }
  Kernel& SyncBlock() {
    return Add(kBarrier, [](WarpEvent& /*event*/) {});
  }
  Kernel& SyncWarp() {
    return Add(kWarpSync, [](WarpEvent& event) { event.argument = kAllLanes; });
  }
  Kernel& Exit() {
    return Add(kExit, [](WarpEvent& /*event*/) {});
  }
  Kernel& Launch() {
    program_.launches.push_back(program_.launches.back());
    return *this;
  }

  const Program& program() const { return program_; }

 private:
  Kernel& Add(Operation operation, const std::function<void(WarpEvent&)>& fill) {
    const auto launch = static_cast<uint32_t>(program_.launches.size() - 1);
    for (uint32_t warp = 0; warp < 4; ++warp) {
      WarpEvent event = {operation, launch, warp / 2, warp % 2, kAllLanes};
      fill(event);
      program_.records.push_back(event);
    }
    return *this;
  }

  Program program_;
};

void ExpectAllSifted(Kernel& kernel, const Drains& drains = kOneBatch) {
  const Program& program = kernel.Exit().program();
  const EngineRun run = RunEngine(program, CpuWorkspace(), drains);
  EXPECT_TRUE(run.complete(program));
  EXPECT_TRUE(run.hazards.empty());
  EXPECT_EQ(run.sifted, CountAccesses(program));
}

void ExpectRace(Kernel& kernel, const Drains& drains = kOneBatch) {
  const EngineRun run = RunEngine(kernel.Exit().program(), CpuWorkspace(), drains);
  EXPECT_TRUE(std::ranges::any_of(run.hazards, FailsRun, &Hazard::kind));
}

uint64_t InBlock(uint64_t /*block*/, uint64_t thread) { return thread; }
uint64_t Neighbour(uint64_t /*block*/, uint64_t thread) { return thread ^ 1; }
uint64_t InOtherWarp(uint64_t /*block*/, uint64_t thread) { return thread ^ kLanes; }
uint64_t InGrid(uint64_t block, uint64_t thread) { return block * Kernel::kThreads + thread; }
uint64_t First(uint64_t /*block*/, uint64_t /*thread*/) { return 0; }

TEST(Sieve, ClearsExchangesThroughSharedMemory) {
  for (const uint32_t size : {1U, 2U, 4U, 16U}) {
    const ProgramInstruction load = {kLoad, true, size};
    const ProgramInstruction store = {kStore, true, size};
    ExpectAllSifted(Kernel().Access(store, InBlock).SyncBlock().Access(load, InOtherWarp));
    ExpectAllSifted(Kernel().Access(store, InBlock).SyncWarp().Access(load, Neighbour));
    ExpectRace(Kernel().Access(store, InBlock).SyncWarp().Access(load, InOtherWarp));
    ExpectRace(Kernel().Access(store, InBlock).Access(load, Neighbour));
  }
}

TEST(Sieve, CoversAllOfSharedMemory) {
  const auto spread = [](uint64_t /*block*/, uint64_t thread) { return thread * 3001; };
  ExpectAllSifted(Kernel().Access({kStore, true, 1}, spread).Access({kLoad, true, 1}, spread));
  for (uint64_t victim = 0; victim < Kernel::kThreads; ++victim) {
    ExpectRace(
        Kernel().Access({kStore, true, 1}, spread).Access({kLoad, true, 16}, [&](auto, auto) {
          return victim * 3001 / 16;
        }));
  }
}

TEST(Sieve, KeepsEpochsApartWhenItsTableIsUsedAgain) {
  Kernel kernel;
  for (int epoch = 0; epoch < 300; ++epoch) {
    kernel.Access({kStore, true}, epoch % 2 == 0 ? InBlock : InOtherWarp).SyncBlock();
  }
  ExpectAllSifted(kernel);
}

TEST(Sieve, ClearsEachKindOfSafeLine) {
  const auto own_line = [](uint64_t offset) {
    return [=](uint64_t block, uint64_t thread) { return InGrid(block, thread) * 32 + offset; };
  };
  const auto interleaved = [](uint64_t block, uint64_t thread) { return thread * 2 + block; };
  const ProgramInstruction poll = {.traits = {.strength = Strength::kVolatile, .polled = true}};
  const ProgramInstruction flag = {.operation = kStore,
                                   .traits = {.strength = Strength::kVolatile}};
  ExpectAllSifted(Kernel().Access({kLoad}, First));
  ExpectAllSifted(Kernel().Access({kLoad}, InGrid).Access({kStore}, InGrid));
  ExpectAllSifted(Kernel()
                      .Access({kStore}, own_line(0))
                      .Access({kLoad}, own_line(0))
                      .Access({kStore}, own_line(5)));
  ExpectAllSifted(Kernel().Access({kStore}, interleaved));
  ExpectAllSifted(Kernel().Access({kAtomic}, First));
  ExpectAllSifted(Kernel().Access(flag, InGrid).Access(poll, First));

  ExpectRace(Kernel().Access({kStore}, InBlock));
  ExpectRace(Kernel().Access({kStore}, interleaved).Access({kLoad}, InGrid));
  ExpectRace(Kernel().Access({kAtomic}, First).Access({kLoad}, First));
}

TEST(Sieve, LeavesTheLinesThatItsTableHasNoRoomFor) {
  const auto own_line = [](uint64_t block, uint64_t thread) { return InGrid(block, thread) * 32; };
  for (uint64_t victim = 0; victim < 2 * uint64_t{Kernel::kThreads}; ++victim) {
    ExpectRace(Kernel()
                   .Access({kStore}, own_line)
                   .Access({kLoad}, [&](auto, auto) { return victim * 32; }),
               {.capacity = kMinRingCapacity, .footprints = false});
  }
}

TEST(Sieve, LeavesGlobalAccessesWhoseFootprintIsWanted) {
  Kernel kernel;
  kernel.Access({kStore}, InGrid).Access({kStore, true}, InBlock).Exit();
  EXPECT_EQ(RunEngine(kernel.program(), CpuWorkspace()).sifted,
            CountAccesses(kernel.program()) / 2);
}

TEST(Sieve, GetsLaunchesWholeThoughTheRingFillsInThem) {
  Kernel kernel;
  for (int launch = 0; launch < 20; ++launch) {
    if (launch != 0) kernel.Exit().Launch();
    for (int load = 0; load < 6; ++load) kernel.Access({kLoad}, InGrid);
  }
  ExpectAllSifted(kernel, {.capacity = kMinRingCapacity, .footprints = false});
}

}  // namespace
}  // namespace warpsan
