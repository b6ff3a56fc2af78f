#include "host/check/call_path.h"

#include <algorithm>
#include <regex>

namespace warpsan {
namespace {

// The headers of a toolkit, wherever NVIDIA, a distribution, conda or pip installs them. This only
// chooses the frame that a report starts with.
bool IsToolkitHeader(const std::string& file) {
  static const std::regex& pattern = *new std::regex(
      "^/usr/include/|/targets/[^/]+/include/|/cuda(-[0-9.]+)?/include/|/nvidia/[^/]+/include/|"
      "/include/(crt|cccl|cub|thrust|cooperative_groups)/|/libcudacxx/include/");
  constexpr size_t kMaxPath = 4096;
  return file.size() < kMaxPath && std::regex_search(file, pattern);
}

}  // namespace

CallPath SplitAtUserFrame(std::vector<Frame> frames) {
  auto first = std::ranges::find_if(
      frames, [](const Frame& frame) { return frame.has_line() && !IsToolkitHeader(frame.file); });
  if (first == frames.end()) first = std::ranges::find_if(frames, &Frame::has_line);
  if (first == frames.end()) first = frames.begin();
  return {.frames = {first, frames.end()}, .library_frames = {frames.begin(), first}};
}

}  // namespace warpsan
