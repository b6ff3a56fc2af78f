// What warpsan inspect does with bad input, and with output that cannot be written.

#include <gmock/gmock.h>
#include <sys/stat.h>
#include <zstd.h>

#include <cstring>
#include <random>

#include "host/cubin/elf/fatbin.h"
#include "host/inspect/module_summary.h"
#include "tests/support/checked_run.h"
#include "tests/support/mutate.h"

namespace warpsan {
namespace {

using testing::HasSubstr;

// Offsets in a fat binary, up to the end of its first entry's fixed header.
constexpr size_t kFatbinSize = 8;
constexpr size_t kEntry = 16;
constexpr size_t kEntryHeaderSize = kEntry + 4;
constexpr size_t kEntrySize = kEntry + 8;
constexpr size_t kCompressedSize = kEntry + 16;
constexpr size_t kUnpackedSize = kEntry + 56;
constexpr size_t kHeadersEnd = kEntry + 64;

std::string PackedBytes(const std::string& name) {
  return ReadFile(Built("tests/cli/fatbins/" + name));
}

template <typename T>
std::string With(std::string bytes, size_t offset, T value) {
  std::memcpy(&bytes.at(offset), &value, sizeof(value));
  return bytes;
}

// Where the first entry's contents start: its header may hold the source file's name.
size_t ContentsOf(const std::string& fatbin) {
  uint32_t header_size = 0;
  std::memcpy(&header_size, &fatbin.at(kEntryHeaderSize), sizeof(header_size));
  return kEntry + header_size;
}

std::string Half(const std::string& bytes) { return bytes.substr(0, bytes.size() / 2); }

CheckedRun TryToInspect(const std::string& bytes) {
  const ScratchDirectory scratch;
  WriteFile(scratch.File("input"), bytes);
  return Check({"inspect", scratch.File("input")});
}

void ExpectRefused(const CheckedRun& run, const std::string& cause) {
  EXPECT_EQ(run.status, 2) << cause;
  EXPECT_THAT(run.err, HasSubstr(cause));
  EXPECT_EQ(run.out, "");
  EXPECT_TRUE(run.json.is_discarded());
}

void ExpectFailure(const std::string& bytes, const std::string& cause) {
  const CheckedRun run = TryToInspect(bytes);
  EXPECT_EQ(run.status, 125) << cause;
  EXPECT_THAT(run.err, HasSubstr(cause));
  EXPECT_THAT(run.json.at("failure").dump(), HasSubstr(cause));
}

TEST(InspectInput, WhatHoldsNoDeviceCodeIsRefused) {
  const ScratchDirectory scratch;
  ASSERT_EQ(mkfifo(scratch.File("pipe").c_str(), 0600), 0);
  ExpectRefused(Check({"inspect"}), "FILE is required");
  ExpectRefused(Check({"inspect", "absent\x1b"}), "cannot read absent\\x1b: No such file");
  ExpectRefused(Check({"inspect", "tests"}), "cannot read tests: Is a directory");
  ExpectRefused(Check({"inspect", scratch.File("pipe")}), "not a regular file");
  ExpectRefused(TryToInspect(""), "input is empty");
  ExpectRefused(TryToInspect("text\n"), "input is not a cubin, a fat binary, a recording");
  ExpectRefused(Check({"inspect", "/bin/sh"}), "/bin/sh has no device code");
  ExpectRefused(TryToInspect(With(ReadFile("tests/recordings/reduce.racy.wsr"), 12, 99)),
                "use a newer warpsan");
}

TEST(InspectInput, ATruncatedFileFails) {
  ExpectFailure(Half(PackedBytes("many.fatbin")), "input is damaged: a fat binary is cut short");
  ExpectFailure(Half(PackedBytes("linked.so")), "input is damaged: malformed ELF image");
  ExpectFailure(Half(ReadFile(Built("tests/cubin/cubins/calls.90.O3.cubin"))),
                "input is damaged: malformed ELF image");
  ExpectFailure(Half(ReadFile("tests/recordings/reduce.racy.wsr")),
                "input is damaged: it ends before the run does");
}

TEST(InspectInput, AMalformedFatBinaryFails) {
  const std::string zstd = PackedBytes("size.fatbin");
  ExpectFailure(With(zstd, kEntryHeaderSize, 0U), "has a malformed header");
  ExpectFailure(With(zstd, kEntrySize, ~uint64_t{0}), "an entry of a fat binary is cut short");
  ExpectFailure(With(zstd, kCompressedSize, ~0U),
                "a compressed entry of a fat binary is cut short");
  ExpectFailure(With(zstd, ContentsOf(zstd), 0U), "zstd data is wrong");
  ExpectFailure(With(zstd, kUnpackedSize, 1U << 20), "shorter than its header says");
  ExpectFailure(With(PackedBytes("speed.fatbin"), kUnpackedSize, 64U), "LZ4 data is wrong");
  const std::string plain = PackedBytes("none.fatbin");
  ExpectFailure(With(plain, ContentsOf(plain), 0U), "a module is wrong: not an ELF image");
}

TEST(InspectInput, WhatPrecedesTheDamageIsListed) {
  const CheckedRun run =
      TryToInspect(PackedBytes("none.fatbin") + std::string(8, '\0') +
                   With(PackedBytes("ptx.fatbin"), kEntry, uint16_t{99}) + "garbage");
  EXPECT_EQ(run.status, 125);
  EXPECT_THAT(run.err, HasSubstr("lacks its magic number"));
  EXPECT_THAT(run.out, HasSubstr("sample::Reverse"));
  EXPECT_THAT(run.out, testing::EndsWith("code of a kind that warpsan does not know\n"));
  EXPECT_EQ(run.json.at("modules").size(), 3);
}

TEST(InspectInput, ADecompressionBombFails) {
  const std::string cause = "input cannot be inspected: a module of ";
  ExpectFailure(With(PackedBytes("size.fatbin"), kUnpackedSize, uint64_t{1} << 40), cause);

  // Each of these is a sound cubin, and small enough by itself.
  std::string cubin = ReadFile(Built("tests/cubin/cubins/calls.90.O3.cubin"));
  cubin.resize(size_t{48} << 20);
  std::string frame(size_t{1} << 20, '\0');
  const size_t size = ZSTD_compress(frame.data(), frame.size(), cubin.data(), cubin.size(), 1);
  std::string fatbin = PackedBytes("size.fatbin");
  fatbin = fatbin.substr(0, ContentsOf(fatbin)) + frame.substr(0, size);
  fatbin = With(With(fatbin, kFatbinSize, fatbin.size() - kEntry), kEntrySize, size);
  fatbin =
      With(With(fatbin, kCompressedSize, static_cast<uint32_t>(size)), kUnpackedSize, cubin.size());
  EXPECT_EQ(TryToInspect(fatbin).status, 0);
  ExpectFailure(fatbin + fatbin + fatbin + fatbin, cause);
}

TEST(InspectInput, OutputThatCannotBeWrittenFails) {
  const ScratchDirectory scratch;
  const std::string input = scratch.File("input");
  WriteFile(input, PackedBytes("none.fatbin"));
  EXPECT_EQ(RunWarpsan({"inspect", "--json", scratch.File("absent/x"), input}).status, 2);
  EXPECT_THAT(RunWarpsan({"inspect", "--json", input, input}).err, HasSubstr("would overwrite"));
  for (const Finished& run : {RunWarpsan({"inspect", "--json", "/dev/full", input}),
                              RunProgram({"/bin/sh", "-c", R"("$0" inspect "$1" >/dev/full)",
                                          Built("bin/warpsan"), input})}) {
    EXPECT_EQ(run.status, 125);
    EXPECT_THAT(run.err, HasSubstr("No space left"));
  }
}

absl::Status ReadEverything(std::string_view bytes) {
  constexpr uint64_t kMaxUnpackedBytes = 1 << 20;
  FatbinReader reader(bytes);
  for (FatbinEntry entry;;) {
    WARPSAN_ASSIGN_OR_RETURN(const bool found, reader.Next(entry));
    if (!found) return absl::OkStatus();
    EXPECT_GE(entry.stored.data(), bytes.data());
    EXPECT_LE(entry.stored.data() + entry.stored.size(), bytes.data() + bytes.size());
    if (entry.kind != CodeKind::kMachineCode || entry.unpacked_size > kMaxUnpackedBytes) continue;
    WARPSAN_ASSIGN_OR_RETURN(std::string cubin, Unpack(entry));
    EXPECT_EQ(cubin.size(), entry.unpacked_size);
    WARPSAN_RETURN_IF_ERROR(Summarize({.cubin = std::move(cubin)}).status());
  }
}

TEST(InspectInput, DamagedFatBinariesAreRefusedOrRead) {
  constexpr int kRounds = 600;
  std::mt19937 random(FuzzSeed());
  for (const char* name : {"none.fatbin", "size.fatbin", "speed.fatbin"}) {
    const std::string whole = PackedBytes(name);
    int accepted = 0;
    for (int round = 0; round < kRounds; ++round) {
      // Every other round is aimed at the headers.
      const size_t end = round % 2 == 0 ? kHeadersEnd : whole.size();
      const absl::Status status =
          ReadEverything(Mutate(whole.substr(0, end), random) + whole.substr(end));
      ASSERT_TRUE(status.ok() || absl::IsDataLoss(status)) << name << " " << round << " " << status;
      accepted += status.ok() ? 1 : 0;
    }
    EXPECT_GT(accepted, kRounds / 20) << name;
    EXPECT_LT(accepted, kRounds) << name;
  }
}

}  // namespace
}  // namespace warpsan
