#include "host/stacks/symbolizer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "host/stacks/stack_table.h"
#include "tests/support/process.h"

namespace warpsan {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

std::vector<CapturedFrame> captured;

// Leaves its caller's stack in `captured`.
[[gnu::noinline]] void CaptureCaller() {
  StackTable().Capture([](uint64_t, std::string_view encoded) { captured = DecodeStack(encoded); });
  const auto own = std::ranges::find_if(captured, [](const CapturedFrame& address) {
    return Symbolizer().Describe({&address, 1}).frames.back().function.ends_with("CaptureCaller()");
  });
  captured.erase(captured.begin(), own + 1);
}

constexpr int kInnerLine = __LINE__ + 1;
[[gnu::always_inline]] inline void Inner() { CaptureCaller(); }

constexpr int kOuterLine = __LINE__ + 2;
[[gnu::noinline]] void Outer() {
  Inner();
  asm volatile("");
}

TEST(SymbolizerTest, ExpandsInlinedCalls) {
  Outer();
  const HostStack stack = Symbolizer().Describe(captured);
  EXPECT_EQ(stack.call, "");
  ASSERT_GT(stack.frames.size(), 2);
  EXPECT_THAT(stack.frames[0].function, HasSubstr("Inner"));
  EXPECT_THAT(stack.frames[0].file, EndsWith("symbolizer_test.cc"));
  EXPECT_EQ(stack.frames[0].line, kInnerLine);
  EXPECT_TRUE(stack.frames[0].inlined);
  EXPECT_EQ(stack.frames[1].function, "warpsan::(anonymous namespace)::Outer()");
  EXPECT_EQ(stack.frames[1].line, kOuterLine);
  EXPECT_FALSE(stack.frames[1].inlined);
  EXPECT_EQ(stack.frames[1].offset, captured[0].position);
  EXPECT_EQ(stack.frames.back().function, "main");
}

TEST(SymbolizerTest, UnreadableFilesGiveModuleAndOffset) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("empty"), "");
  WriteFile(scratch.File("text"), "This is not an ELF file.");
  WriteFile(scratch.File("cut"), ReadFile(WARPSAN_STACK_PROGRAMS "/O3_g").substr(0, 1000));
  ASSERT_EQ(mkfifo(scratch.File("pipe").c_str(), 0600), 0);
  for (const char* name : {"missing", "empty", "text", "cut", "pipe", ""}) {
    const CapturedFrame address = {scratch.File(name), 0x1234};
    const HostStack stack = Symbolizer().Describe({&address, 1});
    ASSERT_EQ(stack.frames.size(), 1);
    EXPECT_EQ(stack.frames[0].module, name);
    EXPECT_EQ(stack.frames[0].offset, 0x1234);
    EXPECT_EQ(stack.frames[0].function + stack.frames[0].file, "");
  }
}

TEST(SymbolizerTest, DropsTheToolByModule) {
  const std::vector<CapturedFrame> addresses = {{"/gone/libwarpsan_inject.so", 1},
                                                {"/gone/libsanitizer-public.so", 2},
                                                {"/gone/libcuda.so.580.65.06", 3},
                                                {"/gone/libcudart.so.13", 4},
                                                {"/gone/libcudart_user.so", 5},
                                                {"/gone/libc.so.6", 6},
                                                {"/gone/program", 7},
                                                {"/gone/libc.so.6", 8}};
  std::vector<uint64_t> offsets;
  for (const HostFrame& frame : Symbolizer().Describe(addresses).frames) {
    offsets.push_back(frame.offset);
  }
  EXPECT_EQ(offsets, (std::vector<uint64_t>{5, 6, 7}));
}

TEST(SymbolizerTest, SurvivesDamagedFiles) {
  const ScratchDirectory scratch;
  const std::string whole = ReadFile(WARPSAN_STACK_PROGRAMS "/O3_g");
  std::vector<CapturedFrame> addresses;
  for (uint64_t offset = 0; offset < 0x5000; offset += 61) {
    addresses.push_back({scratch.File("damaged"), offset});
  }
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::string damaged = whole;
    for (int i = 0; i < 100; ++i) damaged[random() % damaged.size()] = static_cast<char>(random());
    WriteFile(scratch.File("damaged"), damaged);
    EXPECT_FALSE(Symbolizer().Describe(addresses).frames.empty());
  }
}

}  // namespace
}  // namespace warpsan
