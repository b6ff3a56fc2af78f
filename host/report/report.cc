#include "host/report/report.h"

#include <filesystem>

#include "absl/strings/str_cat.h"

namespace warpsan {

uint64_t Summary::filtered() const {
  uint64_t count = 0;
  for (const IncompleteKernel& kernel : incomplete)
    count += kernel.is_filtered() ? kernel.launches : 0;
  return count;
}

Frame FrameOf(const HostFrame& frame) {
  return {frame.file.empty() ? frame.module : frame.function, frame.file, frame.line,
          static_cast<uint32_t>(frame.offset), frame.inlined};
}

std::string FullLocation(const Frame& frame) {
  return frame.has_line() ? absl::StrCat(frame.file, ":", frame.line)
                          : absl::StrCat(frame.function, "+0x", absl::Hex(frame.offset));
}

std::string ShortLocation(const Frame& frame) {
  if (!frame.has_line()) return FullLocation(frame);
  return absl::StrCat(std::filesystem::path(frame.file).filename().string(), ":", frame.line);
}

std::string PlaceOf(const CallPath& path) { return ShortLocation(path.location()); }

const char* OperationName(AccessType type) {
  if (type.via() == Via::kLifetime) return type.is_load() ? "start" : "exit";
  return type.is_load() ? "read" : type.is_store() ? "write" : "atomic";
}

const char* IssuerOf(AccessType type) {
  const bool reduces = type.operation() == Operation::kAtomic;
  if (type.via() == Via::kCopy) return "cp.async";
  if (type.via() == Via::kMma) return "wgmma";
  if (type.via() == Via::kAsyncStore) return reduces ? "red.async" : "st.async";
  return reduces ? "bulk reduction" : "bulk copy";
}

const char* WaitFor(AccessType type) {
  if (type.via() == Via::kCopy) return "cp.async.wait_group";
  if (type.via() == Via::kMma) return "wgmma.wait_group";
  if (type.is_attached()) return "mbarrier.try_wait";
  return type.is_load() ? "cp.async.bulk.wait_group.read" : "cp.async.bulk.wait_group";
}

std::string DescribeOperation(AccessType type) {
  if (type.via() == Via::kMbarrier) {
    return type.is_store() ? "mbarrier init or invalidation" : "mbarrier arrival or wait";
  }
  if (type.is_async()) return absl::StrCat("asynchronous ", OperationName(type));
  const char* scope = type.is_block_scoped() ? "block-scoped " : "";
  if (type.operation() == Operation::kAtomic) return absl::StrCat(scope, "atomic");
  const char* strength = type.is_volatile() ? "volatile " : type.is_atomic() ? "atomic " : "";
  return absl::StrCat(scope, strength, OperationName(type));
}

}  // namespace warpsan
