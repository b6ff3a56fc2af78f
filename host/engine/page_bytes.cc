#include "host/engine/page_bytes.h"

#include <algorithm>
#include <bit>

#include "absl/numeric/int128.h"
#include "shadow/trace/record.h"

namespace warpsan {
namespace {

absl::uint128 Wide(LineBytes bytes) { return absl::MakeUint128(bytes.high, bytes.low); }
LineBytes Narrow(absl::uint128 bits) { return {Uint128Low64(bits), Uint128High64(bits)}; }

}  // namespace

void PageBytes::Dense::Add(uint32_t begin, uint32_t end) {
  while (begin < end) {
    const uint32_t count = std::min(end - begin, kLineBytes - begin % kLineBytes);
    LineBytes& line = lines.at(begin / kLineBytes);
    line = Narrow(Wide(line) | absl::Uint128Max() >> static_cast<int>(kLineBytes - count)
                                                         << static_cast<int>(begin % kLineBytes));
    begin += count;
  }
}

PageBytes::PageBytes(const PageUse& use, std::span<const LineBytes> masks)
    : lines_(std::to_array(use.lines)), masks_(masks.begin(), masks.end()) {}

PageBytes::PageBytes(const Dense& dense) {
  LineBytes first = {};
  bool uniform = true;
  for (uint32_t line = 0; line < kLinesPerChunk; ++line) {
    const LineBytes bytes = dense.lines[line];
    if (!bytes.any()) continue;
    lines_[line / kLanes] |= LaneBit(static_cast<int>(line % kLanes));
    if (!first.any()) first = bytes;
    uniform &= bytes == first;
  }
  if (!uniform) {
    std::ranges::copy_if(dense.lines, std::back_inserter(masks_), &LineBytes::any);
  } else if (first.any()) {
    masks_ = {first};
  }
}

PageBytes PageBytes::Whole() {
  PageBytes whole;
  whole.lines_.fill(kAllLanes);
  whole.masks_ = {Narrow(absl::Uint128Max())};
  return whole;
}

LineBytes PageBytes::BytesOf(uint32_t line) const {
  if (is_uniform()) return masks_.front();
  int rank = CountLanes(lines_[line / kLanes] & LanesBelow(static_cast<int>(line % kLanes)));
  for (uint32_t group = 0; group < line / kLanes; ++group) rank += CountLanes(lines_[group]);
  return masks_[rank];
}

PageBytes::Dense PageBytes::Expand() const {
  Dense dense;
  size_t rank = 0;
  for (uint32_t group = 0; group < kLineGroups; ++group) {
    ForLanes(lines_[group], [&](int lane) {
      dense.lines[group * kLanes + lane] = masks_[is_uniform() ? 0 : rank++];
    });
  }
  return dense;
}

std::optional<uint32_t> PageBytes::FirstCommon(const PageBytes& other, uint32_t first_line) const {
  if (is_uniform() && other.is_uniform() && (Wide(masks_[0]) & Wide(other.masks_[0])) == 0) {
    return std::nullopt;
  }
  for (uint32_t group = first_line / kLanes; group < kLineGroups; ++group) {
    for (LaneMask rest = lines_[group] & other.lines_[group]; rest != 0;
         rest = WithoutFirstLane(rest)) {
      const uint32_t line = group * kLanes + FirstLane(rest);
      const LineBytes common = Narrow(Wide(BytesOf(line)) & Wide(other.BytesOf(line)));
      if (line < first_line || !common.any()) continue;
      return line * kLineBytes + std::countr_zero(common.low) +
             (common.low == 0 ? std::countr_zero(common.high) : 0);
    }
  }
  return std::nullopt;
}

std::vector<std::pair<uint32_t, uint32_t>> PageBytes::Runs() const {
  constexpr uint32_t kHalf = kLineBytes / 2;
  std::vector<std::pair<uint32_t, uint32_t>> runs;
  const Dense dense = Expand();
  for (uint32_t start = 0; start < kShadowPageBytes; start += kLineBytes) {
    const auto [low, high] = dense.lines[start / kLineBytes];
    if ((low | high) == 0) continue;
    const uint32_t first = low != 0 ? std::countr_zero(low) : kHalf + std::countr_zero(high);
    const uint32_t end = high != 0 ? kHalf + std::bit_width(high) : std::bit_width(low);
    if (runs.empty() || runs.back().second + kLineBytes <= start)
      runs.emplace_back(start + first, 0);
    runs.back().second = start + end;
  }
  return runs;
}

bool PageBytes::Remove(const PageBytes& other) {
  if (!FirstCommon(other).has_value()) return false;
  if (*this == other) {
    lines_ = {};
    masks_.clear();
  } else if (is_uniform() && other.is_uniform() &&
             (Wide(masks_[0]) & ~Wide(other.masks_[0])) == 0) {
    for (uint32_t group = 0; group < kLineGroups; ++group) lines_[group] &= ~other.lines_[group];
    if (lines_ == decltype(lines_){}) masks_.clear();
  } else {
    Dense dense = Expand();
    std::ranges::transform(dense.lines, other.Expand().lines, dense.lines.begin(),
                           [](LineBytes a, LineBytes b) { return Narrow(Wide(a) & ~Wide(b)); });
    *this = PageBytes(dense);
  }
  return true;
}

void PageBytes::Add(const PageBytes& other) {
  Dense dense = Expand();
  std::ranges::transform(dense.lines, other.Expand().lines, dense.lines.begin(),
                         [](LineBytes a, LineBytes b) { return Narrow(Wide(a) | Wide(b)); });
  *this = PageBytes(dense);
}

}  // namespace warpsan
