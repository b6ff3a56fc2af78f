// The pinned and managed memory of the operations that the host has not waited for.

#ifndef WARPSAN_HOST_EVENTS_MEMORY_IN_USE_H_
#define WARPSAN_HOST_EVENTS_MEMORY_IN_USE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "host/base/bytes.h"
#include "host/base/range_set.h"

namespace warpsan {

struct MemoryInUse {
  // The two sets, as the tail of a message.
  std::string Encode() const {
    std::string encoded;
    for (const bool is_written : {false, true}) {
      (is_written ? written : read).ForEach(AddressRange::All(), [&](AddressRange range) {
        encoded.append(reinterpret_cast<const char*>(&range), sizeof(range));
        encoded.push_back(is_written ? 1 : 0);
      });
    }
    return encoded;
  }

  static MemoryInUse Decode(std::string_view encoded) {
    MemoryInUse in_use;
    AddressRange range;
    for (char is_written = 0; Take(encoded, range) && Take(encoded, is_written);)
      (is_written != 0 ? in_use.written : in_use.read).Add(range);
    return in_use;
  }

  RangeSet read;
  RangeSet written;
  bool has_open_launches = false;  // What those touch is not known yet.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_EVENTS_MEMORY_IN_USE_H_
