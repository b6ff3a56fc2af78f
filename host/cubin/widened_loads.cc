#include "host/cubin/widened_loads.h"

#include <string_view>

#include "shadow/instruction.h"

namespace warpsan {
namespace {

// A function's attributes are a list of these.
struct Attribute {
  uint8_t format;
  uint8_t name;
  uint16_t value;
};
constexpr uint8_t kFollowedByBytes = 4;  // The format whose value is the number of those bytes.
constexpr uint8_t kUnusedLoadBytes = 0x44;

template <typename T>
bool Take(std::string_view& bytes, T& value) {
  if (bytes.size() < sizeof(T)) return false;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof(T)));
  return true;
}

}  // namespace

std::vector<WidenedLoad> FindWidenedLoads(const CubinFunction& function) {
  std::vector<WidenedLoad> loads;
  std::string_view rest = function.attributes;
  for (Attribute attribute{}; Take(rest, attribute);) {
    if (attribute.format != kFollowedByBytes) continue;
    std::string_view bytes = rest.substr(0, attribute.value);
    rest.remove_prefix(bytes.size());
    for (WidenedLoad load{}; attribute.name == kUnusedLoadBytes && Take(bytes, load);) {
      if (load.offset / kInstructionBytes < function.code.size() / kInstructionBytes) {
        loads.push_back(load);
      }
    }
  }
  return loads;
}

}  // namespace warpsan
