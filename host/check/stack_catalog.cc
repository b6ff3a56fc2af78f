#include "host/check/stack_catalog.h"

namespace warpsan {

void StackCatalog::Add(const StackSeen& event) {
  if (event.addresses.empty()) {
    described_[event.stack] = std::make_shared<HostStack>(event.described);
  } else {
    raw_[event.stack] = event.addresses;
  }
}

std::shared_ptr<const HostStack> StackCatalog::Find(uint64_t stack) {
  std::shared_ptr<const HostStack>& described = described_[stack];
  if (described == nullptr) {
    described = std::make_shared<HostStack>(symbolizer_.Describe(raw_[stack]));
    raw_.erase(stack);
  }
  return described;
}

}  // namespace warpsan
