// The unrecorded steps and the waits of asynchronous copies.

#include <gtest/gtest.h>

#include <algorithm>

#include "shadow/simt/lanes.h"
#include "tests/cubin/fixture.h"

namespace warpsan {
namespace {

class PipelinesTest : public CubinTest {
 protected:
  void SetUp() override {
    if (GetParam().architecture < 90) GTEST_SKIP() << "this GPU has no bulk copies";
  }

  static Effects BetweenStores(const char* kernel) {
    const FunctionScan scan = ScanFunction(cubin(), Function(kernel));
    const std::vector<Access> stores = AccessesOf(kernel, AccessKind::kStore);
    const auto steps_of = [&](size_t store) {
      return scan.instructions.at(stores.at(store).offset / kInstructionBytes).steps;
    };
    Effects effects;
    ForLanes(steps_of(0).ahead & steps_of(stores.size() - 1).behind,
             [&](int bit) { effects.Add(scan.steps.at(bit).effects); });
    return effects;
  }

  static int Commits(const char* kernel) {
    Effects effects;
    for (const UnrecordedStep& step : ScanFunction(cubin(), Function(kernel)).steps) {
      effects.Add(step.effects);
    }
    return effects.commits;
  }

  static Instruction First(const char* kernel, Opcode opcode) {
    const std::vector<MachineInstruction> code =
        Decode(Function(kernel).code, cubin().architecture());
    const auto found = std::ranges::find(code, opcode, &MachineInstruction::opcode);
    return ScanFunction(cubin(), Function(kernel)).instructions.at(found - code.begin());
  }
};

TEST_P(PipelinesTest, ProxyFencesAreThoseOfTheSource) {
  for (const char* kernel : {"fence_all", "fence_shared", "fence_global", "fence_and_init"}) {
    EXPECT_TRUE(BetweenStores(kernel).proxy_fence) << kernel;
  }
  EXPECT_FALSE(BetweenStores("init").proxy_fence);
}

TEST_P(PipelinesTest, CommitsAreCounted) {
  EXPECT_EQ(Commits("one_commit"), 1);
  EXPECT_EQ(Commits("two_commits"), 2);
  EXPECT_EQ(Commits("commits_in_loop"), Effects::kManyCommits);
  EXPECT_EQ(Commits("stores_in_loop"), 1);
  EXPECT_EQ(Commits("waits_in_loop"), 1);
}

TEST_P(PipelinesTest, OnlyWhatIsSureToRecordEndsAWalk) {
  for (const char* kernel : {"then_copy", "then_commit", "then_bulk_store", "then_arrive",
                             "then_arrive_expect", "then_cluster_arrive", "then_store_matrices"}) {
    EXPECT_FALSE(BetweenStores(kernel).proxy_fence) << kernel;
  }
  for (const char* kernel : {"then_store_matrix", "then_expect", "then_try_wait",
                             "then_guarded_copy", "then_guarded_bulk_store"}) {
    EXPECT_TRUE(BetweenStores(kernel).proxy_fence) << kernel;
  }
}

TEST_P(PipelinesTest, AWaitSaysWhatItAwaits) {
  EXPECT_EQ(First("waits_for_copies", Opcode::kDepbar).roles, Roles{.awaits_copies = true});
  EXPECT_EQ(First("waits_for_reads", Opcode::kDepbar).roles, Roles{.awaits_bulk_reads = true});
  EXPECT_EQ(First("waits_for_writes", Opcode::kDepbar).roles,
            (Roles{.awaits_bulk_reads = true, .awaits_bulk_writes = true}));
  EXPECT_TRUE(First("waits_for_either", Opcode::kDepbar).roles.awaits_copies);
}

TEST_P(PipelinesTest, APartialCopyIsSureOfOneByte) {
  EXPECT_EQ(First("partial_copy", Opcode::kLdgsts).used_bytes, 1);
  EXPECT_EQ(First("waits_for_copies", Opcode::kLdgsts).used_bytes, 0);
}

INSTANTIATE_TEST_SUITE_P(, PipelinesTest, testing::ValuesIn(BuildsOf({"pipelines"})), BuildName);

}  // namespace
}  // namespace warpsan
