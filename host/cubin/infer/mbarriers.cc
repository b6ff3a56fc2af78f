#include "host/cubin/infer/mbarriers.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "host/base/bytes.h"
#include "host/cubin/elf/attributes.h"

namespace warpsan {
namespace {

constexpr uint8_t kMbarrierInstructions = 0x39;

struct Entry {
  uint32_t offset;
  std::array<uint32_t, 3> address_and_kind;
};

}  // namespace

Mbarriers::Mbarriers(const CubinFunction& function, absl::Span<const MachineInstruction> code)
    : code_(code) {
  for (std::string_view bytes : FindAttributes(function.attributes, kMbarrierInstructions)) {
    for (Entry entry{}; Take(bytes, entry);) listed_.push_back(entry.offset);
  }
  std::ranges::sort(listed_);
  for (const MachineInstruction& instruction : code) {
    // Before sm_90 a wait is a plain load, which only the list tells apart.
    const bool is_old = instruction.architecture() < 90;
    const bool commits_tensor_memory = instruction.opcode() == Opcode::kUtcbar;
    if (!instruction.UsesMbarrier() && !commits_tensor_memory && (!is_old || listed_.empty())) {
      continue;
    }
    used_ = true;
    hidden_ |= is_old || commits_tensor_memory ||
               (listed_.empty() && instruction.mbarrier_update() != MbarrierUpdate::kArriveExpect);
  }
}

bool Mbarriers::IsSeenArrival(int index) const {
  using enum MbarrierUpdate;
  const MbarrierUpdate update = code_[index].mbarrier_update();
  if (update == kArriveExpect) return !hidden_;
  return (update == kArrive || update == kArriveMany) &&
         std::ranges::binary_search(listed_, index * kInstructionBytes);
}

}  // namespace warpsan
