#include "host/recording/recording_file.h"

#include <zstd.h>

#include <bit>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "host/recording/entry_codec.h"

namespace warpsan {
namespace {

// As in PNG, the first byte and the line ends show a transfer that took the file for text.
constexpr std::string_view kMagic = "\x89warpsan\r\n\x1a\n";

constexpr size_t kBlockBytes = size_t{4} << 20;
constexpr size_t kMaxBlockBytes = size_t{1} << 30;
constexpr int kCompressionLevel = 5;

static_assert(std::endian::native == std::endian::little);

std::string Word(uint32_t value) { return {reinterpret_cast<const char*>(&value), sizeof(value)}; }

bool ReadWord(std::istream& stream, uint32_t& value) {
  return stream.read(reinterpret_cast<char*>(&value), sizeof(value)).good();
}

size_t RoughSize(const Entry& entry) {
  constexpr size_t kSmallEntryBytes = 128;
  if (const auto* run = std::get_if<RecordRun>(&entry.content)) {
    return kSmallEntryBytes + run->bytes.size();
  }
  const auto* event = std::get_if<Event>(&entry.content);
  if (const auto* kernel = std::get_if<KernelLoaded>(event)) {
    return kSmallEntryBytes * (1 + kernel->functions.size());
  }
  if (const auto* stack = std::get_if<StackSeen>(event)) {
    return kSmallEntryBytes * (1 + stack->described.AllFrames().size());
  }
  const auto* module = std::get_if<ModuleLoaded>(event);
  return kSmallEntryBytes + (module != nullptr ? module->cubin.size() : 0);
}

}  // namespace

bool IsRecording(std::string_view bytes) { return bytes.starts_with(kMagic); }

absl::StatusOr<std::unique_ptr<RecordingWriter>> RecordingWriter::Create(
    const std::filesystem::path& path) {
  WARPSAN_ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> file, OutputFile::Create(path));
  WARPSAN_RETURN_IF_ERROR(file->Append(std::string(kMagic) + Word(kRecordingVersion)));
  return std::unique_ptr<RecordingWriter>(new RecordingWriter(std::move(file)));
}

void RecordingWriter::Add(Entry entry) {
  if (!status_.ok()) return;
  pending_bytes_ += RoughSize(entry);
  pending_.push_back(std::move(entry));
  if (pending_bytes_ >= kBlockBytes) status_ = WriteBlock();
}

absl::Status RecordingWriter::WriteBlock() {
  pending_bytes_ = 0;
  const std::string plain = EncodeEntries(std::exchange(pending_, {}));
  if (plain.size() > kMaxBlockBytes)
    return absl::OutOfRangeError("cannot record a module of 1 GiB");
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, kCompressionLevel);
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(plain.size()), '\0');
  const size_t size =
      ZSTD_compress2(zstd.get(), frame.data(), frame.size(), plain.data(), plain.size());
  if (ZSTD_isError(size) != 0) {
    return absl::InternalError(absl::StrCat("ZSTD_compress2: ", ZSTD_getErrorName(size)));
  }
  frame.resize(size);
  return file_->Append(Word(size) + frame);
}

absl::Status RecordingWriter::Finish(int program_status) {
  Add({.content = RunEnded{program_status}});
  WARPSAN_RETURN_IF_ERROR(status_);
  if (!pending_.empty()) WARPSAN_RETURN_IF_ERROR(WriteBlock());
  return file_->Commit();
}

absl::StatusOr<std::unique_ptr<RecordingReader>> RecordingReader::Open(
    const std::filesystem::path& path) {
  std::unique_ptr<RecordingReader> reader(new RecordingReader(path));
  std::string magic(kMagic.size(), '\0');
  if (!reader->stream_ || reader->stream_.read(magic.data(), std::ssize(magic)).bad()) {
    return ErrnoStatus("cannot read " + path.string());
  }
  uint32_t version = 0;
  if (magic != kMagic || !ReadWord(reader->stream_, version) || version == 0) {
    return absl::InvalidArgumentError(
        path.string() + " is not a warpsan recording, or its start is damaged; --record makes one");
  }
  if (version > kRecordingVersion) {
    return absl::UnimplementedError(absl::StrCat(
        path.string(), " is a recording of format version ", version,
        ", and this warpsan reads up to ", kRecordingVersion, "; use a newer warpsan"));
  }
  return reader;
}

absl::StatusOr<int> RecordingReader::ForEachEntry(
    const std::function<absl::Status(const Entry&)>& visit) {
  for (;;) {
    WARPSAN_ASSIGN_OR_RETURN(const std::vector<Entry> entries, ReadBlock());
    for (const Entry& entry : entries) {
      if (const auto* end = std::get_if<RunEnded>(&entry.content)) {
        if (stream_.peek() == std::ifstream::traits_type::eof()) return end->program_status;
        return absl::DataLossError("it goes on after the end of the run");
      }
      WARPSAN_RETURN_IF_ERROR(visit(entry));
    }
  }
}

absl::StatusOr<std::vector<Entry>> RecordingReader::ReadBlock() {
  const auto cut_short = [] { return absl::DataLossError("it ends before the run does"); };
  uint32_t size = 0;
  if (!ReadWord(stream_, size)) return cut_short();
  if (size > ZSTD_compressBound(kMaxBlockBytes)) return absl::DataLossError("a block is too long");
  // Both sizes are mere claims. Memory that is left uninitialized costs nothing until it is filled.
  const auto frame = std::make_unique_for_overwrite<char[]>(size);
  if (!stream_.read(frame.get(), size)) return cut_short();

  const uint64_t plain_size = ZSTD_getFrameContentSize(frame.get(), size);
  if (plain_size > kMaxBlockBytes) return absl::DataLossError("a block's header is wrong");
  const auto plain = std::make_unique_for_overwrite<char[]>(plain_size);
  const size_t result = ZSTD_decompress(plain.get(), plain_size, frame.get(), size);
  if (ZSTD_isError(result) != 0) {
    return absl::DataLossError(absl::StrCat("a block is wrong: ", ZSTD_getErrorName(result)));
  }
  return DecodeEntries({plain.get(), result});
}

}  // namespace warpsan
