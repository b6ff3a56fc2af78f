// The unrecorded steps between a kernel's accesses, and the roles of those accesses.

#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "shadow/simt/lanes.h"
#include "tests/cubin/fixture.h"

namespace warpsan {
namespace {

constexpr Effects kThreadfence = {.device_release = true, .acquire = true};

class SignalsTest : public CubinTest {
 protected:
  // What a thread executes between two of the kernel's stores, which are numbered in code order.
  static Effects Between(const char* kernel, int from, int to, uint32_t thread = 0,
                         uint32_t block = 0) {
    const FunctionScan scan = ScanFunction(cubin(), Function(kernel));
    const std::vector<Access> stores = AccessesOf(kernel, AccessKind::kStore);
    const auto steps_of = [&](int store) {
      return scan.instructions.at(stores.at(store).offset / kInstructionBytes).steps;
    };
    Effects effects;
    ForLanes(steps_of(from).ahead & steps_of(to).behind, [&](int bit) {
      const UnrecordedStep& step = scan.steps.at(bit);
      if (step.threads.Contains(thread) && step.blocks.Contains(block)) effects.Add(step.effects);
    });
    return effects;
  }

  // Of the last, as the path for part of a warp comes first.
  static Roles RolesOfAtomic(const char* kernel) {
    const std::vector<Access> atomics = AccessesOf(kernel, AccessKind::kAtomic);
    const uint32_t offset = atomics.at(atomics.size() - 1).offset;
    return ScanFunction(cubin(), Function(kernel)).instructions[offset / kInstructionBytes].roles;
  }
};

TEST_P(SignalsTest, AStepLiesOnlyBetweenItsNeighbours) {
  EXPECT_EQ(Between("straight", 0, 1), kThreadfence);
  EXPECT_EQ(Between("straight", 1, 2), Effects{.block_release = true});
  EXPECT_EQ(Between("straight", 2, 3), Effects{.arrivals = 1 << 3});
  EXPECT_EQ(Between("straight", 0, 2), Effects{});
}

TEST_P(SignalsTest, AConditionOnTheIndexRulesOthersOut) {
  EXPECT_EQ(Between("first_thread_fences", 0, 1, 0), kThreadfence);
  EXPECT_EQ(Between("first_thread_fences", 0, 1, 1), Effects{});
  EXPECT_EQ(Between("one_block_skips_fence", 0, 1, 0, 2), kThreadfence);
  EXPECT_EQ(Between("one_block_skips_fence", 0, 1, 0, 3), Effects{});
  EXPECT_EQ(Between("one_block_skips_fence", 0, 1, 0, 4), kThreadfence);
}

TEST_P(SignalsTest, LanesThatSkipAnAccessSkipItsFence) {
  EXPECT_EQ(Between("fence_with_store", 0, 1), kThreadfence);
  EXPECT_EQ(Between("fence_with_store", 0, 2), Effects{});
}

// Lanes that skip the fence record at the sleep too, so that record does not tell that it ran.
TEST_P(SignalsTest, AFenceThatMayBeSkippedBeforeADelayHasABeacon) {
  const CubinFunction& kernel = Function("sleeps_after_fence");
  const std::vector<MachineInstruction> code = Decode(kernel.code, cubin().architecture());
  std::set<Opcode> recorded;
  for (const int index : ScanFunction(cubin(), kernel, /*has_beacons=*/true).checkpoints)
    recorded.insert(code[index].opcode());
  EXPECT_TRUE(recorded.contains(Opcode::kNanosleep));
  EXPECT_TRUE(recorded.contains(Opcode::kMembar));
}

TEST_P(SignalsTest, AnAtomicHasItsRoles) {
  EXPECT_EQ(RolesOfAtomic("discards_result"), Roles{.signals = true});
  EXPECT_EQ(RolesOfAtomic("keeps_result"),
            (Roles{.signals = true, .observes = true, .purpose = Purpose::kWait}));
  EXPECT_EQ(RolesOfAtomic("aggregated"), (Roles{.signals = true, .for_warp = true}));
  EXPECT_TRUE(RolesOfAtomic("aggregated_sum").for_warp);
  EXPECT_TRUE(RolesOfAtomic("aggregated_scan").for_all_lanes);
  EXPECT_TRUE(RolesOfAtomic("broadcasts_result").broadcast);
}

INSTANTIATE_TEST_SUITE_P(, SignalsTest, testing::ValuesIn(BuildsOf({"signals"})), BuildName);

}  // namespace
}  // namespace warpsan
