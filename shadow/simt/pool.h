// The memory of the analysis: a pool of 4 KiB chunks, each tagged with its owner.
//
// Nothing is freed during a pass. The sweep before each pass lists and zeroes the chunks whose
// owner has gone, so taking one is a single addition. When the list runs out the pass stalls, and
// the host goes on with a larger pool.

#ifndef WARPSAN_SHADOW_SIMT_POOL_H_
#define WARPSAN_SHADOW_SIMT_POOL_H_

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/portable.h"

namespace warpsan {

// Pool memory is addressed in 32-byte nodes, and a chunk by its first node. The first chunk stays
// zero and is never handed out, so node 0 means "none" and is safe to read.
enum Node : uint32_t { kNoNode };

WARPSAN_HD constexpr Node operator+(Node node, std::integral auto nodes) {
  return static_cast<Node>(uint32_t{node} + nodes);
}

inline constexpr uint32_t kNodeBytes = 32;
inline constexpr uint32_t kChunkBytes = 4096;
inline constexpr uint32_t kNodesPerChunk = kChunkBytes / kNodeBytes;
inline constexpr uint32_t kSlotsPerChunk = kChunkBytes / sizeof(Node);
inline constexpr uint64_t kMaxPoolBytes = uint64_t{64} << 30;

WARPSAN_HD constexpr Node FirstNodeOf(uint32_t chunk) { return Node{chunk * kNodesPerChunk}; }

// A block (the node of its state) or a launch (its tag and the top bit). Zero is nobody.
class Owner {
 public:
  Owner() = default;
  WARPSAN_HD static Owner Block(Node state) { return Owner(state); }
  WARPSAN_HD static Owner Launch(uint32_t tag) { return Owner(tag | kLaunchBit); }

  WARPSAN_HD bool is_nobody() const { return bits_ == 0; }
  WARPSAN_HD bool is_launch() const { return (bits_ & kLaunchBit) != 0; }
  WARPSAN_HD uint32_t tag() const { return bits_ & ~kLaunchBit; }
  WARPSAN_HD Node state() const { return Node{bits_}; }

 private:
  static constexpr uint32_t kLaunchBit = 1U << 31;
  WARPSAN_HD explicit Owner(uint32_t bits) : bits_(bits) {}

  uint32_t bits_ = 0;
};

struct FreeChunks {
  // Of a pool with so many.
  WARPSAN_HD uint32_t InUseOf(uint32_t chunks) const {
    return taken < listed ? chunks - listed + taken : chunks;
  }

  uint32_t listed;
  uint32_t taken;
};

struct Pool {
  template <typename T>
  WARPSAN_HD T* At(Node node) const {
    WARPSAN_ASSERT(node < chunks * kNodesPerChunk);
    return reinterpret_cast<T*>(memory + size_t{node} * kNodeBytes);
  }

  // For a link to so many `nodes`, which was read without its lock and may be garbage.
  WARPSAN_HD Node Clamp(Node link, uint32_t nodes) const {
    return link <= chunks * kNodesPerChunk - nodes ? link : kNoNode;
  }

  // Whether so much is in use that loads should stop taking more; see read_marks.h.
  WARPSAN_HD bool IsNearlyFull() const {
    // The first test spares most passes a read that cannot be cached.
    return chunks > nearly_full &&
           FreeChunks{counts->listed, LoadFresh(&counts->taken)}.InUseOf(chunks) >= nearly_full;
  }

  // Returns a zeroed chunk, or 0 if there is none. Collective.
  WARPSAN_HD Node Take(Owner owner) const {
    return OnceForAll([&] { return TakeAlone(owner); });
  }

  // The same for one thread.
  WARPSAN_HD Node TakeAlone(Owner owner) const {
    const uint32_t index = AtomicAdd(&counts->taken, 1U);
    if (index >= counts->listed) return kNoNode;
    owners[free_list[index]] = owner;
    return FirstNodeOf(free_list[index]);
  }

  WARPSAN_HD void Zero(Node first, uint32_t bytes = kChunkBytes) const {
    ForLanes(kAllLanes, [&](int lane) {
      for (size_t i = lane; i < bytes / sizeof(Part); i += kLanes) At<Part>(first)[i] = {};
    });
  }

