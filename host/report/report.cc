#include "host/report/report.h"

#include <filesystem>

#include "absl/strings/str_cat.h"

namespace warpsan {

std::string FullLocation(const Frame& frame) {
  return frame.has_line() ? absl::StrCat(frame.file, ":", frame.line)
                          : absl::StrCat(frame.function, "+0x", absl::Hex(frame.offset));
}

std::string ShortLocation(const Frame& frame) {
  if (!frame.has_line()) return FullLocation(frame);
  return absl::StrCat(std::filesystem::path(frame.file).filename().string(), ":", frame.line);
}

std::string DescribeOperation(AccessType type) {
  const char* scope = type.is_block_scoped() ? "block-scoped " : "";
  if (type.operation() == Operation::kAtomic) return absl::StrCat(scope, "atomic");
  const char* strength = type.is_volatile() ? "volatile " : type.is_atomic() ? "atomic " : "";
  return absl::StrCat(scope, strength, type.is_load() ? "read" : "write");
}

}  // namespace warpsan
