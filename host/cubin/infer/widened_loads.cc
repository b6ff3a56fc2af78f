#include "host/cubin/infer/widened_loads.h"

#include <string_view>

#include "host/base/bytes.h"
#include "host/cubin/elf/attributes.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

std::vector<WidenedLoad> FindWidenedLoads(const CubinFunction& function) {
  constexpr uint8_t kUnusedLoadBytes = 0x44;
  std::vector<WidenedLoad> loads;
  for (std::string_view bytes : FindAttributes(function.attributes, kUnusedLoadBytes)) {
    for (WidenedLoad load{}; Take(bytes, load);) {
      if (load.offset / kInstructionBytes < function.code.size() / kInstructionBytes) {
        loads.push_back(load);
      }
    }
  }
  return loads;
}

}  // namespace warpsan
