// Fat binaries, in which nvcc packs the device code of one source file for each architecture.
// NVIDIA does not document the format: the layout is that of what nvcc 13 writes.

#ifndef WARPSAN_HOST_CUBIN_ELF_FATBIN_H_
#define WARPSAN_HOST_CUBIN_ELF_FATBIN_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "host/base/status.h"

namespace warpsan {

enum class CodeKind : uint8_t { kMachineCode, kPtx, kLtoIr, kUnknown };

struct FatbinEntry {
  enum class Compression : uint8_t { kNone, kLz4, kZstd };

  CodeKind kind = CodeKind::kUnknown;
  uint32_t architecture = 0;
  std::string_view variant;  // "a" for sm_90a, "f" for sm_100f.
  Compression compression = Compression::kNone;
  std::string_view whole;  // With its header.
  std::string_view stored;
  uint64_t unpacked_size = 0;  // As the entry claims.
};

bool IsFatbin(std::string_view bytes);

// Reads the entries of fat binaries that follow one another, as they do in a program's section.
// The bytes need not be trusted, and must outlive the entries.
class FatbinReader {
 public:
  explicit FatbinReader(std::string_view bytes) : rest_(bytes) {}

  // False at the end. DataLoss at damage.
  absl::StatusOr<bool> Next(FatbinEntry& entry);

 private:
  absl::Status OpenFatbin();

  std::string_view entries_;  // What is left of the open fat binary.
  std::string_view rest_;     // What follows it.
};

// Makes one fat binary of the entries of another.
class FatbinWriter {
 public:
  // `fatbin` is the other one.
  explicit FatbinWriter(std::string_view fatbin);

  // With `contents`, those take the place of the entry's own, and are not compressed.
  void Add(const FatbinEntry& entry, const std::optional<std::string>& contents);
  std::string Finish();

 private:
  std::string bytes_;
};

// Allocates `unpacked_size` bytes, which is for the caller to bound.
absl::StatusOr<std::string> Unpack(const FatbinEntry& entry);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_ELF_FATBIN_H_
