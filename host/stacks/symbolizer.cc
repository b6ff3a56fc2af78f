#include "host/stacks/symbolizer.h"

#include <vector>

#include "host/stacks/host_module.h"
#include "host/stacks/user_frames.h"

namespace warpsan {

Symbolizer::Symbolizer() = default;
Symbolizer::~Symbolizer() = default;

HostStack Symbolizer::Describe(std::span<const CapturedFrame> captured) {
  std::vector<RawFrame> native;
  std::vector<HostFrame> python;
  for (const CapturedFrame& frame : captured) {
    if (frame.is_python()) {
      python.push_back({.module = kPythonModule,
                        .function = frame.function,
                        .file = frame.path,
                        .line = static_cast<int>(frame.position)});
      continue;
    }
    std::unique_ptr<HostModule>& module = modules_[frame.path];
    if (module == nullptr) module = std::make_unique<HostModule>(frame.path);
    const std::vector<RawFrame>& found = module->FramesAt(frame.position);
    native.insert(native.end(), found.begin(), found.end());
  }
  HostStack stack = KeepUserFrames(native);
  if (!python.empty()) FoldIntoPython(python, stack);
  return stack;
}

}  // namespace warpsan
