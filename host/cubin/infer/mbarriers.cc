#include "host/cubin/infer/mbarriers.h"

#include <algorithm>
#include <string_view>

#include "host/base/bytes.h"
#include "host/cubin/elf/attributes.h"

namespace warpsan {
namespace {

constexpr uint8_t kMbarrierInstructions = 0x39;
constexpr uint8_t kInitKind = 0;
constexpr int kMaxDistanceToInit = 64;

}  // namespace

Mbarriers::Mbarriers(const CubinFunction& function, absl::Span<const MachineInstruction> code,
                     bool has_beacons)
    : code_(code), has_beacons_(has_beacons) {
  if (has_beacons) {
    used_ = std::ranges::any_of(code, &MachineInstruction::UsesMbarrier);
    return;
  }
  for (std::string_view bytes : FindAttributes(function.attributes, kMbarrierInstructions)) {
    for (Entry entry{}; Take(bytes, entry);) listed_.push_back(entry);
  }
  std::ranges::sort(listed_, {}, &Entry::offset);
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
  if (has_beacons_) return update != kNone;
  if (update == kArriveExpect) return !hidden_;
  return (update == kArrive || update == kArriveMany) && Find(index) != nullptr;
}

const Mbarriers::Entry* Mbarriers::Find(int index) const {
  const uint32_t offset = index * kInstructionBytes;
  const auto entry = std::ranges::lower_bound(listed_, offset, {}, &Entry::offset);
  return entry != listed_.end() && entry->offset == offset ? &*entry : nullptr;
}

std::optional<Mbarriers::GuardedInit> Mbarriers::GuardedInitAt(int index) const {
  const Entry* entry = Find(index);
  if (entry == nullptr || entry->kind != kInitKind) return std::nullopt;
  const auto near = code_.subspan(index, kMaxDistanceToInit);
  const auto* const found =
      std::ranges::find(near, Opcode::kSyncsUniform, &MachineInstruction::opcode);
  if (found == near.end() || !found->guarded()) return std::nullopt;
  GuardedInit init = {static_cast<int>(found - code_.begin())};
  if (entry->address_register < kZeroRegister)
    init.address = Place::Register(static_cast<int>(entry->address_register));
  return init;
}

}  // namespace warpsan
