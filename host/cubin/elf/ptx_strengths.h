// The strength of loads and stores, where only the PTX still tells it.

#ifndef WARPSAN_HOST_CUBIN_ELF_PTX_STRENGTHS_H_
#define WARPSAN_HOST_CUBIN_ELF_PTX_STRENGTHS_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "host/cubin/elf/debug_reader.h"
#include "host/cubin/elf/elf_file.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// That of the first load or store on a line of PTX which is strong and may address shared memory or
// the system, or which is weak and has a cache hint that compiles to a strong one.
std::optional<Strength> StrengthOfPtx(std::string_view line);

class PtxStrengths {
 public:
  PtxStrengths() = default;
  explicit PtxStrengths(const ElfFile& elf);

  bool has_ptx() const { return has_ptx_; }

  // That of the PTX line which the instruction came from; nothing without line information.
  std::optional<Strength> At(CodeAddress address) const;

 private:
  struct Range {
    CodeAddress begin;
    uint32_t end;
    Strength strength;
  };
  std::vector<Range> ranges_;  // Ascending.
  bool has_ptx_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_ELF_PTX_STRENGTHS_H_
