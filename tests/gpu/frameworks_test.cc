// PyTorch, Triton, CuPy, JAX and CUTLASS compute what they do alone, and get no error or warning
// but for the real races that docs/limits.md and host/triage/library_races.supp describe.

#include <gmock/gmock.h>

#include <filesystem>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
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
       {"gemm_fp16", "gemm_bf16", "gemm_fp32", "gemm_tf32", "gemm_fp8", "convolution",
        "attention_flash", "attention_efficient_fp16", "attention_efficient_fp32",
        "attention_cudnn", "attention_math", "transformer", "compiled"}) {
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

// Each of the `writes` races with each of the `reads`.
std::multiset<std::string> Pairs(const std::string& kind, std::initializer_list<int> writes,
                                 std::initializer_list<int> reads) {
  std::multiset<std::string> pairs;
  for (const int write : writes) {
    for (const int read : reads) pairs.insert(absl::StrFormat("%s %#x %#x", kind, write, read));
  }
  return pairs;
}

// These were confirmed from the machine code of PyTorch 2.11 for sm_90, and go by its offsets.
// Those of another build have to be confirmed anew.
std::multiset<std::string> RealRacesOf(const std::string& workload) {
  if (workload == "attention_efficient_fp32") {
    return Pairs("missing-barrier", {0x10840}, {0xff60, 0x10070, 0x101d0, 0x103d0});
  }
  if (workload == "attention_efficient_fp16") {
    std::multiset<std::string> races =
        Pairs("missing-barrier", {0xa7f0}, {0x9e90, 0x9fa0, 0xa110, 0xa340});
    races.merge(Pairs("unsynchronized-blocks", {0x41a0}, {0x4ed0}));
    return races;
  }
  if (workload == "attention_cudnn" || workload == "transformer") {
    return Pairs("missing-wait", {0x2b70, 0x2bb0, 0x2bd0, 0x2be0},
                 {0x2e00, 0x2e70, 0x2ec0, 0x2f10});
  }
  return {};
}

std::multiset<std::string> RacesByOffset(const CheckedRun& run) {
  std::multiset<std::string> races;
  for (const nlohmann::json& report : run.Pairs()) {
    const auto offset = [&](int side) -> int {
      return report.at("accesses").at(side).at("frames").at(0).at("offset");
    };
    races.merge(Pairs(report.at("kind"), {offset(0)}, {offset(1)}));
  }
  return races;
}

void ExpectCleanAndUnchanged(const std::vector<std::string>& command, const Finished& alone,
                             const std::multiset<std::string>& real_races = {}) {
  ASSERT_EQ(alone.status, 0) << alone.err;
  ASSERT_THAT(alone.out, HasSubstr("is right"));
  std::vector<std::string> arguments = command;
  arguments.insert(arguments.begin(), "--report-library-races");
  const CheckedRun run = Check(arguments);
  SCOPED_TRACE(run.err);
  ASSERT_FALSE(run.json.is_discarded());
  EXPECT_EQ(RacesByOffset(run), real_races);
  EXPECT_EQ(run.status, real_races.empty() ? 0 : 66);
  EXPECT_EQ(run.out, alone.out);
  EXPECT_THAT(run.Gaps(), testing::IsEmpty());
  EXPECT_EQ(run.Count("not_checked"), 0);
}

class GpuFramework : public GpuTest, public testing::WithParamInterface<Workload> {};

TEST_P(GpuFramework, IsCleanAndUnchanged) {
  std::vector<std::string> command = Python("tests/libraries/on_" + GetParam().framework + ".py");
  command.push_back(GetParam().name);
  const Finished alone = RunProgram(command);
  if (LacksAPackage(alone)) GTEST_SKIP() << alone.err;
  ExpectCleanAndUnchanged(command, alone, RealRacesOf(GetParam().name));
}

INSTANTIATE_TEST_SUITE_P(, GpuFramework, testing::ValuesIn(AllWorkloads()),
                         testing::PrintToStringParamName());

using GpuFrameworks = GpuTest;

TEST_F(GpuFrameworks, CutlassIsCleanAndUnchanged) {
  const std::string program = Built("tests/bin/cutlass_gemm");
  if (!std::filesystem::exists(program)) GTEST_SKIP() << "built without CUTLASS";
  ExpectCleanAndUnchanged({program}, RunProgram({program}));
}

TEST_F(GpuFrameworks, TheListOfLibraryRacesCoversEfficientAttention) {
  std::vector<std::string> command = Python("tests/libraries/on_torch.py");
  command.emplace_back("attention_efficient_fp16");
  const CheckedRun run = Check(command);
  if (LacksAPackage(run)) GTEST_SKIP() << run.err;
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("known races inside libraries"));
}

TEST_F(GpuFrameworks, ARaceInTritonIsReportedAtItsPythonLines) {
  const std::string script = "tests/libraries/triton_race.py";
  const CheckedRun run = Check(Python(script));
  if (LacksAPackage(run)) GTEST_SKIP() << run.err;
  ASSERT_EQ(run.status, 66) << run.err;
  EXPECT_EQ(run.Races(), ExpectedRaces(script)) << run.err;
  EXPECT_THAT(run.err, HasSubstr("tl.store(data + own, own)"));
  EXPECT_THAT(run.err, HasSubstr("values = tl.load(data + following)"));
  EXPECT_THAT(run.err, testing::ContainsRegex("fix: [^\n]*tl\\.(debug_barrier|atomic_add)"));
}

TEST_F(GpuFrameworks, RacesOfTensorCopiesInTritonAndGluonAreFoundAndTheirFixesAreClean) {
  const std::string script = "tests/libraries/tile_races.py";
  std::vector<std::string> command = Python(script);
  command.emplace_back("fixed");
  const CheckedRun fixed = Check(command);
  if (LacksAPackage(fixed)) GTEST_SKIP() << fixed.err;
  EXPECT_EQ(fixed.status, 0) << fixed.err;
  EXPECT_EQ(fixed.Count("checked"), fixed.Count("launches")) << fixed.err;
  command.back() = "racy";
  const CheckedRun racy = Check(command);
  EXPECT_EQ(racy.Races(), ExpectedRaces(script)) << racy.err;
}

}  // namespace
}  // namespace warpsan
