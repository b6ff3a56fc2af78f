// Calls are found at any byte, with no decoding. Other bytes would have to give the callee's exact
// displacement to be mistaken for one.

#include "host/stacks/launch_code.h"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace warpsan {
namespace {

constexpr std::string_view kCall = "\xe8";
constexpr std::string_view kCallThroughSlot = "\xff\x15";
constexpr std::string_view kJumpThroughSlot = "\xff\x25";
constexpr std::string_view kBranchTargetMark = "\xf3\x0f\x1e\xfa";
constexpr std::string_view kBoundsPrefix = "\xf2";

// What the instruction at `address` refers to, if it is `opcode` and a displacement. Otherwise 0.
uint64_t TargetOf(std::string_view opcode, std::string_view code, uint64_t address) {
  int32_t displacement = 0;
  const size_t length = opcode.size() + sizeof(displacement);
  if (code.size() < length || !code.starts_with(opcode)) return 0;
  std::memcpy(&displacement, &code[opcode.size()], sizeof(displacement));
  return address + length + displacement;
}

RangeIndex<std::string_view> ReadCodeSections(Elf* elf) {
  std::vector<RangeIndex<std::string_view>::Range> sections;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || !(header.sh_flags & SHF_EXECINSTR)) continue;
    const Elf_Data* data = elf_rawdata(section, nullptr);
    if (data == nullptr || data->d_buf == nullptr) continue;
    const std::string_view code(static_cast<const char*>(data->d_buf), data->d_size);
    sections.push_back({header.sh_addr, header.sh_addr + code.size(), code});
  }
  return RangeIndex<std::string_view>(std::move(sections));
}

}  // namespace

LaunchCode::LaunchCode(Elf* elf) {
  GElf_Ehdr header;
  if (gelf_getehdr(elf, &header) == nullptr || header.e_machine != EM_X86_64) return;
  pop_ = FindDefinitionsAndSlots(elf, "__cudaPopCallConfiguration");
  if (pop_.empty()) return;
  push_ = FindDefinitionsAndSlots(elf, "__cudaPushCallConfiguration");
  sections_ = ReadCodeSections(elf);
}

LaunchRole LaunchCode::RoleOf(const FunctionIndex::Range& function) const {
  if (Calls(function, push_)) return LaunchRole::kLauncher;
  // The compiler may split a launcher between its push and an inlined stub's pop.
  const std::string_view name = function.value;
  const bool whole = name.find(".cold") == name.npos && name.find(".part") == name.npos;
  return whole && Calls(function, pop_) ? LaunchRole::kStub : LaunchRole::kUnknown;
}

std::string_view LaunchCode::CodeFrom(uint64_t address) const {
  const auto* section = sections_.Find(address);
  return section == nullptr ? std::string_view() : section->value.substr(address - section->begin);
}

uint64_t LaunchCode::SlotOfPltEntry(uint64_t address) const {
  for (const std::string_view prefix : {kBranchTargetMark, kBoundsPrefix}) {
    if (CodeFrom(address).starts_with(prefix)) address += prefix.size();
  }
  return TargetOf(kJumpThroughSlot, CodeFrom(address), address);
}

bool LaunchCode::Calls(const FunctionIndex::Range& function,
                       const std::vector<uint64_t>& callee) const {
  const auto is_callee = [&](uint64_t address) { return std::ranges::count(callee, address) > 0; };
  std::string_view code = CodeFrom(function.begin).substr(0, function.end - function.begin);
  for (uint64_t address = function.begin; !code.empty(); ++address, code.remove_prefix(1)) {
    const uint64_t target = TargetOf(kCall, code, address);
    if (target != 0 && (is_callee(target) || is_callee(SlotOfPltEntry(target)))) return true;
    if (is_callee(TargetOf(kCallThroughSlot, code, address))) return true;
  }
  return false;
}

}  // namespace warpsan
