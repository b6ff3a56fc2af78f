// With line information a cubin holds its PTX, each line ended by a zero byte, and a second line
// table that points into it. A linked cubin has one text for each unit, which that table names as
// a file.

#include "host/cubin/elf/ptx_strengths.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

namespace warpsan {
namespace {

constexpr std::string_view kTextSection = ".nv_debug_ptx_txt";

bool HasPart(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view TakeUntil(std::string_view& text, size_t end) {
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

using TellingLines = std::map<int, Strength>;

TellingLines FindTellingLines(std::string_view text) {
  TellingLines lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::optional<Strength> strength = StrengthOfPtx(TakeUntil(text, text.find('\0')));
    if (strength.has_value()) lines.emplace_hint(lines.end(), number, *strength);
  }
  return lines;
}

std::string_view TextSectionOf(std::string_view file) {
  const size_t start = file.rfind(kTextSection);
  return start == std::string_view::npos ? kTextSection : file.substr(start);
}

}  // namespace

std::optional<Strength> StrengthOfPtx(std::string_view line) {
  if (!HasPart(line, "ld.") && !HasPart(line, "st.")) return std::nullopt;
  while (!line.empty()) {
    const std::string_view word = TakeUntil(line, line.find_first_of(" \t;{"));
    if (!word.starts_with("ld.") && !word.starts_with("st.")) continue;
    for (const std::string_view hint : {".ca.", ".cg.", ".cv.", ".wb.", ".wt."}) {
      if (HasPart(word, hint)) return Strength::kWeak;
    }
    if (HasPart(word, ".global") && !HasPart(word, ".sys")) continue;  // The machine code tells.
    if (HasPart(word, ".volatile")) return Strength::kVolatile;
    if (HasPart(word, ".relaxed") || HasPart(word, ".acquire") || HasPart(word, ".release")) {
      return HasPart(word, ".cta") ? Strength::kBlock : Strength::kDevice;
    }
  }
  return std::nullopt;
}

PtxStrengths::PtxStrengths(const ElfFile& elf) {
  std::map<std::string_view, TellingLines> texts;
  for (const ElfSection& section : elf.sections()) {
    if (!section.name.starts_with(kTextSection)) continue;
    has_ptx_ = true;
    TellingLines lines = FindTellingLines(section.data);
    if (!lines.empty()) texts.emplace(section.name, std::move(lines));
  }
  if (texts.empty()) return;

  DebugReader reader(elf, ".nv_debug_line_sass");
  for (const LineSequence& sequence : reader.ReadLines()) {
    const auto text = texts.find(TextSectionOf(sequence.rows.front().file));
    if (text == texts.end()) continue;
    for (size_t i = 0; i < sequence.rows.size(); ++i) {
      const LineRow& row = sequence.rows[i];
      const uint32_t end =
          i + 1 < sequence.rows.size() ? sequence.rows[i + 1].offset : sequence.end;
      const auto line = text->second.find(row.line);
      if (line != text->second.end() && row.offset < end) {
        ranges_.push_back({{sequence.section, row.offset}, end, line->second});
      }
    }
  }
  std::ranges::sort(ranges_, {}, &Range::begin);
}

std::optional<Strength> PtxStrengths::At(CodeAddress address) const {
  const auto after = std::ranges::upper_bound(ranges_, address, {}, &Range::begin);
  if (after == ranges_.begin()) return std::nullopt;
  const Range& range = *std::prev(after);
  const bool inside = range.begin.section == address.section && address.offset < range.end;
  return inside ? std::optional(range.strength) : std::nullopt;
}

}  // namespace warpsan
