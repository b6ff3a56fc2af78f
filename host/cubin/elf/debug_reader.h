// A cubin's DWARF sections, relocated and read by libdw.

#ifndef WARPSAN_HOST_CUBIN_ELF_DEBUG_READER_H_
#define WARPSAN_HOST_CUBIN_ELF_DEBUG_READER_H_

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/cubin/elf/elf_file.h"

struct Dwarf;
struct Elf;

namespace warpsan {

struct CodeAddress {
  uint32_t section = 0;
  uint32_t offset = 0;

  friend auto operator<=>(const CodeAddress&, const CodeAddress&) = default;
};

// Strings here are never null, and live as long as the reader.
struct LineRow {
  uint32_t offset = 0;
  int line = 0;
  const char* file = "";
  const char* function = "";  // Named only where it is inlined.
  int caller = -1;            // The earlier row of the sequence that is the inlining call.
};

// A run of code in one section. Rows ascend, and of those at one offset the last holds.
struct LineSequence {
  uint32_t section = 0;
  uint32_t end = 0;
  std::vector<LineRow> rows;  // Not empty.
};

// A piece of a function's body that was inlined, as -G records it.
struct InlinedCall {
  CodeAddress begin;
  uint32_t end = 0;
  int depth = 0;  // Greater for a call inside another.
  const char* function = "";
  const char* call_file = "";
  int call_line = 0;
};

// What cannot be read is left out. For one thread at a time.
class DebugReader {
 public:
  // `line_section` is ".debug_line" for source lines, ".nv_debug_line_sass" for PTX lines.
  DebugReader(const ElfFile& elf, std::string_view line_section);
  DebugReader(const DebugReader&) = delete;
  DebugReader& operator=(const DebugReader&) = delete;
  ~DebugReader();

  std::vector<LineSequence> ReadLines();
  std::vector<InlinedCall> ReadInlinedCalls();

 private:
  std::vector<CodeAddress> sequence_starts_;
  std::string image_;
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_ELF_DEBUG_READER_H_
