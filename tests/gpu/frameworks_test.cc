// PyTorch, Triton, CuPy, JAX and CUTLASS compute what they do alone, and get no error or warning
// but for the real races that docs/limits.md describes.

#include <gmock/gmock.h>

#include <filesystem>
#include <ostream>
#include <regex>
#include <string>
#include <vector>

#include "tests/gpu/gpu_test.h"
#include "tests/gpu/programs.h"

namespace warpsan {
namespace {

using testing::HasSubstr;

struct Workload {
  friend std::ostream& operator<<(std::ostream& out, const Workload& workload) {
    return out << workload.framework << "_" << workload.name;
  }

  std::string framework;
  std::string name;
};

std::vector<Workload> AllWorkloads() {
  std::vector<Workload> all = {{"cupy", "arrays"}, {"jax", "network"}};
  for (const char* name :
       {"gemm_fp16", "gemm_bf16", "gemm_fp32", "gemm_tf32", "convolution", "attention_flash",
        "attention_efficient_fp16", "attention_efficient_fp32", "attention_cudnn", "attention_math",
        "transformer", "compiled"}) {
    all.push_back({"torch", name});
  }
  for (const char* name : {"matmul", "matmul_descriptors", "attention", "softmax", "locked_sum"}) {
    all.push_back({"triton", name});
  }
  return all;
}

// Kernels that XLA chose by timing would differ from run to run.
std::vector<std::string> Python(const std::string& script) {
  return {"env",
          "XLA_PYTHON_CLIENT_PREALLOCATE=false",
          "XLA_FLAGS=--xla_gpu_autotune_level=0",
          "python3",
          "-B",
          script};
}

bool IsKnownRace(const nlohmann::json& report) {
  static const std::regex known(
      "fmha_cutlassF_.* missing-barrier shared|fmha_cutlassB_f16_.* unsynchronized-blocks global|"
      "cudnn_generated_fort_native_sdpa_sm90_flash_bprop_.* missing-wait shared");
  const auto text = [](const nlohmann::json& value) { return value.get<std::string>(); };
  return std::regex_match(text(report.at("kernel").at("name")) + " " + text(report.at("kind")) +
                              " " + text(report.at("memory").at("space")),
                          known);
}

void ExpectCleanAndUnchanged(const std::vector<std::string>& command, const Finished& alone) {
  ASSERT_EQ(alone.status, 0) << alone.err;
  ASSERT_THAT(alone.out, HasSubstr("is right"));
  const CheckedRun run = Check(command);
  SCOPED_TRACE(run.err);
  ASSERT_FALSE(run.json.is_discarded());
  for (const nlohmann::json& report : run.json.at("reports")) {
    EXPECT_TRUE(IsKnownRace(report)) << report.dump();
  }
  EXPECT_EQ(run.status, run.Races().empty() ? 0 : 66);
  EXPECT_EQ(run.out, alone.out);
  EXPECT_EQ(run.Count("not_checked"), 0);
}

class GpuFramework : public GpuTest, public testing::WithParamInterface<Workload> {};

TEST_P(GpuFramework, IsCleanAndUnchanged) {
  std::vector<std::string> command = Python("tests/libraries/on_" + GetParam().framework + ".py");
  command.push_back(GetParam().name);
  const Finished alone = RunProgram(command);
  if (LacksAPackage(alone)) GTEST_SKIP() << alone.err;
  ExpectCleanAndUnchanged(command, alone);
}

INSTANTIATE_TEST_SUITE_P(, GpuFramework, testing::ValuesIn(AllWorkloads()),
                         testing::PrintToStringParamName());

using GpuFrameworks = GpuTest;

TEST_F(GpuFrameworks, CutlassIsCleanAndUnchanged) {
  const std::string program = Built("tests/bin/cutlass_gemm");
  if (!std::filesystem::exists(program)) GTEST_SKIP() << "built without CUTLASS";
  ExpectCleanAndUnchanged({program}, RunProgram({program}));
}

TEST_F(GpuFrameworks, ARaceInTritonIsReportedAtItsPythonLines) {
  const std::string script = "tests/libraries/triton_race.py";
  const CheckedRun run = Check(Python(script));
  if (LacksAPackage(run)) GTEST_SKIP() << run.err;
  ASSERT_EQ(run.status, 66) << run.err;
  EXPECT_EQ(run.Races(), ExpectedRaces(script)) << run.err;
  EXPECT_THAT(run.err, HasSubstr("tl.store(data + own, own)"));
  EXPECT_THAT(run.err, HasSubstr("values = tl.load(data + following)"));
}

}  // namespace
}  // namespace warpsan
