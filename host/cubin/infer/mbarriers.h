// Which mbarrier instructions get a callback.
//
// The Sanitizer API finds most by a list that the compiler leaves in .nv.info. That list may name a
// NOP in place of the instruction, and mostly omits an arrival that expects bytes, which has a
// callback all the same.

#ifndef WARPSAN_HOST_CUBIN_INFER_MBARRIERS_H_
#define WARPSAN_HOST_CUBIN_INFER_MBARRIERS_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/elf/cubin.h"

namespace warpsan {

class Mbarriers {
 public:
  // `code` is the function's, and must outlive this.
  Mbarriers(const CubinFunction& function, absl::Span<const MachineInstruction> code);

  bool used() const { return used_; }
  // Whether some arrival or wait is known to go unseen.
  bool hidden() const { return hidden_; }

  // Whether that instruction is an arrival with a callback at its own pc.
  bool IsSeenArrival(int index) const;

 private:
  absl::Span<const MachineInstruction> code_;
  std::vector<uint32_t> listed_;  // Ascending offsets.
  bool used_ = false;
  bool hidden_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_MBARRIERS_H_
