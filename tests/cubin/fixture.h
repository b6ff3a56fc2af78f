// The cubins that the build compiles from fixtures/.

#ifndef WARPSAN_TESTS_CUBIN_FIXTURE_H_
#define WARPSAN_TESTS_CUBIN_FIXTURE_H_

#include <gtest/gtest.h>

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/elf/cubin.h"
#include "host/cubin/infer/code_scan.h"
#include "host/cubin/infer/dependency_waits.h"
#include "tests/support/process.h"

namespace warpsan {

struct Build {
  std::string fixture;
  int architecture = 0;
  std::string mode;

  bool debug() const { return mode == "G"; }
  std::string path() const;
};
std::ostream& operator<<(std::ostream& out, const Build& build);

// Each architecture and mode that the fixtures are compiled for.
std::vector<Build> BuildsOf(const std::vector<std::string>& fixtures);
std::string BuildName(const testing::TestParamInfo<Build>& info);

// These throw, and so fail the test, if the file or the function is missing.
const Cubin& Load(const Build& build);
const CubinFunction& FunctionNamed(const Cubin& cubin, std::string_view name);

std::vector<InstructionTraits> TraitsOf(const FunctionScan& scan);
DependencyWaits DependencyWaitsOf(const Cubin& cubin, const CubinFunction& kernel);

struct Access {
  const CubinFunction* function;
  uint32_t offset;
  InstructionTraits traits;
};

class CubinTest : public testing::TestWithParam<Build> {
 protected:
  static const Cubin& cubin() { return Load(GetParam()); }
  static const CubinFunction& Function(std::string_view name) {
    return FunctionNamed(cubin(), name);
  }

  // Of the kernel and all that it may call.
  static CodeFeatures FeaturesOf(std::string_view kernel);
  static std::vector<Access> AccessesOf(std::string_view kernel, AccessKind kind);
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_CUBIN_FIXTURE_H_
