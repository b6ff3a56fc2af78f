#include "host/order/region_pages.h"

#include <algorithm>
#include <utility>

namespace warpsan {
namespace {

constexpr double kMaxSpan = 1ULL << 35;
constexpr double kMaxRows = 1ULL << 24;

class PageList {
 public:
  explicit PageList(std::optional<ValueHash> value) : value_(value) {}

  // Rows come in the order of their addresses.
  void AddRow(uint64_t address, uint64_t bytes) {
    while (bytes != 0) {
      const auto offset = static_cast<uint32_t>(address % kShadowPageBytes);
      const auto count =
          static_cast<uint32_t>(std::min<uint64_t>(bytes, kShadowPageBytes - offset));
      if (address / kShadowPageBytes != page_) Close();
      page_ = address / kShadowPageBytes;
      if (count == kShadowPageBytes) {
        pages_.push_back({page_, PageBytes::Whole(), value_});
      } else {
        (open_.has_value() ? *open_ : open_.emplace(PageBytes::Dense()))
            .Add(offset, offset + count);
      }
      address += count;
      bytes -= count;
    }
  }

  std::vector<TouchedPage> Take() {
    Close();
    return std::move(pages_);
  }

 private:
  void Close() {
    if (open_.has_value()) pages_.push_back({page_, PageBytes(*open_), value_});
    open_.reset();
  }

  std::optional<ValueHash> value_;
  uint64_t page_ = 0;
  std::optional<PageBytes::Dense> open_;
  std::vector<TouchedPage> pages_;
};

}  // namespace

std::optional<std::vector<TouchedPage>> PagesOf(Box box) {
  PageList list(box.value);
  if (box.width == 0 || box.height == 0 || box.depth == 0) return list.Take();
  Region& region = box.region;
  if (box.height == 1) region.pitch = box.width;
  if (region.pitch < box.width) return std::nullopt;
  // In floating point, as a damaged recording may hold any number.
  const auto real = [](uint64_t number) { return static_cast<double>(number); };
  const double slice = real(region.pitch) * real(box.height - 1) + real(box.width);
  if (slice + real(region.slice_pitch) * real(box.depth - 1) > kMaxSpan) return std::nullopt;
  if (box.depth > 1 && real(region.slice_pitch) < slice) return std::nullopt;

  if (region.pitch == box.width) box.width *= std::exchange(box.height, 1);
  if (box.height == 1 && region.slice_pitch == box.width) box.width *= std::exchange(box.depth, 1);
  if (real(box.height) * real(box.depth) > kMaxRows) return std::nullopt;
  for (uint64_t z = 0; z < box.depth; ++z) {
    for (uint64_t y = 0; y < box.height; ++y) {
      list.AddRow(region.address + z * region.slice_pitch + y * region.pitch, box.width);
    }
  }
  return list.Take();
}

}  // namespace warpsan
