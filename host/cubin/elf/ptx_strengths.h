// The strength of shared-memory loads and stores, which only the PTX still tells.

#ifndef WARPSAN_HOST_CUBIN_ELF_PTX_STRENGTHS_H_
#define WARPSAN_HOST_CUBIN_ELF_PTX_STRENGTHS_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "host/cubin/elf/debug_reader.h"
#include "host/cubin/elf/elf_file.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// The strength of the first load or store on a line of PTX that has one and may address shared
// memory.
Strength StrengthOfPtx(std::string_view line);

class PtxStrengths {
 public:
  PtxStrengths() = default;
  explicit PtxStrengths(const ElfFile& elf);

  bool has_ptx() const { return has_ptx_; }

  // That of the PTX line which the instruction came from; kWeak without line information.
  Strength At(CodeAddress address) const;

 private:
  struct Range {
    CodeAddress begin;
    uint32_t end;
    Strength strength;
  };
  std::vector<Range> ranges_;  // Ascending; only the strong ones.
  bool has_ptx_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_ELF_PTX_STRENGTHS_H_
