// Programs that are long or wide, and too regular for the oracle to be needed.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/engine/engine_run.h"

namespace warpsan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

// The kernel's even instructions load, and its odd ones store.
constexpr uint32_t kInstructions = 400;
constexpr uint32_t kLoad = 0;
constexpr uint32_t kStore = 1;
constexpr uint64_t kBase = uint64_t{1} << 40;

// Enough for a few blocks, but not for a witness of each access.
constexpr size_t kSmallMemory = 256 << 10;

// One launch.
class LongProgram {
 public:
  LongProgram(ProgramLaunch launch, bool shared, Strength strength = Strength::kWeak)
      : shared_(shared) {
    program_.launches = {launch};
    program_.instructions.resize(kInstructions);
    for (ProgramInstruction& instruction : program_.instructions)
      instruction.traits.strength = strength;
  }

  // Lane i accesses word `first + i * stride`.
  void Access(uint32_t instruction, uint32_t block, uint32_t warp, uint32_t first, uint32_t stride,
              uint32_t value = 0, LaneMask lanes = kAllLanes) {
    const bool loads = instruction % 2 == kLoad;
    WarpEvent& event = Add(loads ? Operation::kLoad : Operation::kStore, block, warp);
    event.lanes = lanes;
    event.pc = instruction;
    event.shared = shared_;
    event.size = 4;
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      event.addresses[lane] = (shared_ ? 0 : kBase) + 4 * (first + lane * stride);
      event.values[lane] = loads ? 0 : value + lane;
    }
  }

  void ForAllWarps(Operation operation, uint32_t block) {
    for (uint32_t warp = 0; warp < program_.launches[0].threads / kLanes; ++warp) {
      Add(operation, block, warp);
    }
  }

  Verdicts Run() const {
    const EngineRun run = RunEngine(program_, CpuWorkspace(kSmallMemory));
    EXPECT_TRUE(run.complete(program_));
    return run.verdicts();
  }

 private:
  WarpEvent& Add(Operation operation, uint32_t block, uint32_t warp) {
    return program_.records.emplace_back(
        WarpEvent{.operation = operation, .block = block, .warp = warp, .lanes = kAllLanes});
  }

  bool shared_;
  Program program_;
};

auto OnlyRace(HazardKind kind) { return ElementsAre(Pair(std::tuple(0U, kLoad, kStore), kind)); }

TEST(LongProgram, ALoopOverTheSameWordsTakesNoMoreMemory) {
  for (const bool shared : {false, true}) {
    for (const Strength strength : {Strength::kWeak, Strength::kVolatile}) {
      for (const uint32_t stride : {1, 9}) {
        LongProgram program({.threads = kLanes}, shared, strength);
        for (uint32_t round = 0; round < 10'000; ++round) {
          program.Access(kLoad, 0, 0, 0, stride);
          program.Access(kStore, 0, 0, 0, stride, round);
        }
        program.ForAllWarps(Operation::kExit, 0);
        EXPECT_THAT(program.Run(), IsEmpty());
      }
    }
  }
}

TEST(LongProgram, NorDoesAnUnrolledLoopAndItsRacesAreStillFound) {
  for (const bool barriers : {false, true}) {
    LongProgram program({.blocks = 2, .threads = kLanes}, false);
    for (uint32_t step = 0; step < 3 * kInstructions; ++step) {
      program.Access(step % kInstructions, 0, 0, 0, 9, step);
      if (barriers) program.ForAllWarps(Operation::kBarrier, 0);
    }
    program.ForAllWarps(Operation::kExit, 0);
    program.Access(kLoad, 1, 0, 0, 9);
    program.ForAllWarps(Operation::kExit, 1);
    EXPECT_THAT(program.Run(),
                testing::Contains(Pair(testing::_, HazardKind::kUnsynchronizedBlocks)));
  }
}

// A 16-bit epoch would take the first write to be as recent as the read of round 65,536.
TEST(LongProgram, EpochsDoNotWrap) {
  constexpr uint32_t kRounds = 70'000;
  for (const bool shared : {false, true}) {
    LongProgram program({.threads = 2 * kLanes}, shared);
    program.Access(kStore, 0, 0, 0, 1);
    for (uint32_t round = 1; round <= kRounds; ++round) {
      program.ForAllWarps(Operation::kBarrier, 0);
      program.Access(kLoad, 0, 1, 0, 1);
    }
    LongProgram racy = program;
    program.ForAllWarps(Operation::kExit, 0);
    EXPECT_THAT(program.Run(), IsEmpty());
    racy.Access(kStore, 0, 0, 0, 1);
    racy.ForAllWarps(Operation::kExit, 0);
    EXPECT_THAT(racy.Run(), OnlyRace(HazardKind::kMissingBarrier));
  }
}

// The last block reads the word too, and its write is ordered after that read alone.
TEST(LongProgram, OneWriterIsCaughtByAMillionReaders) {
  constexpr uint32_t kBlocks = 1 << 15;
  LongProgram program({.blocks = kBlocks, .threads = kLanes}, false);
  for (uint32_t block = 0; block < kBlocks; ++block) {
    program.Access(kLoad, block, 0, 0, 0);
    program.ForAllWarps(Operation::kBarrier, block);
    if (block == kBlocks - 1) program.Access(kStore, block, 0, 0, 0, 1, LaneBit(0));
    program.ForAllWarps(Operation::kExit, block);
  }
  EXPECT_THAT(program.Run(), OnlyRace(HazardKind::kUnsynchronizedBlocks));
}

}  // namespace
}  // namespace warpsan
