// The watch on the host's accesses, under a real warpsan and a stand-in for the driver.

#include <gmock/gmock.h>

#include <array>
#include <csignal>
#include <string>
#include <vector>

#include "host/watch/x86_access.h"
#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

using testing::HasSubstr;

CheckedRun CheckPart(const std::string& part, std::vector<std::string> options = {}) {
  options.insert(options.end(),
                 {"--require-cuda-init=no", Built("tests/bin/watched_program"), part});
  return Check(options);
}

class WatchedPart : public testing::TestWithParam<std::string> {};

TEST_P(WatchedPart, WorksAsItDoesAloneAndIsReportedOnlyIfItRaces) {
  const CheckedRun run = CheckPart(GetParam());
  SCOPED_TRACE(run.err);
  EXPECT_THAT(run.Gaps(), testing::IsEmpty());
  if (!GetParam().starts_with("racy")) {
    EXPECT_EQ(run.status, 0);
    return;
  }
  EXPECT_EQ(run.status, 66);
  EXPECT_THAT(run.Races(),
              testing::ElementsAre(testing::StartsWith("error unordered-host-access")));
  EXPECT_THAT(run.err, HasSubstr("// " + GetParam()));
  EXPECT_THAT(run.err, HasSubstr(" by the host at "));
}

INSTANTIATE_TEST_SUITE_P(, WatchedPart,
                         testing::Values("racy_write", "racy_read", "racy_wide_store",
                                         "racy_long_fill", "racy_long_copy", "racy_system_call",
                                         "racy_beside_handler", "waited", "neighbours",
                                         "system_calls_beside", "short_read", "handler_that_jumps",
                                         "blocked_signals", "old_handler", "semaphore", "futex",
                                         "long_string", "late_library", "child"),
                         [](const auto& test) { return test.param; });

TEST(Watch, AFaultOfTheProgramStillEndsIt) { EXPECT_EQ(CheckPart("crash").status, 128 + SIGSEGV); }

TEST(Watch, AnOptionTurnsItOff) {
  EXPECT_EQ(CheckPart("racy_write", {"--ignore-host-accesses"}).status, 0);
}

TEST(Watch, ARecordingHasItsAccesses) {
  const ScratchDirectory scratch;
  const CheckedRun live = CheckPart("racy_read", {"--record", scratch.File("run.wsr")});
  const CheckedRun replayed = Check({"replay", scratch.File("run.wsr")});
  EXPECT_EQ(replayed.status, 66) << replayed.err;
  EXPECT_EQ(replayed.Races(), live.Races());
}

TEST(X86Access, MovesHaveTheirSizeAndTheRestOneByte) {
  const auto bytes = [](std::array<uint8_t, 6> code) { return DecodeAccess(code.data()).bytes; };
  EXPECT_EQ(bytes({0x88, 0x07}), 1);                           // mov %al, (%rdi)
  EXPECT_EQ(bytes({0x66, 0x89, 0x07}), 2);                     // mov %ax, (%rdi)
  EXPECT_EQ(bytes({0x41, 0x8B, 0x00}), 4);                     // mov (%r8), %eax
  EXPECT_EQ(bytes({0x48, 0x89, 0x07}), 8);                     // mov %rax, (%rdi)
  EXPECT_EQ(bytes({0xF3, 0x0F, 0x11, 0x07}), 4);               // movss
  EXPECT_EQ(bytes({0x0F, 0x11, 0x07}), 16);                    // movups
  EXPECT_EQ(bytes({0xC5, 0xFE, 0x7F, 0x07}), 32);              // vmovdqu %ymm0
  EXPECT_EQ(bytes({0x62, 0xE1, 0xFE, 0x48, 0x7F, 0x07}), 64);  // vmovdqu64 %zmm16
  EXPECT_EQ(bytes({0x62, 0xE1, 0x7F, 0x49, 0x7F, 0x07}), 1);   // The same under a mask.
  EXPECT_EQ(bytes({0x01, 0x07}), 1);                           // add %eax, (%rdi)
}

}  // namespace
}  // namespace warpsan
