// The lists of attributes in a cubin's .nv.info and .nv.compat sections.

#ifndef WARPSAN_HOST_CUBIN_ELF_ATTRIBUTES_H_
#define WARPSAN_HOST_CUBIN_ELF_ATTRIBUTES_H_

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpsan {

// The contents of each attribute called `name`, in order. They point into `section`.
std::vector<std::string_view> FindAttributes(std::string_view section, uint8_t name);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_ELF_ATTRIBUTES_H_
