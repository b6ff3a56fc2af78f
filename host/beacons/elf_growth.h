// Makes room in a cubin for functions that have grown.

#ifndef WARPSAN_HOST_BEACONS_ELF_GROWTH_H_
#define WARPSAN_HOST_BEACONS_ELF_GROWTH_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "host/cubin/elf/cubin.h"

namespace warpsan {

// Returns the cubin with the `code` of those sections, and with so much more stack for each kernel.
// It carries the original as original_image.h describes.
absl::StatusOr<std::string> GrowCubin(const Cubin& cubin,
                                      const std::map<uint32_t, std::string>& code,
                                      uint32_t more_stack_bytes);

}  // namespace warpsan

#endif  // WARPSAN_HOST_BEACONS_ELF_GROWTH_H_
