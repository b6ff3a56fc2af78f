// Runs each build of fixtures/calls.cu, and compares its stacks with what it says they should be.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>
#include <string>
#include <vector>

#include "host/stacks/symbolizer.h"
#include "tests/support/process.h"

namespace warpsan {
namespace {

using ::testing::AnyOf;
using ::testing::EndsWith;

struct Call {
  std::string api;
  std::string function;
  int line = 0;
  std::vector<CapturedFrame> addresses;
};

std::vector<Call> CallsOf(const std::string& program, const char* only = nullptr) {
  const std::string directory = WARPSAN_STACK_PROGRAMS;
  std::vector<std::string> command = {"env", directory + "/" + program};
  if (only != nullptr) {
    command.insert(command.begin() + 1, "LD_LIBRARY_PATH=" + directory + "/driver");
    command.emplace_back(only);
  }
  const Finished run = RunProgram(command);
  EXPECT_EQ(run.status, 0) << run.err;
  std::vector<Call> calls;
  std::istringstream out(run.out);
  for (std::string kind; out >> kind;) {
    if (kind == "expect") {
      Call& call = calls.emplace_back();
      out >> call.api >> call.function >> call.line;
    } else {
      CapturedFrame address;
      std::getline(out >> address.position >> std::ws, address.path);
      if (!calls.empty()) calls.back().addresses.push_back(address);
    }
  }
  return calls;
}

void ExpectUserFrames(const std::string& program, const Call& call, const HostStack& stack) {
  SCOPED_TRACE(call.api + " in line " + std::to_string(call.line));
  const bool has_lines = program.ends_with("_g") || program.ends_with("_g1");
  // A wrapper is unseen if it left by a tail call, or was inlined without debug information.
  const bool shows_wrappers = has_lines && !program.starts_with("tail_calls");
  if (!shows_wrappers && call.api == "cudaLaunchKernelEx") {
    EXPECT_THAT(stack.call, AnyOf(call.api, "cudaLaunchKernelExC"));
  } else if (!shows_wrappers && call.api == "cudaMallocHost") {
    EXPECT_THAT(stack.call, AnyOf(call.api, "cudaHostAlloc"));
  } else {
    EXPECT_EQ(stack.call, call.api);
  }

  std::vector<std::string> functions;
  for (const HostFrame& frame : stack.frames) {
    functions.push_back(frame.function.substr(0, frame.function.find('(')));
    EXPECT_EQ(frame.module, program);
    EXPECT_FALSE(frame.inlined);
  }
  std::vector<std::string> expected = {call.function};
  if (call.function != "main" && call.function != "Thread") expected.emplace_back("main");
  ASSERT_EQ(functions, expected);
  EXPECT_EQ(stack.frames[0].line, has_lines ? call.line : 0);
  if (has_lines) {
    EXPECT_THAT(stack.frames[0].file, EndsWith("/fixtures/calls.cu"));
  }
}

class NvccOutputTest : public testing::TestWithParam<std::string> {};

TEST_P(NvccOutputTest, StackStartsAtTheUsersCall) {
  const std::vector<Call> calls = CallsOf(GetParam());
  EXPECT_EQ(calls.size(), 18);
  Symbolizer symbolizer;
  for (const Call& call : calls) {
    ExpectUserFrames(GetParam(), call, symbolizer.Describe(call.addresses));
  }
}

INSTANTIATE_TEST_SUITE_P(Builds, NvccOutputTest,
                         testing::Values("O0", "O0_g1", "O3", "O3_g1", "O3_g", "G", "G_g1",
                                         "tail_calls_g1", "no_pie_g", "shared", "shared_no_plt"),
                         [](const auto& build) { return build.param; });

// A real runtime enters the stand-in driver only once, when the first call loads it.
TEST(RealRuntimeTest, ItsFramesAreDropped) {
  for (const char* program : {"real_runtime_g1", "real_shared_runtime_g1"}) {
    for (const char* api : {"cudaLaunchKernelEx", "cudaMalloc", "cudaMallocHost", "cudaMemcpyAsync",
                            "cudaMemcpyToSymbol", "cudaMemset"}) {
      SCOPED_TRACE(program);
      const std::vector<Call> calls = CallsOf(program, api);
      ASSERT_EQ(calls.size(), 1);
      ExpectUserFrames(program, calls[0], Symbolizer().Describe(calls[0].addresses));
    }
  }
}

TEST(StrippedProgramTest, LosesOnlyOtherModulesAndTheStartUp) {
  const std::vector<Call> calls = CallsOf("stripped");
  ASSERT_FALSE(calls.empty());
  for (const Call& call : calls) {
    const HostStack stack = Symbolizer().Describe(call.addresses);
    EXPECT_EQ(stack.call, call.function == "main" ? "cuMemcpyHtoD" : "cuLaunchKernel");
    ASSERT_FALSE(stack.frames.empty());
    if (call.function == "main") {
      EXPECT_EQ(stack.frames.size(), 1);
    }
    for (const HostFrame& frame : stack.frames) {
      EXPECT_EQ(frame.module, "stripped");
      EXPECT_EQ(frame.function, "");
    }
  }
}

}  // namespace
}  // namespace warpsan