  // Returns the chunk in `*slot`, which many warps may want at once. The first puts a zeroed one
  // there while the others wait. Collective.
  WARPSAN_HD Node Install(Node* slot, Owner owner) const {
    for (;; Pause()) {
      const Node found = OnceForAll([&] {
        const Node seen = LoadFresh(slot);
        return seen != 0 ? seen : AtomicCompareAndSwap(slot, kNoNode, kInstalling);
      });
      if (found == kInstalling) continue;
      if (found != 0) return found;
      const Node chunk = Take(owner);
      Once([&] { StoreRelease(slot, chunk); });
      return chunk;
    }
  }

  // The same for one thread, and for any zeroed memory that take() finds in the pool.
  template <typename Take>
  WARPSAN_HD Node InstallAlone(Node* slot, Take take) const {
    for (;; Pause()) {
      Node node = Latest(slot);
      if (node == kInstalling) continue;
      // Otherwise all that wait would take turns to find the pool empty.
      if (node != 0 || LoadFresh(&counts->taken) >= counts->listed) return node;
      if (AtomicCompareAndSwap(slot, kNoNode, kInstalling) != 0) continue;
      node = take();
      // The sweep has zeroed it, so this needs no fence.
      AtomicCompareAndSwap(slot, kInstalling, node);
      return node;
    }
  }

  // The chunk in a slot that Install fills, or 0 if there is none yet.
  WARPSAN_HD static Node Installed(const Node* slot) {
    const Node chunk = Latest(slot);
    return chunk == kInstalling ? kNoNode : chunk;
  }

  // What such a slot holds. Once it is filled it stays so, and the cache is good enough.
  WARPSAN_HD static Node Latest(const Node* slot) {
    const Node cached = *slot;
    return cached > kInstalling ? cached : LoadFresh(slot);
  }

  // Zero stores these over objects of every type.
  struct alignas(16) [[gnu::may_alias]] Part {
    uint64_t low, high;
  };

  static constexpr Node kInstalling{1};

  char* memory;
  Owner* owners;  // By chunk number.
  uint64_t*
      pages;  // By chunk number: the first page of global memory that it shadows, plus 1; or 0.
  uint32_t* free_list;  // Chunk numbers.
  FreeChunks* counts;
  uint32_t chunks;
  uint32_t nearly_full;  // A number of chunks.
};

// Hands out the nodes of one warp's chunks in order. The first node of each chunk links to the next
// chunk, so that an arena that is rewound uses its chunks again. All methods are collective.
class Arena {
 public:
  // `cursor` is the last node handed out, or 0 at first. It outlives the arena.
  WARPSAN_HD Arena(const Pool& pool, Owner owner, Node* cursor)
      : pool_(pool), owner_(owner), cursor_(cursor) {}

  // Makes sure that the next `count` nodes, fewer than a chunk has, are there to take.
  WARPSAN_HD bool Reserve(uint32_t count) {
    const Node cursor = *cursor_;
    if (cursor != 0 && cursor % kNodesPerChunk + count < kNodesPerChunk) return true;
    Node* link = pool_.At<Node>(FirstNodeOf(cursor / kNodesPerChunk));
    Node next = *link;
    if (next == 0) {
      next = pool_.Take(owner_);
      if (next == 0) return false;
      if (cursor != 0) Once([&] { *link = next; });
    }
    Once([&] { *cursor_ = next; });
    return true;
  }

  // Returns the first of `count` reserved nodes.
  WARPSAN_HD Node Take(uint32_t count) {
    const Node last = *cursor_;
    WARPSAN_ASSERT(count == 0 || (last != 0 && last % kNodesPerChunk + count < kNodesPerChunk));
    Once([&] { *cursor_ = last + count; });
    return last + 1;
  }

  // Returns zeroed room for fewer bytes than a chunk has, or 0 if the pool is empty.
  WARPSAN_HD Node TakeZeroed(uint32_t bytes) {
    const uint32_t count = (bytes + kNodeBytes - 1) / kNodeBytes;
    if (!Reserve(count)) return kNoNode;
    const Node first = Take(count);
    pool_.Zero(first, count * kNodeBytes);
    return first;
  }

 private:
  const Pool& pool_;
  Owner owner_;
  Node* cursor_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIMT_POOL_H_
