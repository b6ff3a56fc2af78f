#include "host/cubin/flow/jump_tables.h"

#include <cstdint>
#include <string_view>
#include <utility>

#include "host/base/bytes.h"
#include "host/cubin/elf/attributes.h"
#include "shadow/trace/instruction.h"

namespace warpsan {
namespace {

constexpr uint8_t kIndirectBranchTargets = 0x34;

// The offsets of the targets follow it.
struct TableHeader {
  uint32_t branch;
  uint32_t flags;
  uint32_t targets;
};

}  // namespace

JumpTables FindJumpTables(const CubinFunction& function) {
  const size_t size = function.code.size() / kInstructionBytes;
  JumpTables tables;
  for (std::string_view bytes : FindAttributes(function.attributes, kIndirectBranchTargets)) {
    for (TableHeader header{}; Take(bytes, header);) {
      std::vector<int> targets;
      for (uint32_t i = 0, offset = 0; i < header.targets && Take(bytes, offset); ++i) {
        const uint32_t target = offset / kInstructionBytes;
        if (target < size) targets.push_back(static_cast<int>(target));
      }
      const uint32_t branch = header.branch / kInstructionBytes;
      if (branch < size && targets.size() == header.targets) {
        tables[static_cast<int>(branch)] = std::move(targets);
      }
    }
  }
  return tables;
}

}  // namespace warpsan
