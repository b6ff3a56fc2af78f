// A table is a run of entries, each of which covers the next few instructions and moves the line.

#include "host/stacks/python_lines.h"

namespace warpsan {
namespace {

struct LineEntry {
  int instructions = 0;
  std::optional<int> line_change;  // Nothing if they have no line.
};

// In 3.10, an entry is a count of bytes and a signed change.
LineEntry TakePair(std::string_view& table) {
  constexpr int8_t kNoLine = -128;
  const auto change = static_cast<int8_t>(table.size() > 1 ? table[1] : kNoLine);
  const LineEntry entry = {static_cast<uint8_t>(table[0]) / 2,
                           change == kNoLine ? std::nullopt : std::optional<int>(change)};
  table = table.substr(table.size() > 1 ? 2 : 1);
  return entry;
}

// Six bits to a byte, lowest first, with bit 6 set if more follow. The sign is the lowest bit.
int SignedVarint(std::string_view bytes) {
  int value = 0;
  int shift = 0;
  for (const char byte : bytes.substr(0, 4)) {
    value |= (byte & 63) << shift;
    shift += 6;
    if ((byte & 64) == 0) break;
  }
  return (value & 1) != 0 ? -(value >> 1) : value >> 1;
}

// From 3.11 on, only an entry's first byte has bit 7 set. Bits 3 to 6 give its form, and the low
// three its count less 1. Most of the other bytes are columns.
LineEntry TakeLocation(std::string_view& table) {
  constexpr int kOneLine = 10;  // This and the next two forms move the line by 0, 1 and 2.
  constexpr int kVarint = 13;   // This and the next start with the change.
  constexpr int kNone = 15;
  const int form = table[0] >> 3 & 15;
  LineEntry entry = {(table[0] & 7) + 1};
  table.remove_prefix(1);
  if (form != kNone) {
    entry.line_change = form < kOneLine  ? 0
                        : form < kVarint ? form - kOneLine
                                         : SignedVarint(table);
  }
  while (!table.empty() && (table[0] & 128) == 0) table.remove_prefix(1);
  return entry;
}

}  // namespace

std::optional<int> FindPythonLine(int minor_version, std::string_view table, int64_t instruction) {
  int64_t line = 0;
  while (instruction >= 0 && !table.empty()) {
    const LineEntry entry = minor_version == 10 ? TakePair(table) : TakeLocation(table);
    line += entry.line_change.value_or(0);
    instruction -= entry.instructions;
    if (instruction < 0 && entry.line_change.has_value()) return static_cast<int>(line);
  }
  return std::nullopt;
}

}  // namespace warpsan
