// A file that holds device code, whatever its kind, as a sequence of modules.

#ifndef WARPSAN_HOST_INSPECT_CODE_FILE_H_
#define WARPSAN_HOST_INSPECT_CODE_FILE_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/mapped_file.h"
#include "host/base/status.h"
#include "host/cubin/elf/fatbin.h"
#include "host/recording/recording_file.h"

namespace warpsan {

struct StoredModule {
  CodeKind kind = CodeKind::kMachineCode;
  uint32_t architecture = 0;  // Only a fat binary tells this and the variant.
  std::string_view variant;
  std::string cubin;  // Only of machine code.
};

class CodeFile {
 public:
  using Visitor = std::function<absl::Status(StoredModule)>;

  // Refuses a file of another kind, and a program with no device code. DataLoss means a file of the
  // right kind that is damaged. The other errors name the file.
  static absl::StatusOr<CodeFile> Open(const std::filesystem::path& path);

  // Unpacks one module at a time, and stops at the first error, be it the visitor's. Call it once.
  // ResourceExhausted if the file unpacks to far more than any real one of its size.
  absl::Status ForEachModule(const Visitor& visit);

 private:
  explicit CodeFile(MappedFile file);

  absl::Status FindCode(const std::string& name);
  absl::Status Spend(uint64_t unpacked_size);
  absl::Status VisitFatbins(std::string_view bytes, const Visitor& visit);
  absl::Status VisitRecording(const Visitor& visit);

  MappedFile file_;
  uint64_t budget_;
  // With neither of these, the file is a cubin.
  std::unique_ptr<RecordingReader> recording_;
  std::vector<std::string_view> fatbins_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INSPECT_CODE_FILE_H_
