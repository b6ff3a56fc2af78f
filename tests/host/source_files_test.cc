#include "host/report/source_files.h"

#include <gtest/gtest.h>

#include "tests/support/process.h"

namespace warpsan {
namespace {

TEST(SourceFiles, LineEndsAndAByteOrderMarkMakeNoDifference) {
  const ScratchDirectory scratch;
  for (const char* text : {"a\n\n  b\n", "a\r\n\r\n  b \r\n",
                           "\xEF\xBB\xBF"
                           "a\n\n  b"}) {
    WriteFile(scratch.File("k.cu"), text);
    const SourceFiles sources({});
    EXPECT_EQ(sources.Line(scratch.File("k.cu"), 1), "a");
    EXPECT_EQ(sources.Line(scratch.File("k.cu"), 3), "  b");
    EXPECT_EQ(sources.Line(scratch.File("k.cu"), 4), std::nullopt);
  }
}

TEST(SourceFiles, ARootIsSearchedByTheLongestTail) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("k.cu"), "short");
  WriteFile(scratch.File("src/k.cu"), "long");
  const SourceFiles sources({scratch.path()});
  EXPECT_EQ(sources.Line("/builder/project/src/k.cu", 1), "long");
  EXPECT_EQ(sources.Line("/builder/project/lib/k.cu", 1), "short");
  EXPECT_EQ(sources.Line("/builder/project/src/other_k.cu", 1), std::nullopt);
}

TEST(SourceFiles, ALongLineIsCutAndADeviceIsNotRead) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("k.cu"), std::string(5000, 'x'));
  EXPECT_EQ(SourceFiles({}).Line(scratch.File("k.cu"), 1), std::string(200, 'x') + "...");
  EXPECT_EQ(SourceFiles({}).Line("/dev/zero", 1), std::nullopt);
}

TEST(SourceFiles, AFileIsReadOnceWhileThereIsRoom) {
  const ScratchDirectory scratch;
  for (const size_t room : {1 << 20, 1}) {
    const SourceFiles sources({}, room);
    WriteFile(scratch.File("k.cu"), "old");
    EXPECT_EQ(sources.Line(scratch.File("k.cu"), 1), "old");
    WriteFile(scratch.File("k.cu"), "new");
    EXPECT_EQ(sources.Line(scratch.File("other.cu"), 1), std::nullopt);
    EXPECT_EQ(sources.Line(scratch.File("k.cu"), 1), room == 1 ? "new" : "old");
  }
}

TEST(SourceFiles, TwinLinesAreCountedFromTheirFunctionOrElseFromTheTop) {
  const ScratchDirectory scratch;
  const std::string file = scratch.File("k.cu");
  WriteFile(file, "a = 1;  // f()\nvoid f() {\n  a = 1;\n  a=1;\n}\n");
  const SourceFiles sources({});
  EXPECT_EQ(sources.Identify(file, 1, "f"), (LineIdentity{"a=1;", "", 0}));
  EXPECT_EQ(sources.Identify(file, 4, "f"), (LineIdentity{"a=1;", "f", 1}));
  EXPECT_EQ(sources.Identify(file, 4, "g"), (LineIdentity{"a=1;", "", 2}));
  EXPECT_EQ(sources.Identify(file, 6, "f"), std::nullopt);
}

}  // namespace
}  // namespace warpsan
