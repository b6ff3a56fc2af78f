#include "host/check/stack_catalog.h"

namespace warpsan {

void StackCatalog::Add(const StackSeen& event) {
  if (event.captured.empty()) {
    described_[event.stack] = std::make_shared<HostStack>(event.described);
    return;
  }
  std::vector<const CapturedFrame*>& raw = raw_[event.stack] = {};
  raw.reserve(event.captured.size());
  for (const CapturedFrame& frame : event.captured) raw.push_back(&*frames_.insert(frame).first);
}

std::shared_ptr<const HostStack> StackCatalog::Find(uint64_t stack) {
  std::shared_ptr<const HostStack>& described = described_[stack];
  if (described == nullptr) {
    described = std::make_shared<HostStack>(Describe(stack));
    raw_.erase(stack);
  }
  return described;
}

HostStack StackCatalog::Describe(uint64_t stack) {
  std::vector<CapturedFrame> captured;
  for (const CapturedFrame* frame : raw_[stack]) captured.push_back(*frame);
  return symbolizer_.Describe(captured);
}

}  // namespace warpsan
