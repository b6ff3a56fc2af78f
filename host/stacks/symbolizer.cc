#include "host/stacks/symbolizer.h"

#include <vector>

#include "host/stacks/host_module.h"
#include "host/stacks/user_frames.h"

namespace warpsan {

Symbolizer::Symbolizer() = default;
Symbolizer::~Symbolizer() = default;

HostStack Symbolizer::Describe(std::span<const ReturnAddress> addresses) {
  std::vector<RawFrame> frames;
  for (const ReturnAddress& address : addresses) {
    std::unique_ptr<HostModule>& module = modules_[address.module];
    if (module == nullptr) module = std::make_unique<HostModule>(address.module);
    const std::vector<RawFrame>& found = module->FramesAt(address.offset);
    frames.insert(frames.end(), found.begin(), found.end());
  }
  return KeepUserFrames(frames);
}

}  // namespace warpsan
