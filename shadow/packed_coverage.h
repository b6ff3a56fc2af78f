// What both kinds of packed witness need to know of an access, to tell whether it is worth one.

#ifndef WARPSAN_SHADOW_PACKED_COVERAGE_H_
#define WARPSAN_SHADOW_PACKED_COVERAGE_H_

#include <cstdint>

#include "shadow/block_clock.h"
#include "shadow/launch.h"
#include "shadow/portable.h"

namespace warpsan {

// Stands for any time in an epoch that is over, as it is before every barrier. It is also what a
// block's clock says that is not open yet.
inline constexpr Time kPastTime = 0;

// What a record's access has besides the record.
struct AccessStamp {
  CodeIndex code;
  Time time;
  bool epoch_is_over;
};

// Tells whether a load needs no packed witness, from those of its site and bytes. As in coverage.h,
// two blocks are enough. And once its epoch is over, only other blocks can race with it.
class LoadPeers {
 public:
  WARPSAN_HD LoadPeers(uint32_t block, bool epoch_is_over)
      : own_block_(block), epoch_is_over_(epoch_is_over) {}

  // Whether they cover it with this one, which `is_repeated` if it has the same threads and time.
  WARPSAN_HD bool CoverWith(uint32_t block, bool is_repeated) {
    if (has_peer_ && block != peer_block_) return true;
    has_peer_ = true;
    peer_block_ = block;
    return block == own_block_ && (epoch_is_over_ || is_repeated);
  }

 private:
  uint32_t own_block_;
  uint32_t peer_block_ = 0;
  bool epoch_is_over_;
  bool has_peer_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PACKED_COVERAGE_H_
