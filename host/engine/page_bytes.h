// A set of the bytes of one page. It is small where all its lines have the same bytes, as they do
// after coalesced or evenly strided accesses.

#ifndef WARPSAN_HOST_ENGINE_PAGE_BYTES_H_
#define WARPSAN_HOST_ENGINE_PAGE_BYTES_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "shadow/simt/lanes.h"
#include "shadow/witness/footprint.h"
#include "shadow/witness/witness.h"

namespace warpsan {

class PageBytes {
 public:
  // The same set, in a form that is quick to change.
  struct Dense {
    void Add(uint32_t begin, uint32_t end);

    std::array<LineBytes, kLinesPerChunk> lines{};
  };

  PageBytes() = default;
  PageBytes(const PageUse& use, std::span<const LineBytes> masks);
  explicit PageBytes(const Dense& dense);
  static PageBytes Whole();

  friend bool operator==(const PageBytes&, const PageBytes&) = default;

  bool empty() const { return masks_.empty(); }
  size_t heap_bytes() const { return masks_.size() > 1 ? masks_.size() * sizeof(LineBytes) : 0; }

  // The offset of the first byte that both have, in the lines from `first_line` on.
  std::optional<uint32_t> FirstCommon(const PageBytes& other, uint32_t first_line = 0) const;

  // Ascending ranges of offsets that hold it all, and gaps of less than two lines.
  std::vector<std::pair<uint32_t, uint32_t>> Runs() const;

  // False if that changed nothing.
  bool Remove(const PageBytes& other);
  void Add(const PageBytes& other);

 private:
  bool is_uniform() const { return masks_.size() == 1; }
  LineBytes BytesOf(uint32_t line) const;
  Dense Expand() const;

  std::array<LaneMask, kLineGroups> lines_{};
  absl::InlinedVector<LineBytes, 1> masks_;  // One for each line, or one if they are all alike.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_PAGE_BYTES_H_
