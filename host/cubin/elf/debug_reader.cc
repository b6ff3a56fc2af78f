// libdw applies no relocation to a cubin, in which every function starts at address 0. So it gets
// a small ELF image of its own, whose debug sections are relocated already. The high half of an
// address there is a section's index or, in the line table, a sequence's number: libdw sorts rows
// by address, and a linker may leave two sequences for one function.

#include "host/cubin/elf/debug_reader.h"

#include <dwarf.h>
#include <elf.h>
#include <elfutils/libdw.h>
#include <libelf.h>

#include <cstring>
#include <utility>

#include "host/base/dwarf_entries.h"

namespace warpsan {
namespace {

constexpr uint32_t kRelocation32 = 1;
constexpr uint32_t kRelocation64 = 2;

uint32_t High(uint64_t address) { return static_cast<uint32_t>(address >> 32); }
uint32_t Low(uint64_t address) { return static_cast<uint32_t>(address); }
const char* OrEmpty(const char* text) { return text == nullptr ? "" : text; }

// `place` turns a code address into the number to store.
template <typename Place>
std::string Relocate(const ElfFile& elf, const ElfSection& section, Place place) {
  std::string data(section.data);
  for (const ElfRelocation& relocation : elf.RelocationsOf(section)) {
    if (relocation.type != kRelocation32 && relocation.type != kRelocation64) continue;
    const size_t bytes = relocation.type == kRelocation64 ? 8 : 4;
    if (data.size() < bytes || relocation.offset > data.size() - bytes) continue;
    auto value = static_cast<uint64_t>(relocation.addend);
    if (relocation.addend_in_place) std::memcpy(&value, &data[relocation.offset], bytes);
    value += relocation.symbol->value;
    const uint32_t target = relocation.symbol->section;
    if (elf.sections()[target].name.starts_with(".text.")) {
      value = place(CodeAddress{target, Low(value)});
    }
    std::memcpy(&data[relocation.offset], &value, bytes);
  }
  return data;
}

struct NamedContents {
  std::string_view name;
  std::string data;
};

std::string BuildElf(std::vector<NamedContents> sections) {
  sections.push_back({".shstrtab", std::string(1, '\0')});
  std::string& names = sections.back().data;
  std::vector<Elf64_Shdr> headers(1);
  std::string image(sizeof(Elf64_Ehdr), '\0');
  for (const NamedContents& section : sections) {
    const auto name = static_cast<uint32_t>(names.size());
    names.append(section.name).push_back('\0');
    headers.push_back({.sh_name = name,
                       .sh_type = SHT_PROGBITS,
                       .sh_offset = image.size(),
                       .sh_size = section.data.size(),
                       .sh_addralign = 1});
    // libdw may read a little past a section that is cut short, or look for a string's end there.
    image.append(section.data).append(32 - image.size() % 8, '\0');
  }
  headers.back().sh_type = SHT_STRTAB;
  const Elf64_Ehdr header = {
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_EXEC,
      .e_machine = EM_CUDA,
      .e_version = EV_CURRENT,
      .e_shoff = image.size(),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<uint16_t>(headers.size()),
      .e_shstrndx = static_cast<uint16_t>(headers.size() - 1)};
  std::memcpy(image.data(), &header, sizeof(header));
  image.append(reinterpret_cast<const char*>(headers.data()), headers.size() * sizeof(Elf64_Shdr));
  return image;
}

// The compiler numbers a row's caller from the start of its sequence, but libdw counts from the
// start of the whole table. This recovers the number.
int CallerOf(Dwarf_Lines* lines, Dwarf_Line* line) {
  const auto address = [](Dwarf_Line* row) { return reinterpret_cast<uintptr_t>(row); };
  Dwarf_Line* caller = dwarf_linecontext(lines, line);
  Dwarf_Line* second = dwarf_onesrcline(lines, 1);
  if (caller == nullptr || second == nullptr) return -1;
  const uintptr_t first = address(dwarf_onesrcline(lines, 0));
  return static_cast<int>((address(caller) - first) / (address(second) - first));
}

void AddSequences(Dwarf* dwarf, Dwarf_Lines* lines, size_t count,
                  const std::vector<CodeAddress>& starts, std::vector<LineSequence>& sequences) {
  LineSequence sequence;
  uint32_t number = 0;
  for (size_t i = 0; i < count; ++i) {
    Dwarf_Line* line = dwarf_onesrcline(lines, i);
    Dwarf_Addr address = 0;
    bool ends = false;
    if (dwarf_lineaddr(line, &address) != 0 || dwarf_lineendsequence(line, &ends) != 0) return;
    // A sequence without a relocation describes code that the linker dropped.
    if (High(address) == 0 || High(address) > starts.size()) continue;
    if (std::exchange(number, High(address)) != High(address)) sequence.rows.clear();
    if (ends) {
      sequence.section = starts[number - 1].section;
      sequence.end = Low(address);
      if (!sequence.rows.empty()) sequences.push_back(std::exchange(sequence, {}));
      continue;
    }
    LineRow row = {.offset = Low(address), .file = OrEmpty(dwarf_linesrc(line, nullptr, nullptr))};
    dwarf_lineno(line, &row.line);
    const int caller = CallerOf(lines, line);
    if (caller >= 0 && std::cmp_less(caller, sequence.rows.size())) {
      row.caller = caller;
      row.function = OrEmpty(dwarf_linefunctionname(dwarf, line));
    }
    sequence.rows.push_back(row);
  }
}

const char* NameOf(Dwarf_Die* die) {
  for (const unsigned name : {DW_AT_MIPS_linkage_name, DW_AT_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute;
    const char* text = dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
    if (text != nullptr) return text;
  }
  return "";
}

void AddCall(Dwarf_Die* die, Dwarf_Files* files, int depth, std::vector<InlinedCall>& calls) {
  InlinedCall call = {
      .depth = depth,
      .function = NameOf(die),
      .call_file = OrEmpty(dwarf_filesrc(files, Number(*die, DW_AT_call_file), nullptr, nullptr)),
      .call_line = static_cast<int>(Number(*die, DW_AT_call_line))};
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &begin, &end)) > 0;) {
    call.begin = {High(begin), Low(begin)};
    call.end = Low(end);
    if (High(begin) == High(end)) calls.push_back(call);
  }
}

