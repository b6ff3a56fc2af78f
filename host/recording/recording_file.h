// The file around the entries: a header, then blocks that are compressed and checked one by one. So
// a reader never acts on damaged data, and has everything from before the damage.

#ifndef WARPSAN_HOST_RECORDING_RECORDING_FILE_H_
#define WARPSAN_HOST_RECORDING_RECORDING_FILE_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "host/base/output_file.h"
#include "host/base/status.h"
#include "host/recording/entry.h"

namespace warpsan {

// Rises whenever an older reader could misread the file.
inline constexpr uint32_t kRecordingVersion = 2;

// Whether a file that starts with `bytes` means to be a recording.
bool IsRecording(std::string_view bytes);

class RecordingWriter {
 public:
  static absl::StatusOr<std::unique_ptr<RecordingWriter>> Create(const std::filesystem::path& path);

  // After an error, later entries are dropped and Finish returns it.
  void Add(Entry entry);

  // Puts the file in its place.
  absl::Status Finish(int program_status);

 private:
  explicit RecordingWriter(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}
  absl::Status WriteBlock();

  std::unique_ptr<OutputFile> file_;
  std::vector<Entry> pending_;
  size_t pending_bytes_ = 0;
  absl::Status status_;
};

class RecordingReader {
 public:
  // Refuses a file that is no recording, or a newer one.
  static absl::StatusOr<std::unique_ptr<RecordingReader>> Open(const std::filesystem::path& path);

  // Visits the entries before RunEnded, and returns the program's status from that. Stops at the
  // visitor's first error, or with DataLoss at damage. Call it once.
  absl::StatusOr<int> ForEachEntry(const std::function<absl::Status(const Entry&)>& visit);

 private:
  explicit RecordingReader(const std::filesystem::path& path) : stream_(path, std::ios::binary) {}

  absl::StatusOr<std::vector<Entry>> ReadBlock();

  std::ifstream stream_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_RECORDING_RECORDING_FILE_H_
