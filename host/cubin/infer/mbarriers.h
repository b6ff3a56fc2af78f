// Which mbarrier instructions get a callback.
//
// With beacons all do, at their own place. Otherwise the Sanitizer API finds most by a list that
// the compiler leaves in .nv.info. That list may name a NOP in place of the instruction, and mostly
// omits an arrival that expects bytes, which has a callback all the same.

#ifndef WARPSAN_HOST_CUBIN_INFER_MBARRIERS_H_
#define WARPSAN_HOST_CUBIN_INFER_MBARRIERS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/decode/operands.h"
#include "host/cubin/elf/cubin.h"

namespace warpsan {

class Mbarriers {
 public:
  // `code` is the function's, and must outlive this.
  Mbarriers(const CubinFunction& function, absl::Span<const MachineInstruction> code,
            bool has_beacons);

  bool has_beacons() const { return has_beacons_; }
  bool used() const { return used_; }
  // Whether some arrival or wait is known to go unseen.
  bool hidden() const { return hidden_; }

  // Whether that instruction is an arrival with a callback at its own pc.
  bool IsSeenArrival(int index) const;

  // For an mbarrier.init under a uniform guard.
  struct GuardedInit {
    int instruction;
    std::optional<Place> address;  // If its callback takes that from each lane.
  };
  // The one whose callback is at `index`. That callback comes whether or not the guard holds.
  std::optional<GuardedInit> GuardedInitAt(int index) const;

 private:
  struct Entry {
    uint32_t offset;
    uint32_t address_register;
    uint32_t address_offset;
    uint8_t kind;
    std::array<uint8_t, 3> rest;
  };

  const Entry* Find(int index) const;

  absl::Span<const MachineInstruction> code_;
  std::vector<Entry> listed_;  // By offset.
  bool has_beacons_;
  bool used_ = false;
  bool hidden_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_INFER_MBARRIERS_H_