void AddCallsOfUnit(Dwarf_Die unit, std::vector<InlinedCall>& calls) {
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return;
  WalkFrom(unit, [&](Dwarf_Die& die, int depth) {
    if (dwarf_tag(&die) == DW_TAG_inlined_subroutine) AddCall(&die, files, depth, calls);
    return true;
  });
}

}  // namespace

DebugReader::DebugReader(const ElfFile& elf, std::string_view line_section) {
  const ElfSection* lines = elf.FindSection(line_section);
  if (lines == nullptr) return;
  std::vector<NamedContents> sections;
  sections.push_back({".debug_line", Relocate(elf, *lines, [this](CodeAddress start) {
                        sequence_starts_.push_back(start);
                        return uint64_t{sequence_starts_.size()} << 32 | start.offset;
                      })});
  for (const char* name : {".debug_str", ".debug_info", ".debug_abbrev", ".debug_ranges"}) {
    const ElfSection* section = elf.FindSection(name);
    if (section == nullptr || line_section != ".debug_line") continue;
    sections.push_back({name, Relocate(elf, *section, [](CodeAddress address) {
                          return uint64_t{address.section} << 32 | address.offset;
                        })});
  }
  image_ = BuildElf(std::move(sections));
  [[maybe_unused]] static const unsigned kVersion = elf_version(EV_CURRENT);
  elf_ = elf_memory(image_.data(), image_.size());
  if (elf_ != nullptr) dwarf_ = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
}

DebugReader::~DebugReader() {
  dwarf_end(dwarf_);
  elf_end(elf_);
}

std::vector<LineSequence> DebugReader::ReadLines() {
  std::vector<LineSequence> sequences;
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* lines = nullptr;
  size_t count = 0;
  Dwarf_Off next = 0;
  while (dwarf_next_lines(dwarf_, next, &next, &unit, nullptr, nullptr, &lines, &count) == 0) {
    AddSequences(dwarf_, lines, count, sequence_starts_, sequences);
  }
  return sequences;
}

std::vector<InlinedCall> DebugReader::ReadInlinedCalls() {
  std::vector<InlinedCall> calls;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  uint8_t type = 0;
  while (dwarf_get_units(dwarf_, unit, &unit, nullptr, &type, &die, nullptr) == 0) {
    if (type == DW_UT_compile) AddCallsOfUnit(die, calls);
  }
  return calls;
}

}  // namespace warpsan
