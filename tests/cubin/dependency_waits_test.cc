// Which accesses and triggers precede a kernel's dependency wait.

#include "host/cubin/infer/dependency_waits.h"

#include <gtest/gtest.h>

#include <elf.h>

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "host/cubin/elf/line_table.h"
#include "tests/cubin/fixture.h"

namespace warpsan {
namespace {

using Path = std::vector<CodePosition>;

constexpr size_t kMaxDepth = 6;

// For each marked line of the fixture, whether its accesses precede.
std::map<int, bool> Marks() {
  const std::string source = ReadFile(WARPSAN_FIXTURE_SOURCES "/dependents.cu");
  std::map<int, bool> marks;
  int number = 0;
  for (const absl::string_view text : absl::StrSplit(source, '\n')) {
    const std::string line(text);
    ++number;
    if (line.ends_with("// @early")) marks[number] = true;
    if (line.ends_with("// @late")) marks[number] = false;
  }
  return marks;
}

// The paths to each access that may be global, through calls whose callee is known.
std::vector<Path> PathsToAccesses(const Cubin& cubin, const CubinFunction& kernel) {
  const KernelFlow flow(cubin, cubin.Reachable(kernel));
  std::vector<Path> paths;
  for (std::vector<std::pair<int, Path>> pending = {{0, {}}}; !pending.empty();) {
    const auto [entry, calls] = pending.back();
    pending.pop_back();
    for (const KernelFlow::Node& node : flow.nodes()) {
      if (node.entry != entry) continue;
      Path path = calls;
      path.insert(path.begin(), node.position);
      if (node.callee >= 0 && path.size() < kMaxDepth) pending.emplace_back(node.callee, path);
      if (node.instruction.access() != AccessKind::kNone &&
          node.instruction.space() != AddressSpace::kShared) {
        paths.push_back(path);
      }
    }
  }
  return paths;
}

// The innermost one on the path, or 0.
int MarkedLineOf(const Path& path, const LineTable& lines, const std::map<int, bool>& marks) {
  for (const auto& [function, offset] : path) {
    for (const SourceFrame& frame : lines.FramesAt(*function, offset)) {
      const int line = static_cast<int>(frame.line);
      if (frame.file.ends_with("dependents.cu") && marks.contains(line)) return line;
    }
  }
  return 0;
}

class DependencyWaitsTest : public CubinTest {
 protected:
  static DependencyWaits WaitsOf(const char* kernel) {
    return DependencyWaitsOf(cubin(), Function(kernel));
  }
};

TEST_P(DependencyWaitsTest, AccessesPrecedeAsMarked) {
  const std::map<int, bool> marks = Marks();
  const LineTable lines(cubin());
  std::set<int> seen;
  for (const CubinFunction& kernel : cubin().functions()) {
    if (!kernel.is_kernel) continue;
    const DependencyWaits waits = DependencyWaitsOf(cubin(), kernel);
    for (const Path& path : PathsToAccesses(cubin(), kernel)) {
      const int line = MarkedLineOf(path, lines, marks);
      if (line == 0) continue;
      seen.insert(line);
      EXPECT_EQ(waits.Precedes(path), marks.at(line)) << kernel.name << ", line " << line;
    }
  }
  for (const auto& [line, precedes] : marks) EXPECT_TRUE(seen.contains(line)) << "line " << line;
}

TEST_P(DependencyWaitsTest, TriggersPrecedeOrNot) {
  for (const char* kernel : {"triggers_first", "only_triggers", "callee_triggers_first"}) {
    EXPECT_TRUE(WaitsOf(kernel).triggers()) << kernel;
    EXPECT_TRUE(WaitsOf(kernel).triggers_before_wait()) << kernel;
  }
  for (const char* kernel :
       {"triggers_last", "callee_triggers_last", "consumer_triggers", "through_pointer"}) {
    EXPECT_TRUE(WaitsOf(kernel).triggers()) << kernel;
    EXPECT_FALSE(WaitsOf(kernel).triggers_before_wait()) << kernel;
  }
  for (const char* kernel : {"no_wait", "straight", "waits_in_callee"}) {
    EXPECT_FALSE(WaitsOf(kernel).triggers()) << kernel;
    EXPECT_FALSE(WaitsOf(kernel).triggers_before_wait()) << kernel;
  }
}

TEST_P(DependencyWaitsTest, AKernelWithNoWaitIsNotScanned) {
  const FunctionScan none;
  const DependencyWaits waits(cubin(), Function("no_wait"),
                              [&](const CubinFunction&) -> const FunctionScan& {
                                ADD_FAILURE();
                                return none;
                              });
  EXPECT_TRUE(waits.Precedes(Path{{&Function("no_wait"), 0}}));
}

TEST_P(DependencyWaitsTest, ABrokenPathDoesNotPrecede) {
  const CubinFunction& kernel = Function("callee_on_both_sides");
  const DependencyWaits waits = DependencyWaitsOf(cubin(), kernel);
  EXPECT_TRUE(waits.Precedes(Path{{&kernel, 0}}));
  EXPECT_FALSE(waits.Precedes({}));
  EXPECT_FALSE(waits.Precedes(Path{{nullptr, 0}, {&kernel, 0}}));
  EXPECT_FALSE(waits.Precedes(Path{{&kernel, static_cast<uint32_t>(kernel.code.size())}}));
  for (const Path& path : PathsToAccesses(cubin(), kernel)) {
    EXPECT_FALSE(waits.Precedes(Path{path.front()}));
    EXPECT_FALSE(waits.Precedes(Path{path.front(), {&kernel, 0}}));
  }
}

TEST_P(DependencyWaitsTest, NothingPrecedesOnAnUnknownArchitecture) {
  std::string image = ReadFile(GetParam().path());
  image.replace(offsetof(Elf64_Ehdr, e_flags), 2, 2, '\xff');
  const std::unique_ptr<Cubin> unknown = Cubin::Parse(image).value();
  const CubinFunction& kernel = FunctionNamed(*unknown, "only_triggers");
  const DependencyWaits waits = DependencyWaitsOf(*unknown, kernel);
  EXPECT_FALSE(waits.Precedes(Path{{&kernel, 0}}));
  EXPECT_FALSE(waits.triggers_before_wait());
}

INSTANTIATE_TEST_SUITE_P(, DependencyWaitsTest, testing::ValuesIn(BuildsOf({"dependents"})),
                         BuildName);

}  // namespace
}  // namespace warpsan
