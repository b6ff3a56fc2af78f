// From an instruction to its source line and its inlined callers.

#ifndef WARPSAN_HOST_CUBIN_ELF_LINE_TABLE_H_
#define WARPSAN_HOST_CUBIN_ELF_LINE_TABLE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "host/cubin/elf/cubin.h"

namespace warpsan {

struct SourceFrame {
  std::string function;  // Mangled or plain; may be empty.
  std::string file;      // Joined to its directory, lexically normal.
  int line = 0;

  friend bool operator==(const SourceFrame&, const SourceFrame&) = default;
};

// Reads the debug information at the first query. Threads may share it.
class LineTable {
 public:
  // `cubin` must outlive the table.
  explicit LineTable(const Cubin& cubin);
  LineTable(LineTable&& other) noexcept;
  LineTable& operator=(LineTable&& other) noexcept;
  ~LineTable();

  // Innermost first, then each inlined caller with the line of its call. Empty without line
  // information.
  std::vector<SourceFrame> FramesAt(const CubinFunction& function, uint32_t offset) const;

 private:
  class Index;
  std::unique_ptr<Index> index_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_ELF_LINE_TABLE_H_
