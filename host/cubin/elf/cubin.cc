#include "host/cubin/elf/cubin.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <limits>
#include <unordered_set>

#include "absl/status/status.h"
#include "shadow/trace/instruction.h"

namespace warpsan {
namespace {

constexpr std::string_view kCodePrefix = ".text.";
constexpr std::string_view kAttributePrefix = ".nv.info.";
constexpr uint8_t kKernelSymbol = 0x10;  // In st_other.

// .nv.callgraph holds lists of pairs, each list opened by the pair (0, its tag).
struct CallGraphEntry {
  uint32_t symbol;
  int32_t other;
};
constexpr int32_t kCalls = -1;           // (caller, callee)
constexpr int32_t kAddressTaken = -2;    // (function, prototype)
constexpr int32_t kCallsByPointer = -3;  // (caller, prototype)

int ArchitectureOf(const ElfFile& elf) {
  constexpr uint8_t kFirstAbiWithShiftedFlags = 8;
  const int shift = elf.abi_version() >= kFirstAbiWithShiftedFlags ? 8 : 0;
  return static_cast<int>(elf.flags() >> shift & 0xff);
}

// Such a section names every function, and takes the address of none.
bool IsDebugInformation(const ElfSection& section) {
  return section.name.find("debug_") != std::string_view::npos;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Cubin>> Cubin::Parse(std::string image) {
  if (image.size() > std::numeric_limits<int32_t>::max()) {
    return absl::InvalidArgumentError("the cubin is larger than 2 GiB");
  }
  std::unique_ptr<Cubin> cubin(new Cubin(std::move(image)));
  absl::StatusOr<ElfFile> elf = ElfFile::Parse(cubin->image_);
  if (!elf.ok()) return elf.status();
  if (elf->machine() != EM_CUDA) return absl::InvalidArgumentError("the ELF image is not a cubin");
  cubin->elf_ = *std::move(elf);
  cubin->architecture_ = ArchitectureOf(cubin->elf_);
  cubin->ReadFunctions();
  const ElfSection* graph = cubin->elf_.FindSection(".nv.callgraph");
  if (graph != nullptr) cubin->ReadCallGraph(graph->data);
  cubin->ReadReferences(graph != nullptr);
  return cubin;
}

void Cubin::ReadFunctions() {
  const std::vector<ElfSection>& sections = elf_.sections();
  for (uint32_t i = 0; i < sections.size(); ++i) {
    const ElfSection& section = sections[i];
    if (section.type != SHT_PROGBITS || !section.name.starts_with(kCodePrefix)) continue;
    functions_.push_back(
        {.name = std::string(section.name.substr(kCodePrefix.size())),
         .code = {reinterpret_cast<const uint8_t*>(section.data.data()), section.data.size()},
         .section = i});
  }
  by_section_.resize(sections.size());
  by_name_.reserve(functions_.size());
  for (CubinFunction& function : functions_) {
    by_section_[function.section] = &function;
    by_name_.emplace(function.name, &function);
  }
  for (const ElfSection& section : sections) {
    if (section.type != kAttributeSection || !section.name.starts_with(kAttributePrefix)) continue;
    if (const CubinFunction* function = Find(section.name.substr(kAttributePrefix.size()))) {
      by_section_[function->section]->attributes = section.data;
    }
  }
  for (const ElfSymbol& symbol : elf_.symbols()) {
    CubinFunction* function = by_section_[symbol.section];
    if (function == nullptr || symbol.type != STT_FUNC) continue;
    if (symbol.value == 0) {
      function->is_kernel |= (symbol.other & kKernelSymbol) != 0;
    } else if (symbol.value < function->code.size()) {
      function->embedded.push_back({static_cast<uint32_t>(symbol.value), symbol.size, symbol.name});
    }
  }
  for (CubinFunction& function : functions_) {
    std::ranges::sort(function.embedded, {}, &CodeSymbol::offset);
  }
}

void Cubin::ReadCallGraph(std::string_view graph) {
  const std::vector<ElfSymbol>& symbols = elf_.symbols();
  int32_t list = 0;
  for (; graph.size() >= sizeof(CallGraphEntry); graph.remove_prefix(sizeof(CallGraphEntry))) {
    CallGraphEntry entry;
    std::memcpy(&entry, graph.data(), sizeof(entry));
    if (entry.symbol == 0) list = entry.other;
    if (entry.symbol == 0 || entry.symbol >= symbols.size()) continue;
    const ElfSymbol& symbol = symbols[entry.symbol];
    if (list == kAddressTaken) address_taken_.push_back(&symbol);
    CubinFunction* caller = by_section_[symbol.section];
    if (caller == nullptr) continue;
    if (list == kCallsByPointer) caller->calls_through_pointer = true;
    if (list == kCalls && static_cast<uint32_t>(entry.other) < symbols.size()) {
      caller->callees.push_back(&symbols[entry.other]);
    }
  }
}

// Without a call graph, any function may call through a pointer to any that a relocation names.
void Cubin::ReadReferences(bool has_call_graph) {
  const std::vector<ElfSection>& sections = elf_.sections();
  for (uint32_t i = 0; i < sections.size(); ++i) {
    CubinFunction* function = by_section_[i];
    if (function == nullptr && IsDebugInformation(sections[i])) continue;
    if (function != nullptr && !has_call_graph) function->calls_through_pointer = true;
    for (const ElfRelocation& relocation : elf_.RelocationsOf(sections[i])) {
      const ElfSymbol* symbol = relocation.symbol;
      if (symbol->type != STT_FUNC || symbol->section == i) continue;
      if (function != nullptr) function->callees.push_back(symbol);
      if (function == nullptr || !has_call_graph) address_taken_.push_back(symbol);
    }
  }
  for (CubinFunction& function : functions_) {
    std::vector<const ElfSymbol*>& callees = function.callees;
    std::ranges::sort(callees);
    callees.erase(std::unique(callees.begin(), callees.end()), callees.end());
  }
}

const CubinFunction* Cubin::Find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

const CubinFunction* Cubin::InSection(uint32_t section) const {
  return section < by_section_.size() ? by_section_[section] : nullptr;
}

std::vector<const CubinFunction*> Cubin::Reachable(const CubinFunction& kernel) const {
  std::vector<const CubinFunction*> reached = {&kernel};
  std::unordered_set<const CubinFunction*> seen = {&kernel};
  const auto add = [&](const std::vector<const ElfSymbol*>& symbols) {
    for (const ElfSymbol* symbol : symbols) {
      const CubinFunction* function = by_section_[symbol->section];
      if (function != nullptr && !function->is_kernel && seen.insert(function).second) {
        reached.push_back(function);
      }
    }
  };
  bool pointers_added = false;
  for (size_t done = 0; done < reached.size();) {
    const CubinFunction& caller = *reached[done++];
    add(caller.callees);
    if (caller.calls_through_pointer && !std::exchange(pointers_added, true)) add(address_taken_);
  }
  return reached;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the result lives in the cubin.
std::string_view Cubin::SymbolAt(const CubinFunction& function, uint32_t offset) const {
  const auto after = std::ranges::upper_bound(function.embedded, offset, {}, &CodeSymbol::offset);
  if (after == function.embedded.begin()) return function.name;
  const CodeSymbol& symbol = *std::prev(after);
  if (offset - symbol.offset >= symbol.size) return function.name;
  return symbol.name;
}

std::vector<std::string_view> Cubin::SymbolsIn(std::string_view sections) const {
  std::vector<std::string_view> names;
  for (const ElfSymbol& symbol : elf_.symbols()) {
    // The compiler's string literals start with a dollar.
    if (symbol.size != 0 && !symbol.name.starts_with('$') &&
        elf_.sections()[symbol.section].name.starts_with(sections)) {
      names.push_back(symbol.name);
    }
  }
  return names;
}

const PtxStrengths& Cubin::ptx_strengths() const {
  std::call_once(ptx_once_, [this] { ptx_strengths_ = PtxStrengths(elf_); });
  return ptx_strengths_;
}

std::vector<int> EntriesOf(const CubinFunction& function) {
  std::vector<int> entries = {0};
  for (const CodeSymbol& symbol : function.embedded) {
    entries.push_back(static_cast<int>(symbol.offset / kInstructionBytes));
  }
  return entries;
}

}  // namespace warpsan
