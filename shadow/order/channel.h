// What threads signal through: a word of global or shared memory, or a barrier of any kind.

#ifndef WARPSAN_SHADOW_ORDER_CHANNEL_H_
#define WARPSAN_SHADOW_ORDER_CHANNEL_H_

#include <cstdint>

#include "shadow/trace/clock_rows.h"
#include "shadow/trace/record.h"

namespace warpsan {

// A channel, and how one access uses it. Zeroed memory is none.
//
//   0..55 address, or the barrier's name   56..57 space   58..60 size_log   61 device scope
class Channel {
 public:
  Channel() = default;

  WARPSAN_HD static Channel Memory(bool shared, uint64_t address, uint32_t size_log,
                                   bool device_scope) {
    return Channel((address & kAddressMask) | (shared ? kShared : kGlobal) |
                   uint64_t{size_log} << kSizeShift | (device_scope && !shared ? kDeviceScope : 0));
  }
  WARPSAN_HD static Channel Barrier(uint32_t rank, uint32_t index) { return Of(0, rank, index); }
  WARPSAN_HD static Channel WarpgroupBarrier(uint32_t rank, uint32_t warp, uint32_t phase) {
    return Barrier(rank, kNamedBarriers + warp / kWarpsPerWarpgroup * 2 + phase);
  }
  WARPSAN_HD static Channel Mbarrier(uint32_t rank, uint32_t slot) { return Of(1, rank, slot); }
  WARPSAN_HD static Channel ClusterBarrier(uint32_t phase) { return Of(2, 0, phase); }
  // Where the threads of a warp hear that their asynchronous operations are complete.
  WARPSAN_HD static Channel Completions(uint32_t rank, uint32_t warp, ClockRow row) {
    return Of(3 + static_cast<uint32_t>(row), rank, warp);
  }

  WARPSAN_HD bool exists() const { return bits_ != 0; }
  WARPSAN_HD bool is_global() const { return (bits_ & kBarrier) == kGlobal; }
  WARPSAN_HD bool is_barrier() const { return (bits_ & kBarrier) == kBarrier; }
  WARPSAN_HD bool tells_completions() const {
    return is_barrier() && (bits_ & kAddressMask) >> kKindShift >= 3;
  }
  WARPSAN_HD bool reaches_other_blocks() const { return (bits_ & kDeviceScope) != 0; }

  WARPSAN_HD uint64_t bits() const { return bits_; }

  // Equal for accesses that start at one byte.
  WARPSAN_HD uint64_t start() const { return bits_ & (kAddressMask | kBarrier); }

  // Two accesses overlap if they have one granule and a common bit in bytes().
  WARPSAN_HD uint64_t granule() const { return start() / kMaxAccessBytes; }
  WARPSAN_HD uint16_t bytes() const {
    const auto size_log = static_cast<uint32_t>(bits_ >> kSizeShift & 7);
    return static_cast<uint16_t>(AllBytes(1U << size_log) << bits_ % kMaxAccessBytes);
  }

  WARPSAN_HD bool operator==(const Channel& other) const { return bits_ == other.bits_; }

 private:
  static constexpr uint64_t kAddressMask = (uint64_t{1} << 56) - 1;
  static constexpr uint64_t kGlobal = uint64_t{1} << 56;
  static constexpr uint64_t kShared = uint64_t{2} << 56;
  static constexpr uint64_t kBarrier = uint64_t{3} << 56;
  static constexpr int kKindShift = 16;
  static constexpr int kSizeShift = 58;
  static constexpr uint64_t kDeviceScope = uint64_t{1} << 61;

  WARPSAN_HD explicit Channel(uint64_t bits) : bits_(bits) {}

  WARPSAN_HD static Channel Of(uint32_t kind, uint32_t rank, uint32_t index) {
    return Channel(kBarrier | kind << kKindShift | (rank << 8 | index) * kMaxAccessBytes);
  }

  uint64_t bits_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_CHANNEL_H_
