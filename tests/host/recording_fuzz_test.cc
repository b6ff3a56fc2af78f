// Recordings that are damaged at each layer: the file, the CBOR beneath the checksum, the entries'
// fields, and the records. A replay must end with an error or a result.

#include <gmock/gmock.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <functional>
#include <nlohmann/json.hpp>
#include <random>

#include "host/output/json_format.h"
#include "host/recording/entry_codec.h"
#include "host/recording/record_codec.h"
#include "host/recording/replay.h"
#include "host/report/text_format.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/random_pipeline.h"
#include "tests/support/mutate.h"
#include "tests/support/process.h"

namespace warpsan {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

constexpr int kRounds = 150;
constexpr size_t kHeaderBytes = 16;
constexpr size_t kMemoryLimit = size_t{64} << 20;
constexpr uintmax_t kMaxSampleBytes = 32 << 10;

std::vector<std::filesystem::path> SmallRecordings() {
  std::vector<std::filesystem::path> paths;
  for (const auto& file : std::filesystem::directory_iterator("tests/recordings")) {
    if (file.path().extension() == ".wsr" && file.file_size() <= kMaxSampleBytes)
      paths.push_back(file.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<Entry> EntriesOf(const std::filesystem::path& path) {
  std::vector<Entry> entries;
  const auto keep = [&](const Entry& entry) {
    entries.push_back(entry);
    return absl::OkStatus();
  };
  const int status = RecordingReader::Open(path).value()->ForEachEntry(keep).value();
  entries.push_back({.content = RunEnded{status}});
  return entries;
}

std::vector<WarpEvent> Decode(const std::string& bytes) {
  std::vector<WarpEvent> records;
  for (RecordDecoder decoder(bytes); !decoder.done();) records.push_back(decoder.Next().value());
  return records;
}

// A recording whose one block is sound, whatever that holds.
std::string FileOf(const std::string& cbor) {
  std::string frame(ZSTD_compressBound(cbor.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), cbor.data(), cbor.size(), 1));
  const auto size = static_cast<uint32_t>(frame.size());
  return ReadFile("tests/recordings/reduce.fixed.wsr").substr(0, kHeaderBytes) +
         std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + frame;
}

class RecordingFuzz : public testing::Test {
 protected:
  // Prints the findings too, as the command does.
  absl::Status ReplayBytes(const std::string& bytes) {
    WriteFile(scratch_.File("run.wsr"), bytes);
    WARPSAN_ASSIGN_OR_RETURN(const auto reader, RecordingReader::Open(scratch_.File("run.wsr")));
    Findings findings(SourceFiles({}));
    const absl::StatusOr<int> status = Replay(*reader, kMemoryLimit, findings);
    const TextFormat format(false);
    std::string text = format.Ending(findings.Summarize(), true);
    for (const Report& report : findings.reports()) text += format.Race(report);
    EXPECT_THAT(text, testing::Not(HasSubstr("\x1b")));
    EXPECT_TRUE(Json::accept(FormatJson(findings.Result(Level::kInfo))));
    return status.status();
  }

  // Returns how many of the damaged recordings were replayed to their end.
  int Fuzz(const std::function<std::string(const std::filesystem::path&)>& damage) {
    const std::vector<std::filesystem::path> samples = SmallRecordings();
    int whole = 0;
    for (int round = 0; round < kRounds; ++round) {
      const std::filesystem::path& sample = Pick(samples);
      SCOPED_TRACE(testing::Message() << "round " << round << " with " << sample);
      const absl::Status status = ReplayBytes(damage(sample));
      EXPECT_TRUE(status.ok() || !status.message().empty());
      whole += status.ok() ? 1 : 0;
    }
    return whole;
  }

  int FuzzEntries(const std::function<void(std::vector<Entry>&)>& damage) {
    return Fuzz([&](const std::filesystem::path& sample) {
      std::vector<Entry> entries = EntriesOf(sample);
      damage(entries);
      return FileOf(EncodeEntries(std::move(entries)));
    });
  }

  template <typename Range>
  auto Pick(Range& range) -> decltype(range[0]) {
    return range[random_() % range.size()];
  }

  RecordRun& PickRun(std::vector<Entry>& entries) {
    for (;;) {
      auto* run = std::get_if<RecordRun>(&Pick(entries).content);
      if (run != nullptr && !run->bytes.empty()) return *run;
    }
  }

  // Near the old value, or near a power of two, where a limit may lie.
  uint64_t Another(uint64_t number) {
    const uint64_t power = uint64_t{1} << random_() % 64;
    const std::array<uint64_t, 8> choices = {0,     number + 1, number - 1, number ^ power,
                                             power, power - 1,  0 - power,  random_() % 64};
    return Pick(choices);
  }

  // Keeps the value's type, so that the codec lets it through.
  void DamageValue(Json& value) {
    if (value.is_number()) {
      value = Another(value);
    } else if (value.is_binary()) {
      const std::string bytes =
          Mutate({value.get_binary().begin(), value.get_binary().end()}, random_);
      value = Json::binary({bytes.begin(), bytes.end()});
    } else if (value.is_structured() && !value.empty()) {
      DamageValue(*std::next(value.begin(), random_() % value.size()));
    }
  }

  // Keeps each field within what the codec lets through.
  void DamageRecord(WarpEvent& record, const WarpEvent& other) {
    switch (random_() % 11) {
      case 0:
        record.operation = random_() % 2 == 0 ? other.operation : AnyOperation();
        record.size = std::max<uint32_t>(other.size, 1);
        break;
      case 1:
        record.launch = LaunchTag(Another(record.launch));
        break;
      case 2:
        record.block = Another(record.block);
        break;
      case 3:
        record.warp = random_() % kMaxWarps;
        break;
      case 4:
        record.lanes = std::max<LaneMask>(Another(record.lanes), 1);
        break;
      case 5:
        record.pc = random_() % 2 == 0 ? other.pc : Another(record.pc);
        break;
      case 6:
        record.argument = Another(record.argument);
        break;
      case 7:
        record.shared = random_() % 2 == 0;
        record.size = std::min<uint32_t>(1U << random_() % 6, kMaxAccessBytes);
        break;
      case 8:
      case 9:
        DamageTransfer(record.transfer);
        break;
      default:
        const uint64_t shift = Another(0);
        ForLanes(random_() | random_(), [&](int lane) { record.addresses[lane] += shift; });
    }
    if (record.operation != Operation::kAllocate) record.argument &= 0xFFFF'FFFF;
    if (HasMbarrier(record.operation)) record.argument = static_cast<uint16_t>(record.argument);
  }

  Operation AnyOperation() {
    return static_cast<Operation>(random_() % (static_cast<uint32_t>(Operation::kAllocate) + 1));
  }

  void DamageTransfer(Transfer& transfer) {
    Transfer::End& end = transfer.ends[random_() % 2];
    if (random_() % 3 == 0) end.address = Another(end.address);
    if (random_() % 3 == 0) end.bytes = Another(end.bytes);
    if (random_() % 3 == 0) end.shared = !end.shared;
    if (random_() % 3 == 0) transfer.mbarrier = Another(transfer.mbarrier);
    if (random_() % 3 == 0) transfer.multicast = Another(transfer.multicast);
    if (random_() % 3 == 0) transfer.form = random_() % (kAllMmaForms + 1);
  }

  std::string EncodeDamaged(std::vector<WarpEvent> records) {
    for (uint32_t count = 1U << random_() % 8; count > 0; --count) {
      if (random_() % 4 == 0) DamageOrder(records);
      DamageRecord(Pick(records), Pick(records));
    }
    RecordEncoder encoder;
    for (const WarpEvent& record : records) encoder.Add(record);
    return encoder.Take();
  }

  // Drops, repeats or swaps elements.
  template <typename T>
  void DamageOrder(std::vector<T>& list) {
    const auto place = list.begin() + random_() % list.size();
    const uint32_t how = random_() % 3;
    if (how == 0 && list.size() > 1) {
      list.erase(place);
    } else if (how == 1) {
      list.insert(place, T(Pick(list)));
    } else {
      std::swap(*place, Pick(list));
    }
  }

  std::mt19937 random_{FuzzSeed()};
  ScratchDirectory scratch_;
};

TEST_F(RecordingFuzz, AnUndamagedCopyIsReplayed) {
  EXPECT_EQ(ReplayBytes(FileOf(EncodeEntries(EntriesOf("tests/recordings/reduce.racy.wsr")))),
            absl::OkStatus());
}

TEST_F(RecordingFuzz, FileBytes) {
  const int whole = Fuzz([&](const auto& sample) { return Mutate(ReadFile(sample), random_); });
  EXPECT_LT(whole, kRounds / 10);
}

TEST_F(RecordingFuzz, CborBytes) {
  const int whole = Fuzz([&](const auto& sample) {
    // The cubins and the records are most of the bytes, so the damage is aimed at a key.
    const std::string cbor = EncodeEntries(EntriesOf(sample));
    const size_t key = cbor.rfind("process", cbor.find("process") + random_() % cbor.size());
    const size_t start = key - std::min<size_t>(key, random_() % 64);
    const size_t end = std::min(start + 32, cbor.size());
    return FileOf(cbor.substr(0, start) + Mutate(cbor.substr(start, end - start), random_) +
                  cbor.substr(end));
  });
  EXPECT_LT(whole, kRounds);
}

TEST_F(RecordingFuzz, EntryFields) {
  const int whole = Fuzz([&](const auto& sample) {
    Json entries = Json::from_cbor(EncodeEntries(EntriesOf(sample)));
    for (uint32_t count = 1 + random_() % 4; count > 0; --count) DamageValue(entries);
    std::string cbor;
    Json::to_cbor(entries, cbor);
    return FileOf(cbor);
  });
  EXPECT_GT(whole, kRounds / 10);
  EXPECT_LT(whole, kRounds);
}

TEST_F(RecordingFuzz, EntryOrder) {
  const int whole = FuzzEntries([&](std::vector<Entry>& entries) {
    for (uint32_t count = 1 + random_() % 3; count > 0; --count) DamageOrder(entries);
  });
  EXPECT_GT(whole, kRounds / 20);
  EXPECT_LT(whole, kRounds);
}

TEST_F(RecordingFuzz, RecordBytes) {
  const int whole = FuzzEntries([&](std::vector<Entry>& entries) {
    RecordRun& run = PickRun(entries);
    run.bytes = Mutate(run.bytes, random_);
  });
  EXPECT_GT(whole, 0);
  EXPECT_LT(whole, kRounds);
}

TEST_F(RecordingFuzz, Records) {
  const int whole = FuzzEntries([&](std::vector<Entry>& entries) {
    RecordRun& run = PickRun(entries);
    run.bytes = EncodeDamaged(Decode(run.bytes));
  });
  EXPECT_GT(whole, kRounds / 2);
}

TEST_F(RecordingFuzz, RecordsOfPipelines) {
  for (int round = 0; round < 4 * kRounds; ++round) {
    SCOPED_TRACE(round);
    const auto seed = static_cast<uint32_t>(random_());
    Program program = RandomPipeline(seed, {.flags = round % 2 == 0, .any_lanes = true}).Assemble();
    program.records = Decode(EncodeDamaged(program.records));
    EXPECT_EQ(RunEngine(program, CpuWorkspace(kMemoryLimit), {.seed = seed}).ended.size(), 1);
  }
}

TEST_F(RecordingFuzz, AFloatIsNoInteger) {
  Json entries = Json::from_cbor(EncodeEntries({{.content = RunEnded{0}}}));
  entries.at(0).at("program_status") = 1e300;
  std::string cbor;
  Json::to_cbor(entries, cbor);
  EXPECT_THAT(std::string(ReplayBytes(FileOf(cbor)).message()), HasSubstr("not an integer"));
}

TEST_F(RecordingFuzz, DeepCborDoesNotOverflowTheStack) {
  // Arrays of one item; arrays, byte strings and text of indefinite length; tags.
  for (const char opening : {'\x81', '\x9f', '\x5f', '\x7f', '\xc6'}) {
    EXPECT_TRUE(absl::IsDataLoss(ReplayBytes(FileOf(std::string(1 << 20, opening)))));
  }
}

TEST_F(RecordingFuzz, WideCborDoesNotFillTheMemory) {
  const std::string empty_maps = std::string("\x9a\x01\0\0\0", 5) + std::string(1 << 24, '\xa0');
  EXPECT_THAT(std::string(ReplayBytes(FileOf(empty_maps)).message()), HasSubstr("too many items"));
}

}  // namespace
}  // namespace warpsan
