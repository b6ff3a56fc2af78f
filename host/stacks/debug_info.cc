// It uses libdw without libdwfl, whose search for debug files may ask a debuginfod server. It keeps
// its own indices, since libdw's need .debug_aranges, which clang omits, and miss lambdas.

#include "host/stacks/debug_info.h"

#include <dwarf.h>

#include <filesystem>
#include <string_view>
#include <utility>

#include "host/base/dwarf_entries.h"

namespace warpsan {
namespace {

using DieRanges = std::vector<RangeIndex<Dwarf_Die>::Range>;

void AddRanges(Dwarf_Die die, DieRanges& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &begin, &end)) > 0;) {
    ranges.push_back({begin, end, die});
  }
}

// Calls visit(die) for each entry below `root`, and goes into those for which it returns true.
template <typename Visit>
void Walk(Dwarf_Die root, Visit visit) {
  Dwarf_Die first;
  if (dwarf_child(&root, &first) != 0) return;
  WalkFrom(first, [&](Dwarf_Die die, int /*depth*/) { return visit(die); });
}

const char* NameOf(Dwarf_Die die) {
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute;
    if (const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute)))
      return text;
  }
  return "";
}

// GCC may split a function and inline the part again, which looks like a call from its heading.
bool IsPartOf(Dwarf_Die call, Dwarf_Die caller) {
  int heading = 0;
  return std::string_view(NameOf(call)) == NameOf(caller) &&
         dwarf_decl_line(&call, &heading) == 0 &&
         std::cmp_equal(Number(call, DW_AT_call_line), heading);
}

// Outermost first.
std::vector<Dwarf_Die> InlinedCallsAt(Dwarf_Die function, uint64_t address) {
  std::vector<Dwarf_Die> calls;
  Walk(function, [&](Dwarf_Die die) {
    if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
      return dwarf_tag(&die) == DW_TAG_lexical_block;
    if (dwarf_haspc(&die, address) != 1) return false;
    if (!IsPartOf(die, calls.empty() ? function : calls.back())) calls.push_back(die);
    return true;
  });
  return calls;
}

std::string FullPath(Dwarf_Die unit, const char* file) {
  if (file == nullptr) return "";
  Dwarf_Attribute attribute;
  const char* directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  if (directory == nullptr || directory[0] != '/') return file;
  return std::filesystem::path(directory) / file;
}

HostSourceLine CallSiteOf(Dwarf_Die unit, Dwarf_Die call) {
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
  const char* file = dwarf_filesrc(files, Number(call, DW_AT_call_file), nullptr, nullptr);
  return {.file = FullPath(unit, file), .line = static_cast<int>(Number(call, DW_AT_call_line))};
}

}  // namespace

DebugInfo::DebugInfo(Elf* elf) : dwarf_(nullptr, &dwarf_end) {
  if (elf != nullptr) dwarf_.reset(dwarf_begin_elf(elf, DWARF_C_READ, nullptr));
  if (dwarf_ == nullptr) return;
  DieRanges ranges;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  uint8_t type = 0;
  while (dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, &type, &die, nullptr) == 0) {
    if (type == DW_UT_compile || type == DW_UT_skeleton) AddRanges(die, ranges);
  }
  units_ = RangeIndex<Dwarf_Die>(std::move(ranges));
}

std::vector<HostSourceLine> DebugInfo::LinesAt(uint64_t address) {
  const auto* found = units_.Find(address);
  if (found == nullptr) return {};
  Dwarf_Die unit = found->value;
  std::vector<HostSourceLine> lines(1);
  if (Dwarf_Line* row = dwarf_getsrc_die(&unit, address)) {
    lines.back().file = FullPath(unit, dwarf_linesrc(row, nullptr, nullptr));
    dwarf_lineno(row, &lines.back().line);
  }
  const auto* function = FunctionsOf(unit).Find(address);
  if (function == nullptr) return lines;
  for (auto calls = InlinedCallsAt(function->value, address); !calls.empty(); calls.pop_back()) {
    lines.back().function = NameOf(calls.back());
    lines.push_back(CallSiteOf(unit, calls.back()));
  }
  lines.back().function = NameOf(function->value);
  return lines;
}

const RangeIndex<Dwarf_Die>& DebugInfo::FunctionsOf(Dwarf_Die unit) {
  const auto [entry, added] = functions_.try_emplace(dwarf_dieoffset(&unit));
  if (added) {
    DieRanges ranges;
    Walk(unit, [&](Dwarf_Die die) {
      if (dwarf_tag(&die) == DW_TAG_subprogram) AddRanges(die, ranges);
      return true;
    });
    entry->second = RangeIndex<Dwarf_Die>(std::move(ranges));
  }
  return entry->second;
}

}  // namespace warpsan
