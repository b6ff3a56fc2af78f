// Loads that the compiler made wider than the program asked for: three words may be read as four.
//
// The Sanitizer API is meant to give their used bytes, but releases 13.0 and 13.1 give zeros.

#ifndef WARPSAN_HOST_CUBIN_INFER_WIDENED_LOADS_H_
#define WARPSAN_HOST_CUBIN_INFER_WIDENED_LOADS_H_

#include <cstdint>
#include <vector>

#include "host/cubin/elf/cubin.h"

namespace warpsan {

struct WidenedLoad {
  uint32_t offset;      // Of a whole instruction of the function.
  uint32_t used_bytes;  // A bit for each.
};

std::vector<WidenedLoad> FindWidenedLoads(const CubinFunction& function);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_WIDENED_LOADS_H_
