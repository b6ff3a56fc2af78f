#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "host/cubin/elf/ptx_strengths.h"
#include "host/cubin/flow/thread_sets.h"
#include "host/cubin/infer/widened_loads.h"
#include "tests/cubin/fixture.h"

namespace warpsan {
namespace {

using enum Strength;
using enum AccessKind;
using testing::ElementsAre;

class TraitsTest : public CubinTest {
 protected:
  static std::set<Strength> StrengthsOf(std::string_view kernel, AccessKind kind) {
    std::set<Strength> strengths;
    for (const Access& access : AccessesOf(kernel, kind)) {
      const Strength strength = access.traits.strength;
      strengths.insert(strength);
    }
    return strengths;
  }

  // One letter for each of the kernel's loads, in code order: `s` if it seeds a compare-and-swap,
  // `p` if it is polled, else `-`.
  static std::string LoadsOf(std::string_view kernel) {
    std::string letters;
    for (const Access& load : AccessesOf(kernel, kLoad)) {
      if (load.traits.in_cas_loop) {
        EXPECT_TRUE(load.traits.strength == kDevice) << kernel;
        letters += 's';
      } else {
        letters += load.traits.polled ? 'p' : '-';
      }
    }
    return letters;
  }
};

TEST_P(TraitsTest, AWidenedLoadHasItsUsedBytes) {
  EXPECT_THAT(FindWidenedLoads(Function("plain")), testing::IsEmpty());
  if (GetParam().debug()) return;  // Only the optimizer widens.
  const std::vector<WidenedLoad> loads = FindWidenedLoads(Function("three_of_four"));
  ASSERT_EQ(loads.size(), 1);
  EXPECT_EQ(loads[0].offset, AccessesOf("three_of_four", kLoad).at(0).offset);
  EXPECT_EQ(loads[0].used_bytes, 0xF0FF);
}

TEST_P(TraitsTest, VariablesAreListed) {
  EXPECT_THAT(cubin().Variables(), testing::Contains("grand_total"));
  EXPECT_THAT(cubin().Variables(), testing::Not(testing::Contains("shared")));
}

TEST_P(TraitsTest, LoadsAndStoresHaveTheirStrength) {
  for (const auto& [kernel, strength] : {std::pair{"plain", kWeak},
                                         {"streaming", kWeak},
                                         {"volatile_global", kVolatile},
                                         {"volatile_shared", kVolatile},
                                         {"relaxed_block", kBlock},
                                         {"relaxed_device", kDevice},
                                         {"relaxed_system", kDevice},
                                         {"ordered_shared", kBlock},
                                         {"relaxed_shared", kDevice}}) {
    EXPECT_THAT(StrengthsOf(kernel, kLoad), ElementsAre(strength)) << kernel;
    EXPECT_THAT(StrengthsOf(kernel, kStore), ElementsAre(strength)) << kernel;
  }
}

TEST_P(TraitsTest, AtomicsHaveTheirScope) {
  EXPECT_THAT(StrengthsOf("atomic_block", kAtomic), ElementsAre(kBlock));
  for (const char* kernel : {"atomic_device", "atomic_system", "atomic_shared"}) {
    EXPECT_THAT(StrengthsOf(kernel, kAtomic), ElementsAre(kDevice)) << kernel;
  }
}

TEST_P(TraitsTest, BuiltInAtomicsIncludeTheirSeed) {
  for (const char* kernel : {"cas_shared_float", "cas_shared_double", "cas_shared_long", "cas_half",
                             "cas_shared_half", "cas_bfloat"}) {
    const std::vector<Access> swaps = AccessesOf(kernel, kCompareAndSwap);
    const std::string loads = LoadsOf(kernel);
    ASSERT_FALSE(swaps.empty()) << kernel;
    for (const Access& swap : swaps) {
      EXPECT_TRUE(swap.traits.in_cas_loop && swap.traits.strength == kDevice) << kernel;
    }
    // With -G the other loads are of the stack, or for a pointer into local memory.
    EXPECT_GE(std::ranges::count(loads, 's'), swaps.size()) << kernel << " " << loads;
    EXPECT_TRUE(GetParam().debug() || loads.find('-') == std::string::npos) << kernel;
  }
}

TEST_P(TraitsTest, HandWrittenLoopsIncludeTheirSeed) {
  for (const char* kernel :
       {"cas_by_hand", "cas_by_hand_shared", "cas_float_max", "cas_reloading"}) {
    EXPECT_THAT(LoadsOf(kernel), testing::MatchesRegex("s+")) << kernel;
  }
}

TEST_P(TraitsTest, ASeedIsFoundThoughItPassesThroughTheStack) {
  for (const char* kernel : {"cas_union", "cas_cast"}) {
    EXPECT_THAT(LoadsOf(kernel), testing::StartsWith("s")) << kernel;
  }
}

TEST_P(TraitsTest, ASpeculatedLoadHasItsUsers) {
  if (GetParam().debug()) return;  // Only the optimizer speculates.
  const auto users = [](const char* kernel) {
    const FunctionScan scan = ScanFunction(cubin(), Function(kernel));
    std::vector<ThreadSet> sets;
    for (const Instruction& instruction : scan.instructions) {
      if (instruction.users != Instruction::kAllUsers && !instruction.roles.for_warp) {
        sets.push_back(scan.users.at(instruction.users).of_word[0]);
      }
    }
    return sets;
  };
  const auto first = [](uint32_t count, uint32_t of_each = ThreadSet::kIndices) {
    return ThreadsWith([=](uint32_t x) { return x % of_each < count; });
  };
  EXPECT_THAT(users("first_thread_reads"), ElementsAre(first(1)));
  EXPECT_THAT(users("first_thread_adds"), ElementsAre(first(1)));
  EXPECT_THAT(users("first_warp_reads"), ElementsAre(first(32)));
  EXPECT_THAT(users("first_lanes_read"), ElementsAre(first(1, 32)));
  const size_t copies =
      std::ranges::count(Decode(Function("first_thread_carries").code, GetParam().architecture),
                         Opcode::kLds, &MachineInstruction::opcode);
  EXPECT_GT(copies, 0);
  EXPECT_EQ(users("first_thread_carries"), std::vector(copies, first(1)));
  const ThreadSet later = ThreadsWith([](uint32_t x) { return x > 0; });
  EXPECT_THAT(users("later_threads_read"), ElementsAre(later));
  const std::vector<ThreadSet> prefixes = users("prefix_of_warps");
  EXPECT_FALSE(prefixes.empty());
  for (const ThreadSet& set : prefixes) {
    EXPECT_TRUE(set.Contains(64) && !set.Contains(31));
  }
  for (const char* kernel :
       {"bound_threads_read", "first_row_reads", "all_threads_read_too", "plain", "loop_sum"}) {
    EXPECT_THAT(users(kernel), testing::IsEmpty()) << kernel;
  }
  EXPECT_THAT(ScanFunction(cubin(), Function("bound_threads_read")).droppable_loads,
              testing::SizeIs(1));
  EXPECT_THAT(ScanFunction(cubin(), Function("all_threads_read_too")).droppable_loads,
              testing::IsEmpty());
}

TEST_P(TraitsTest, GatheringLanesIsNoSyncwarp) {
  const auto gathers = [](const char* kernel) {
    return std::ranges::any_of(cubin().Reachable(Function(kernel)), [](const auto* function) {
      return std::ranges::any_of(ScanFunction(cubin(), *function).instructions,
                                 [](const Instruction& one) { return one.roles.gathers_lanes; });
    });
  };
  EXPECT_FALSE(gathers("warp_sync"));
  if (!GetParam().debug() || GetParam().architecture != 90) return;
  for (const char* kernel : {"warp_shuffle", "warp_vote", "warp_match"}) {
    EXPECT_TRUE(gathers(kernel)) << kernel;
  }
}

TEST_P(TraitsTest, OnlyAMatrixStoreHidesItsValue) {
  EXPECT_EQ(std::ranges::count_if(TraitsOf(ScanFunction(cubin(), Function("store_matrix"))),
                                  [](InstructionTraits traits) { return traits.hides_value; }),
            GetParam().architecture >= 90 ? 1 : 0);
}

TEST_P(TraitsTest, OtherLoadsNearASwapStayPlain) {
  EXPECT_THAT(LoadsOf("beside_float_add"), testing::StartsWith("-s"));
  EXPECT_THAT(LoadsOf("beside_by_hand"), testing::AnyOf("--s", "-s-"));
  for (const char* kernel : {"single_cas", "swap_each_element", "hash_insert"}) {
    EXPECT_THAT(StrengthsOf(kernel, kLoad), ElementsAre(kWeak)) << kernel;
  }
  EXPECT_FALSE(AccessesOf("single_cas", kCompareAndSwap).at(0).traits.in_cas_loop);
}

TEST_P(TraitsTest, FindsPolls) {
  for (const char* kernel :
       {"poll_shared", "poll_sleeping", "poll_bounded", "poll_acquire", "poll_either", "poll_both",
        "poll_by_vote", "poll_each_round", "poll_with_barrier"}) {
    EXPECT_THAT(LoadsOf(kernel), testing::MatchesRegex("p+")) << kernel;
    EXPECT_TRUE(FeaturesOf(kernel).waits) << kernel;
  }
  EXPECT_EQ(LoadsOf("poll_global"), "p");
}

TEST_P(TraitsTest, OrdinaryLoopsPollNothing) {
  for (const char* kernel : {"loop_sum", "loop_search", "loop_chase", "loop_bisect",
                             "loop_bound_in_memory", "loop_sampling"}) {
    EXPECT_THAT(LoadsOf(kernel), testing::MatchesRegex("-+")) << kernel;
    EXPECT_FALSE(FeaturesOf(kernel).waits) << kernel;
  }
}

INSTANTIATE_TEST_SUITE_P(, TraitsTest, testing::ValuesIn(BuildsOf({"accesses"})), BuildName);

using NoLineInformationTest = TraitsTest;

TEST_P(NoLineInformationTest, SharedAccessesSeemPlainButPollsAreFound) {
  EXPECT_THAT(StrengthsOf("volatile_shared", kLoad), ElementsAre(kWeak));
  EXPECT_THAT(StrengthsOf("volatile_global", kLoad), ElementsAre(kVolatile));
  EXPECT_THAT(StrengthsOf("relaxed_system", kLoad), ElementsAre(kVolatile));
  EXPECT_EQ(LoadsOf("poll_shared"), "p");
  EXPECT_EQ(LoadsOf("cas_shared_float"), "s");
}

INSTANTIATE_TEST_SUITE_P(, NoLineInformationTest, testing::Values(Build{"accesses", 90, "bare"}),
                         BuildName);

using LinkedTraitsTest = TraitsTest;

TEST_P(LinkedTraitsTest, ReadsThePtxOfTheRightUnit) {
  EXPECT_THAT(StrengthsOf("child", kLoad), ElementsAre(kVolatile));
}

INSTANTIATE_TEST_SUITE_P(, LinkedTraitsTest, testing::ValuesIn(BuildsOf({"linked"})), BuildName);

TEST(StrengthOfPtxTest, ReadsOnlyLoadsAndStores) {
  EXPECT_EQ(StrengthOfPtx("@%p1 st.volatile.shared.u32 \t[%r1], %r2;"), kVolatile);
  EXPECT_EQ(StrengthOfPtx("{.reg .b32 t;ld.acquire.cluster.shared::cta.b32 t,[%r1];}"), kDevice);
  EXPECT_EQ(StrengthOfPtx("ld.relaxed.cta.u32 %r1, [%rd1];"), kBlock);
  EXPECT_EQ(StrengthOfPtx("ld.shared::cta.u32 %r1, [my.volatile];"), std::nullopt);
  EXPECT_EQ(StrengthOfPtx("mbarrier.test_wait.acquire.cta.shared.b64 p, [%r1], %rd1;"),
            std::nullopt);
  EXPECT_EQ(StrengthOfPtx("ld.global.cg.f32 %f1, [%rd1];"), kWeak);
}

}  // namespace
}  // namespace warpsan
