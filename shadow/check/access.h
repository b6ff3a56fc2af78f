// The access under analysis: lanes of one warp at one site. If its type is spread, the lanes stand
// for parts of one operation instead, which `issuers` started.

#ifndef WARPSAN_SHADOW_CHECK_ACCESS_H_
#define WARPSAN_SHADOW_CHECK_ACCESS_H_

#include <cstdint>

#include "shadow/rule/access_type.h"
#include "shadow/rule/hazard.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/line_runs.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"
#include "shadow/witness/witness.h"

namespace warpsan {

struct Access {
  WARPSAN_HD int OffsetOf(int lane) const { return static_cast<int>(addresses[lane] % kLineBytes); }
  WARPSAN_HD uint32_t GranuleOf(int lane) const { return OffsetOf(lane) / kGranuleBytes; }
  WARPSAN_HD uint32_t WordOf(int lane) const { return OffsetOf(lane) / kWordBytes; }
  WARPSAN_HD bool fits_in_word() const { return type.size() <= kWordBytes; }

  // One bit for each byte of its granule that `lane` really uses.
  WARPSAN_HD uint32_t BytesOf(int lane) const {
    return uint32_t{used_bytes} << addresses[lane] % kGranuleBytes;
  }

  // The lane of the thread that makes the access of `lane`.
  WARPSAN_HD int ThreadOf(int lane) const { return issuers != 0 ? FirstLane(issuers) : lane; }

  // What its witness has as `data`.
  WARPSAN_HD uint16_t DataOf(int lane) const {
    if (type.has_origin()) return origin.bits();
    return type.is_store() ? static_cast<uint16_t>(values[lane]) : used_bytes;
  }

  WARPSAN_HD HazardSide SideOf(int lane) const {
    return {site, block, static_cast<uint16_t>(warp * kLanes + ThreadOf(lane)), type, time, origin};
  }

  // The lanes of a witness of its line whose access overlaps that of `lane`.
  WARPSAN_HD LaneMask Overlapping(const Witness& witness, int lane) const {
    return witness.LanesOverlapping(OffsetOf(lane), type.size());
  }

  // Whether `lane` stores what the first of the witness's `lanes` did. Both have values.
  template <typename Shadow>
  WARPSAN_HD bool StoresTheSame(const Pool& pool, int lane, const Witness& witness,
                                LaneMask lanes) const {
    if (witness.listed_values == 0) return witness.data == values[lane];
    const Node list = Shadow::Checked(pool, witness.values, kNodesPerValueList);
    return Shadow::Load(pool.At<ValueHash>(list) + FirstLane(lanes)) == values[lane];
  }

  WARPSAN_HD Relation RelationTo(const Witness& witness) const {
    if (witness.block != block) return Relation::kOtherBlock;
    return witness.warp != warp ? Relation::kSameBlock : Relation::kSameWarp;
  }

  PerLane<uint64_t> addresses;  // Aligned to the size.
  PerLane<uint32_t> values;     // ValueHashes of a store; otherwise 0.
  Time time;
  Time stamp;        // The time that its witness gets. It is earlier only for a wgmma.
  LaneMask issuers;  // 0 unless it is spread, or uses an mbarrier.
  Origin origin;
  Site site;
  uint32_t block;
  int warp;
  AccessType type;
  uint16_t used_bytes;
  bool shared;
  bool is_read_only;  // As its Instruction has it.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_ACCESS_H_
