// With default options, correct programs on PyTorch and JAX pass, and a user's bug fails the run at
// the user's line.

#include <gmock/gmock.h>

#include <string>

#include "tests/gpu/gpu_test.h"
#include "tests/gpu/programs.h"

namespace warpsan {
namespace {

class GpuUserProgram : public GpuTest, public testing::WithParamInterface<std::string> {};

TEST_P(GpuUserProgram, FailsOnlyForABugOfItsOwn) {
  const CheckedRun run = Check({"env", "XLA_PYTHON_CLIENT_PREALLOCATE=false", "python3", "-B",
                                "tests/libraries/user_programs.py", GetParam()});
  if (LacksAPackage(run)) GTEST_SKIP() << run.err;
  if (GetParam().starts_with("racy")) {
    EXPECT_EQ(run.status, 66) << run.err;
    EXPECT_THAT(run.err, testing::HasSubstr("# " + GetParam()));
  } else {
    EXPECT_EQ(run.status, 0) << run.err;
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuUserProgram,
                         testing::Values("transformers_step", "generate", "vision_step",
                                         "weight_gradient", "compiled", "compiled_with_graphs",
                                         "linalg", "distributed", "flax_step", "data_loader",
                                         "racy_pinned_refill", "racy_early_read",
                                         "racy_record_stream", "racy_product", "racy_convolution",
                                         "racy_overlap", "racy_index_put"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace warpsan
