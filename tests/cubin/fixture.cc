#include "tests/cubin/fixture.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>

#include "absl/strings/str_cat.h"

namespace warpsan {

std::string Build::path() const {
  return absl::StrCat(WARPSAN_CUBIN_DIRECTORY, "/", fixture, ".", architecture, ".", mode,
                      ".cubin");
}

std::ostream& operator<<(std::ostream& out, const Build& build) {
  return out << build.fixture << "_sm" << build.architecture << "_" << build.mode;
}

std::vector<Build> BuildsOf(const std::vector<std::string>& fixtures) {
  static const std::set<std::string> kOnlyOptimized = {"cub", "pipelines", "programs", "signals"};
  std::vector<Build> builds;
  for (const std::string& fixture : fixtures) {
    if (fixture == "linked") {
      builds.insert(builds.end(), {{fixture, 75, "O3"}, {fixture, 90, "G"}, {fixture, 120, "O3"}});
      continue;
    }
    if (fixture == "products" || fixture == "tensors") {
      builds.push_back({fixture, 90, "O3"});
      continue;
    }
    if (fixture == "dependents") {
      for (const int architecture : {90, 100, 120}) {
        for (const char* mode : {"O3", "G", "rdc"}) builds.push_back({fixture, architecture, mode});
      }
      continue;
    }
    const bool has_debug_build = !kOnlyOptimized.contains(fixture);
    for (const int architecture : {75, 80, 90, 100, 120}) {
      builds.push_back({fixture, architecture, "O3"});
      if (has_debug_build) builds.push_back({fixture, architecture, "G"});
    }
  }
  return builds;
}

std::string BuildName(const testing::TestParamInfo<Build>& info) {
  return testing::PrintToString(info.param);
}

const Cubin& Load(const Build& build) {
  static std::map<std::string, std::unique_ptr<Cubin>> loaded;
  std::unique_ptr<Cubin>& cubin = loaded[build.path()];
  if (cubin == nullptr) cubin = Cubin::Parse(ReadFile(build.path())).value();
  return *cubin;
}

const CubinFunction& FunctionNamed(const Cubin& cubin, std::string_view name) {
  const CubinFunction* function = cubin.Find(name);
  if (function == nullptr) throw std::runtime_error("no function " + std::string(name));
  return *function;
}

std::vector<InstructionTraits> TraitsOf(const FunctionScan& scan) {
  std::vector<InstructionTraits> traits(scan.instructions.size());
  std::ranges::transform(scan.instructions, traits.begin(), &Instruction::traits);
  return traits;
}

DependencyWaits DependencyWaitsOf(const Cubin& cubin, const CubinFunction& kernel) {
  std::map<const CubinFunction*, FunctionScan> scans;
  return {cubin, kernel, [&](const CubinFunction& function) -> const FunctionScan& {
            if (!scans.contains(&function)) scans[&function] = ScanFunction(cubin, function);
            return scans[&function];
          }};
}

CodeFeatures CubinTest::FeaturesOf(std::string_view kernel) {
  CodeFeatures features;
  for (const CubinFunction* function : cubin().Reachable(Function(kernel))) {
    features.Merge(ScanFunction(cubin(), *function).features);
  }
  return features;
}

std::vector<Access> CubinTest::AccessesOf(std::string_view kernel, AccessKind kind) {
  std::vector<Access> accesses;
  for (const CubinFunction* function : cubin().Reachable(Function(kernel))) {
    const FunctionScan scan = ScanFunction(cubin(), *function);
    const std::vector<MachineInstruction> code = Decode(function->code, cubin().architecture());
    for (uint32_t i = 0; i < code.size(); ++i) {
      if (code[i].access() == kind) {
        accesses.push_back({function, i * kInstructionBytes, scan.instructions.at(i).traits});
      }
    }
  }
  return accesses;
}

}  // namespace warpsan
