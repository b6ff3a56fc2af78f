// Turns captured frames into the stack that a report shows.

#ifndef WARPSAN_HOST_STACKS_SYMBOLIZER_H_
#define WARPSAN_HOST_STACKS_SYMBOLIZER_H_

#include <map>
#include <memory>
#include <span>
#include <string>

#include "host/stacks/host_stack.h"

namespace warpsan {

class HostModule;

// For one thread at a time. It reads only local files, each once, and needs no live process.
class Symbolizer {
 public:
  Symbolizer();
  ~Symbolizer();

  // `captured` is as DecodeStack gives it. Inlined calls get frames of their own, and frames that
  // are not the user's are dropped. A file that cannot be read gives frames with only module and
  // offset.
  HostStack Describe(std::span<const CapturedFrame> captured);

 private:
  std::map<std::string, std::unique_ptr<HostModule>> modules_;  // By path.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_SYMBOLIZER_H_
