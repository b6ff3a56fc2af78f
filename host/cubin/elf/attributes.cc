#include "host/cubin/elf/attributes.h"

#include "host/base/bytes.h"

namespace warpsan {
namespace {

struct Header {
  uint8_t format;
  uint8_t name;
  uint16_t value;
};
constexpr uint8_t kFollowedByBytes = 4;  // The format whose value is the number of those bytes.

}  // namespace

std::vector<std::string_view> FindAttributes(std::string_view section, uint8_t name) {
  std::vector<std::string_view> found;
  std::string_view rest = section;
  for (Header header{}; Take(rest, header);) {
    std::string_view contents =
        section.substr(section.size() - rest.size() - sizeof(header.value), sizeof(header.value));
    if (header.format == kFollowedByBytes) {
      contents = rest.substr(0, header.value);
      rest.remove_prefix(contents.size());
    }
    if (header.name == name) found.push_back(contents);
  }
  return found;
}

}  // namespace warpsan
