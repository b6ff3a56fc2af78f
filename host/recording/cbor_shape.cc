#include "host/recording/cbor_shape.h"

#include <cstdint>
#include <optional>
#include <vector>

#include "host/base/bytes.h"

namespace warpsan {
namespace {

// The writer's blocks are 4 deep, and hold under a million items unless one entry has more.
constexpr size_t kMaxDepth = 16;
constexpr uint64_t kMaxItems = uint64_t{1} << 22;

enum class MajorType : uint8_t { kUnsigned, kNegative, kBytes, kText, kArray, kMap, kTag, kSimple };

struct Head {
  MajorType type;
  uint64_t argument;
};

// RFC 8949, section 3. Nothing for a head that is cut short, reserved, or of indefinite length.
std::optional<Head> TakeHead(std::string_view& bytes) {
  constexpr int kOneByteFollows = 24;
  constexpr int kEightBytesFollow = 27;
  uint8_t first = 0;
  if (!Take(bytes, first)) return std::nullopt;
  const auto type = static_cast<MajorType>(first >> 5);
  const uint8_t low = first & 0x1F;
  if (low < kOneByteFollows) return Head{type, low};
  if (low > kEightBytesFollow) return std::nullopt;
  uint64_t argument = 0;
  for (int left = 1 << (low - kOneByteFollows); left > 0; --left) {
    uint8_t next = 0;
    if (!Take(bytes, next)) return std::nullopt;
    argument = argument << 8 | next;
  }
  return Head{type, argument};
}

}  // namespace

absl::Status CheckCborShape(std::string_view bytes) {
  using enum MajorType;
  const auto malformed = [] { return absl::DataLossError("it holds malformed CBOR"); };
  uint64_t items = 0;
  std::vector<uint64_t> awaited = {1};  // The items that each open array or map still lacks.
  while (!awaited.empty()) {
    if (awaited.back()-- == 0) {
      awaited.pop_back();
      continue;
    }
    const std::optional<Head> head = TakeHead(bytes);
    if (!head.has_value() || head->type == kTag) return malformed();
    const bool is_string = head->type == kBytes || head->type == kText;
    if (!is_string && head->type != kArray && head->type != kMap) continue;
    if (head->argument > bytes.size()) return malformed();
    if (is_string) {
      bytes.remove_prefix(head->argument);
      continue;
    }
    items += awaited.emplace_back(head->argument * (head->type == kMap ? 2 : 1));
    if (awaited.size() > kMaxDepth) return absl::DataLossError("a block is nested too deeply");
    if (items > kMaxItems) return absl::DataLossError("a block has too many items");
  }
  return absl::OkStatus();
}

}  // namespace warpsan
