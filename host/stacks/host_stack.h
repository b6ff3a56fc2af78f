// Host call stacks, as the application captures them and as a report shows them.

#ifndef WARPSAN_HOST_STACKS_HOST_STACK_H_
#define WARPSAN_HOST_STACKS_HOST_STACK_H_

#include <cstdint>
#include <string>
#include <vector>

namespace warpsan {

struct ReturnAddress {
  std::string module;   // The absolute path of the ELF file. Empty for generated code.
  uint64_t offset = 0;  // The return address minus the load bias.
};

struct HostFrame {
  std::string module;  // The file's name, without its directory.
  uint64_t offset = 0;
  std::string function;  // Readable. May be empty.
  std::string file;      // Empty without debug information.
  int line = 0;
  bool inlined = false;  // Into the next frame.
};

struct HostStack {
  // The outermost CUDA API function, such as "cudaMemcpyAsync". Empty if unknown.
  std::string call;
  std::vector<HostFrame> frames;  // The caller of that function first, then its callers.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_HOST_STACK_H_
