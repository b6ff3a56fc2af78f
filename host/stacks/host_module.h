// A program or shared library, read from its file.

#ifndef WARPSAN_HOST_STACKS_HOST_MODULE_H_
#define WARPSAN_HOST_STACKS_HOST_MODULE_H_

#include <libelf.h>

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "host/stacks/debug_info.h"
#include "host/stacks/elf_symbols.h"
#include "host/stacks/launch_code.h"
#include "host/stacks/raw_frame.h"

namespace warpsan {

class HostModule {
 public:
  // Anything but a readable ELF file gives a module with no symbols.
  explicit HostModule(const std::string& path);

  // At least one frame, innermost first.
  const std::vector<RawFrame>& FramesAt(uint64_t return_address);

 private:
  std::vector<RawFrame> LookUp(uint64_t return_address);

  std::string name_;
  bool installed_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;  // May be null, which libelf and our readers accept.
  FunctionIndex functions_;
  DebugInfo debug_info_;
  LaunchCode launch_code_;
  std::unordered_map<uint64_t, std::vector<RawFrame>> frames_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_HOST_MODULE_H_
