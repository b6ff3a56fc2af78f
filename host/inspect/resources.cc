#include "host/inspect/resources.h"

#include <algorithm>
#include <vector>

#include "host/base/bytes.h"
#include "host/cubin/elf/attributes.h"

namespace warpsan {
namespace {

constexpr std::string_view kSharedPrefix = ".nv.shared.";

constexpr uint8_t kArchitectureSpecific = 0x09;  // In .nv.compat.
constexpr uint8_t kRegisterCount = 0x2f;         // In .nv.info.

struct RegisterCount {
  uint32_t symbol;
  uint32_t registers;
};

std::vector<std::string_view> AttributesIn(const ElfFile& elf, std::string_view section_name,
                                           uint8_t name) {
  const ElfSection* section = elf.FindSection(section_name);
  return FindAttributes(section != nullptr ? section->data : "", name);
}

}  // namespace

Resources::Resources(const Cubin& cubin) : is_linked_(!cubin.elf().is_relocatable()) {
  const ElfFile& elf = cubin.elf();
  for (const std::string_view value : AttributesIn(elf, ".nv.compat", kArchitectureSpecific)) {
    if (value.starts_with('\1')) variant_ = "a";
  }
  for (std::string_view bytes : AttributesIn(elf, ".nv.info", kRegisterCount)) {
    RegisterCount count = {};
    if (!Take(bytes, count) || count.symbol >= elf.symbols().size()) continue;
    // A callee that lies in its kernel's section has a count of its own.
    const ElfSymbol& symbol = elf.symbols()[count.symbol];
    if (symbol.value == 0) registers_[symbol.section] = count.registers;
  }
  for (const ElfSection& section : elf.sections()) {
    if (!section.name.starts_with(kSharedPrefix)) continue;
    shared_bytes_[cubin.Find(section.name.substr(kSharedPrefix.size()))] = section.size;
  }
  reserved_shared_bytes_ = ReservedSharedBytes(cubin.architecture());
}

std::optional<uint32_t> Resources::RegistersOf(const CubinFunction& kernel) const {
  const auto found = registers_.find(kernel.section);
  return found == registers_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<uint64_t> Resources::StaticSharedBytesOf(const CubinFunction& kernel) const {
  if (!is_linked_) return std::nullopt;
  const auto found = shared_bytes_.find(&kernel);
  if (found == shared_bytes_.end()) return 0;
  return found->second - std::min(found->second, reserved_shared_bytes_);
}

}  // namespace warpsan
