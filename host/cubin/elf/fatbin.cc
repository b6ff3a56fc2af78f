#include "host/cubin/elf/fatbin.h"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "host/base/bytes.h"

namespace warpsan {
namespace {

using Compression = FatbinEntry::Compression;

constexpr uint32_t kMagic = 0xBA55ED50;

struct FatbinHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_size;
  uint64_t size;  // Of the entries.
};
static_assert(sizeof(FatbinHeader) == 16);

// Options and a file name may follow it, within `header_size`.
struct EntryHeader {
  uint16_t kind;
  uint16_t version;
  uint32_t header_size;
  uint64_t size;  // Of what follows the header, padding included.
  uint32_t compressed_size;
  uint32_t options_offset;
  uint32_t code_version;
  uint32_t architecture;
  uint32_t name_offset;
  uint32_t name_size;
  uint64_t flags;
  uint64_t obfuscation_key;
  uint64_t unpacked_size;  // Only if it is compressed.
};
static_assert(sizeof(EntryHeader) == 64);

constexpr uint64_t kLz4Flag = 1 << 13;
constexpr uint64_t kZstdFlag = 1 << 15;
constexpr uint64_t kArchitectureSpecificFlag = 1 << 20;
constexpr uint64_t kFamilySpecificFlag = 1 << 21;

CodeKind KindOf(const EntryHeader& header) {
  switch (header.kind) {
    case 1:
      return CodeKind::kPtx;
    case 2:
      return CodeKind::kMachineCode;
    case 8:
      return CodeKind::kLtoIr;
    default:
      return CodeKind::kUnknown;
  }
}

std::string_view VariantOf(const EntryHeader& header) {
  if ((header.flags & kArchitectureSpecificFlag) != 0) return "a";
  return (header.flags & kFamilySpecificFlag) != 0 ? "f" : "";
}

Compression CompressionOf(const EntryHeader& header) {
  if ((header.flags & kZstdFlag) != 0) return Compression::kZstd;
  return (header.flags & kLz4Flag) != 0 ? Compression::kLz4 : Compression::kNone;
}

// Takes a header and the body that it describes off the front of `bytes`, and returns the body.
template <typename Header>
absl::StatusOr<std::string_view> TakePart(std::string_view& bytes, Header& header,
                                          const char* what) {
  std::string_view peeked = bytes;
  if (!Take(peeked, header) || header.header_size > bytes.size() ||
      header.size > bytes.size() - header.header_size) {
    return absl::DataLossError(absl::StrCat(what, " is cut short"));
  }
  if (header.header_size < sizeof(Header)) {
    return absl::DataLossError(absl::StrCat(what, " has a malformed header"));
  }
  const std::string_view body = bytes.substr(header.header_size, header.size);
  bytes.remove_prefix(header.header_size + header.size);
  return body;
}

}  // namespace

bool IsFatbin(std::string_view bytes) {
  uint32_t magic = 0;
  return Take(bytes, magic) && magic == kMagic;
}

absl::Status FatbinReader::OpenFatbin() {
  if (!IsFatbin(rest_)) return absl::DataLossError("a fat binary lacks its magic number");
  FatbinHeader header = {};
  WARPSAN_ASSIGN_OR_RETURN(entries_, TakePart(rest_, header, "a fat binary"));
  return absl::OkStatus();
}

absl::StatusOr<bool> FatbinReader::Next(FatbinEntry& entry) {
  while (entries_.empty()) {
    // The linker aligns each fat binary with zeros.
    rest_.remove_prefix(std::min(rest_.find_first_not_of('\0'), rest_.size()));
    if (rest_.empty()) return false;
    WARPSAN_RETURN_IF_ERROR(OpenFatbin());
  }
  EntryHeader header = {};
  const std::string_view from_header = entries_;
  WARPSAN_ASSIGN_OR_RETURN(const std::string_view body,
                           TakePart(entries_, header, "an entry of a fat binary"));
  entry = {.kind = KindOf(header),
           .architecture = header.architecture,
           .variant = VariantOf(header),
           .compression = CompressionOf(header),
           .whole = from_header.substr(0, from_header.size() - entries_.size()),
           .stored = body,
           .unpacked_size = body.size()};
  if (entry.compression == Compression::kNone) return true;
  if (header.compressed_size > body.size()) {
    return absl::DataLossError("a compressed entry of a fat binary is cut short");
  }
  entry.stored = body.substr(0, header.compressed_size);
  entry.unpacked_size = header.unpacked_size;
  return true;
}

FatbinWriter::FatbinWriter(std::string_view fatbin)
    : bytes_(fatbin.substr(0, sizeof(FatbinHeader))) {
  bytes_.resize(sizeof(FatbinHeader));
}

void FatbinWriter::Add(const FatbinEntry& entry, const std::optional<std::string>& contents) {
  constexpr size_t kAlignment = 8;
  if (!contents) {
    bytes_.append(entry.whole);
    return;
  }
  std::string_view rest = entry.whole;
  EntryHeader header = {};
  Take(rest, header);
  header.size = (contents->size() + kAlignment - 1) / kAlignment * kAlignment;
  header.compressed_size = header.unpacked_size = 0;
  header.flags &= ~(kLz4Flag | kZstdFlag);
  bytes_.append(reinterpret_cast<const char*>(&header), sizeof(header))
      .append(rest.substr(0, header.header_size - sizeof(header)))
      .append(*contents)
      .append(header.size - contents->size(), '\0');
}

std::string FatbinWriter::Finish() {
  FatbinHeader header = {};
  std::memcpy(&header, bytes_.data(), sizeof(header));
  header.header_size = sizeof(header);
  header.size = bytes_.size() - sizeof(header);
  std::memcpy(bytes_.data(), &header, sizeof(header));
  return std::move(bytes_);
}

absl::StatusOr<std::string> Unpack(const FatbinEntry& entry) {
  const std::string_view stored = entry.stored;
  if (entry.compression == Compression::kNone) return std::string(stored);
  if (std::max<uint64_t>(stored.size(), entry.unpacked_size) > LZ4_MAX_INPUT_SIZE) {
    return absl::ResourceExhaustedError("a module is too large to decompress");
  }
  std::string bytes(entry.unpacked_size, '\0');
  size_t size = 0;
  if (entry.compression == Compression::kZstd) {
    size = ZSTD_decompress(bytes.data(), bytes.size(), stored.data(), stored.size());
    if (ZSTD_isError(size) != 0) {
      return absl::DataLossError(
          absl::StrCat("a module's zstd data is wrong: ", ZSTD_getErrorName(size)));
    }
  } else {
    const int result =
        LZ4_decompress_safe(stored.data(), bytes.data(), static_cast<int>(stored.size()),
                            static_cast<int>(bytes.size()));
    if (result < 0) return absl::DataLossError("a module's LZ4 data is wrong");
    size = result;
  }
  if (size != bytes.size()) return absl::DataLossError("a module is shorter than its header says");
  return bytes;
}

}  // namespace warpsan
