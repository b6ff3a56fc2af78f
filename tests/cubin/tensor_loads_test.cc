// What is recovered of tensor-map loads, and above all what is not.

#include <gmock/gmock.h>

#include <algorithm>
#include <utility>

#include "tests/cubin/fixture.h"

namespace warpsan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

// As in the fixture, for stage 2.
constexpr uint32_t kBase = 0x400;
constexpr uint32_t kTileBytes = 2048;
constexpr uint32_t kTile = kBase + 4 * kTileBytes;
constexpr uint32_t kFull = kBase + 8 * kTileBytes + 16;

class TensorLoadsTest : public CubinTest {
 protected:
  void SetUp() override {
    if (GetParam().architecture < 90) GTEST_SKIP() << "this GPU has no tensor maps";
  }

  // The destinations and sizes for an arrival at kFull.
  static std::vector<std::pair<uint32_t, uint32_t>> Claims(const char* kernel) {
    const FunctionScan scan = ScanFunction(cubin(), Function(kernel));
    const std::vector<MachineInstruction> code =
        Decode(Function(kernel).code, cubin().architecture());
    std::vector<std::pair<uint32_t, uint32_t>> claims;
    for (int i = 0; i < std::ssize(code); ++i) {
      const Instruction& arrival = scan.instructions[i];
      for (uint32_t operand = 0; operand < arrival.operands; ++operand) {
        const TensorCopy& copy = scan.operands.at(arrival.first_operand + operand).copy;
        EXPECT_EQ(code[i].mbarrier_update(), MbarrierUpdate::kArriveExpect);
        EXPECT_EQ(code.at(i + copy.distance).opcode(), Opcode::kUtmaldg);
        claims.emplace_back(copy.DestinationFor(kFull), copy.bytes);
      }
    }
    std::ranges::sort(claims);
    return claims;
  }
};

TEST_P(TensorLoadsTest, AnOnlyLoadHasTheExpectedBytes) {
  for (const char* kernel : {"load_after", "load_before", "one_stage", "unknown_base",
                             "aligned_base", "after_loops", "by_lanes"}) {
    EXPECT_THAT(Claims(kernel), ElementsAre(Pair(kTile, kTileBytes))) << kernel;
  }
}

TEST_P(TensorLoadsTest, OtherwiseOnlyItsStartIsSure) {
  EXPECT_THAT(Claims("two_loads"), ElementsAre(Pair(kTile, 16), Pair(kTile + kTileBytes, 16)));
  EXPECT_THAT(Claims("variable_size"), ElementsAre(Pair(kTile, 16)));
  EXPECT_THAT(Claims("second_after_wait"), ElementsAre(Pair(kTile, 16)));
  if (GetParam().architecture >= 120) return;
  EXPECT_THAT(Claims("with_multicast"), ElementsAre(Pair(kTile, 16)));
}

TEST_P(TensorLoadsTest, ALoadBelongsToOneArrival) {
  EXPECT_THAT(Claims("two_arrivals"),
              ElementsAre(Pair(kTile, testing::Le(kTileBytes)),
                          Pair(kTile + kTileBytes, testing::Le(kTileBytes))));
}

TEST_P(TensorLoadsTest, WhatIsNotCertainIsNotClaimed) {
  for (const char* kernel : {"wait_between", "fence_between", "conditional", "other_barrier",
                             "other_block", "unrelated_tile", "shared_barrier"}) {
    EXPECT_THAT(Claims(kernel), IsEmpty()) << kernel;
  }
}

INSTANTIATE_TEST_SUITE_P(, TensorLoadsTest, testing::ValuesIn(BuildsOf({"tensors"})), BuildName);

TEST(TensorCopyTest, AnImpossibleDestinationIsNowhere) {
  const TensorCopy copy = {.bytes = 1024, .base = 0x100, .scale = 8};
  EXPECT_EQ(copy.DestinationFor(0x410), 0x2180);
  EXPECT_EQ(copy.DestinationFor(0x408), TensorCopy::kNowhere);
  EXPECT_EQ(copy.DestinationFor(0x8000), TensorCopy::kNowhere);
  EXPECT_EQ(TensorCopy().DestinationFor(0x400), TensorCopy::kNowhere);
}

}  // namespace
}  // namespace warpsan
