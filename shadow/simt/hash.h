// The hash function of the analysis's tables.

#ifndef WARPSAN_SHADOW_SIMT_HASH_H_
#define WARPSAN_SHADOW_SIMT_HASH_H_

#include <cstdint>

#include "shadow/simt/portable.h"

namespace warpsan {

WARPSAN_HD constexpr uint64_t HashBits(uint64_t key) {
  key = (key ^ (key >> 31)) * 0x9E3779B97F4A7C15;
  key = (key ^ (key >> 29)) * 0xD6E8FEB86659FD93;
  return key ^ (key >> 32);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIMT_HASH_H_
