#include "host/cubin/elf/line_table.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "host/base/kernel_name.h"
#include "tests/cubin/fixture.h"

namespace warpsan {
namespace {

using testing::UnorderedElementsAre;

// The @mark on the frame's line of source.
std::string MarkOf(const SourceFrame& frame) {
  EXPECT_EQ(std::filesystem::path(frame.file).parent_path(), WARPSAN_FIXTURE_SOURCES);
  std::istringstream source(ReadFile(frame.file));
  std::string line;
  for (int i = 0; i < frame.line; ++i) std::getline(source, line);
  return line.substr(std::min(line.size(), line.find('@')));
}

class LineTableTest : public CubinTest {
 protected:
  // For each store, its frames as "function@mark".
  static std::vector<std::string> StoresOf(std::string_view kernel) {
    const LineTable table(cubin());
    std::vector<std::string> stores;
    for (const Access& store : AccessesOf(kernel, AccessKind::kStore)) {
      std::vector<std::string> frames;
      for (const SourceFrame& frame : table.FramesAt(*store.function, store.offset)) {
        const std::string name = ShortName(frame.function);
        frames.push_back(absl::StrCat(name.substr(0, name.find('(')), MarkOf(frame)));
      }
      stores.push_back(absl::StrJoin(frames, " "));
    }
    return stores;
  }
};

TEST_P(LineTableTest, GivesEachInlinedCaller) {
  EXPECT_THAT(StoresOf("_Z6NestedPi"),
              UnorderedElementsAre("Innermost@innermost Middle@middle Nested@first_call",
                                   "Innermost@innermost Middle@middle Nested@second_call",
                                   "Nested@own_store"));
}

TEST_P(LineTableTest, EndsAtACalleeThatIsNotInlined) {
  // For sm_100 and later, the table that CUDA 13.0 writes here skips the middle frame.
  EXPECT_THAT(
      StoresOf("_Z13CallsOutlinedPi"),
      UnorderedElementsAre(
          testing::MatchesRegex(GetParam().architecture >= 100 && !GetParam().debug()
                                    ? "Innermost@innermost (Middle@middle )?Outlined@outlined"
                                    : "Innermost@innermost Middle@middle Outlined@outlined"),
          "CallsOutlined@after_call"));
}

TEST_P(LineTableTest, TellsKernelsApart) {
  EXPECT_THAT(StoresOf("_Z8InstanceILi1EEvPi"), UnorderedElementsAre("Instance<1>@instance"));
  EXPECT_THAT(StoresOf("_Z8InstanceILi2EEvPi"), UnorderedElementsAre("Instance<2>@instance"));
  if (GetParam().fixture == "linked") {
    EXPECT_THAT(StoresOf("child"), UnorderedElementsAre("child@child"));
  }
}

TEST_P(LineTableTest, HasNothingPastTheEnd) {
  const CubinFunction& kernel = Function("direct");
  EXPECT_THAT(LineTable(cubin()).FramesAt(kernel, kernel.code.size()), testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(, LineTableTest, testing::ValuesIn(BuildsOf({"calls", "linked"})),
                         BuildName);

TEST(BareLineTableTest, IsEmpty) {
  const Cubin& cubin = Load({"accesses", 90, "bare"});
  EXPECT_THAT(LineTable(cubin).FramesAt(FunctionNamed(cubin, "plain"), 0), testing::IsEmpty());
}

}  // namespace
}  // namespace warpsan
