#include <gtest/gtest.h>

#include <array>
#include <random>
#include <span>

#include "host/base/kernel_name.h"
#include "host/cubin/elf/line_table.h"
#include "host/cubin/infer/widened_loads.h"
#include "tests/cubin/fixture.h"
#include "tests/support/mutate.h"

namespace warpsan {
namespace {

constexpr int kRounds = 400;

void ReadDependencyWaits(const Cubin& cubin, const CubinFunction& kernel) {
  const DependencyWaits waits = DependencyWaitsOf(cubin, kernel);
  ASSERT_TRUE(waits.triggers() || !waits.triggers_before_wait());
  const CubinFunction* callee = cubin.Reachable(kernel).back();
  for (uint32_t offset = 0; offset <= kernel.code.size(); offset += kInstructionBytes) {
    const std::array<CodePosition, 2> path = {{{callee, offset}, {&kernel, offset}}};
    ASSERT_TRUE(!waits.Precedes(path) || waits.Precedes(std::span(path).last(1)));
  }
}

void ReadEverything(const Cubin& cubin) {
  const LineTable lines(cubin);
  for (const CubinFunction& function : cubin.functions()) {
    ASSERT_EQ(cubin.Reachable(function).at(0), &function);
    const FunctionScan scan = ScanFunction(cubin, function);
    ASSERT_EQ(scan.instructions.size(), function.code.size() / kInstructionBytes);
    ASSERT_NO_FATAL_FAILURE(ReadDependencyWaits(cubin, function));
    for (const WidenedLoad& load : FindWidenedLoads(function)) {
      ASSERT_LT(load.offset, function.code.size());
    }
    for (uint32_t offset = 0; offset < function.code.size(); offset += 29 * kInstructionBytes) {
      const std::vector<SourceFrame> frames = lines.FramesAt(function, offset);
      if (frames.empty()) continue;
      ASSERT_EQ(frames.back().function, cubin.SymbolAt(function, offset));
      ASSERT_LE(ShortName(frames[0].function).size(), 3 * Demangle(frames[0].function).size());
    }
  }
}

using FuzzTest = CubinTest;

TEST_P(FuzzTest, DamagedImagesAreRefusedOrRead) {
  const std::string image = ReadFile(GetParam().path());
  // The seed is 0 unless --gtest_random_seed gives another.
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  int accepted = 0;
  for (int round = 0; round < kRounds; ++round) {
    const absl::StatusOr<std::unique_ptr<Cubin>> cubin = Cubin::Parse(Mutate(image, random));
    if (!cubin.ok()) continue;
    ++accepted;
    ASSERT_NO_FATAL_FAILURE(ReadEverything(**cubin)) << "round " << round;
  }
  EXPECT_GT(accepted, kRounds / 2);
  EXPECT_LT(accepted, kRounds);
}

INSTANTIATE_TEST_SUITE_P(, FuzzTest,
                         testing::Values(Build{"accesses", 90, "O3"}, Build{"accesses", 75, "G"},
                                         Build{"calls", 80, "O3"}, Build{"calls", 90, "G"},
                                         Build{"dependents", 90, "O3"},
                                         Build{"dependents", 120, "rdc"},
                                         Build{"features", 120, "O3"}, Build{"linked", 75, "O3"},
                                         Build{"pipelines", 90, "O3"}, Build{"products", 90, "O3"},
                                         Build{"tensors", 90, "O3"}),
                         BuildName);

}  // namespace
}  // namespace warpsan
