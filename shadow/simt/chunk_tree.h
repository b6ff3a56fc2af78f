// A sparse array of chunks under 40-bit keys: a radix tree whose inner nodes are chunks too. Many
// threads may read and extend it at once.

#ifndef WARPSAN_SHADOW_SIMT_CHUNK_TREE_H_
#define WARPSAN_SHADOW_SIMT_CHUNK_TREE_H_

#include <cstdint>

#include "shadow/simt/pool.h"
#include "shadow/simt/portable.h"

namespace warpsan {

class ChunkTree {
  static constexpr int kLevels = 4;
  static constexpr int kBitsPerLevel = 10;
  static_assert(1U << kBitsPerLevel == kSlotsPerChunk);

 public:
  static constexpr int kKeyBits = kLevels * kBitsPerLevel;

  WARPSAN_HD ChunkTree(const Pool& pool, Node& root) : pool_(pool), root_(root) {}

  // 0 if there is no such chunk yet.
  WARPSAN_HD Node Find(uint64_t key) const {
    return Descend(key, [](const Node* slot) { return Pool::Installed(slot); });
  }

  // As Find, and faster where there is none, but it may miss a chunk that this step has added.
  WARPSAN_HD Node Peek(uint64_t key) const {
    return Descend(key,
                   [](const Node* slot) { return *slot > Pool::kInstalling ? *slot : kNoNode; });
  }

  // Adds the chunk, zeroed, if it is not there. 0 if the pool is empty. Run by one lane.
  WARPSAN_HD Node MakeAlone(uint64_t key, Owner owner) const {
    return Descend(key, [&](Node* slot) {
      return pool_.InstallAlone(slot, [&] { return pool_.TakeAlone(owner); });
    });
  }

  // Goes down to the chunk of `key`, and takes enter(slot) for what each slot on the way holds.
  // Gives up with 0 once that is 0.
  template <typename Enter>
  WARPSAN_HD Node Descend(uint64_t key, Enter enter) const {
    Node chunk = enter(&root_);
    for (int level = kLevels - 1; level >= 0 && chunk != 0; --level) {
      chunk = enter(pool_.At<Node>(chunk) + (key >> level * kBitsPerLevel) % kSlotsPerChunk);
    }
    return chunk;
  }

 private:
  const Pool& pool_;
  Node& root_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIMT_CHUNK_TREE_H_
