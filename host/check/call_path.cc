#include "host/check/call_path.h"

#include <algorithm>

#include "host/base/source_origin.h"

namespace warpsan {

CallPath SplitAtUserFrame(std::vector<Frame> frames) {
  auto first = std::ranges::find_if(
      frames, [](const Frame& frame) { return frame.has_line() && !IsToolkitHeader(frame.file); });
  if (first == frames.end()) first = std::ranges::find_if(frames, &Frame::has_line);
  if (first == frames.end()) first = frames.begin();
  return {.frames = {first, frames.end()}, .library_frames = {frames.begin(), first}};
}

}  // namespace warpsan
