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

std::set<Gap> Summary::OpenGaps() const {
  std::set<Gap> gaps;
  for (const IncompleteKernel& kernel : incomplete) {
    if (!kernel.excused) gaps.insert(kernel.gaps.begin(), kernel.gaps.end());
  }
  for (const Omission& omission : omissions) {
    if (!omission.excused) gaps.insert(omission.gap);
  }
  return gaps;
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

std::string PlaceOf(const CallPath& path) {
  const Frame& frame = path.location();
  if (frame.has_line() || path.frames.size() > 1) return ShortLocation(frame);
  return absl::StrCat("offset 0x", absl::Hex(frame.offset));
}

}  // namespace warpsan
