// Checks the end that a bulk copy has in global memory. That is rows of bytes, each of which is cut
// into *pieces* at the ends of lines.

#ifndef WARPSAN_SHADOW_CHECK_SPAN_CHECK_H_
#define WARPSAN_SHADOW_CHECK_SPAN_CHECK_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/access_runner.h"
#include "shadow/check/check_view.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/tensor_copy.h"
#include "shadow/witness/global_shadow.h"
#include "shadow/witness/peers.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// Public methods are collective. If one is not done, running it again does no harm.
class SpanCheck {
 public:
  // `access` is spread, has the size of a granule, and lacks only its addresses.
  WARPSAN_HD SpanCheck(const CheckView& view, LaunchState& launch, const ClusterPlace& place,
                       AccessRunner<Variant::kPipelines>& runner, const Access& access,
                       CodeIndex code)
      : view_(view),
        launch_(launch),
        place_(place),
        runner_(runner),
        access_(access),
        code_(code),
        site_(runner.SiteOfIssuer(place, access, code)) {}

  // row_at(index) gives the Span of each.
  template <typename RowAt>
  WARPSAN_HD Outcome Run(uint32_t rows, RowAt row_at) {
    for (uint32_t first = 0; first < rows; first += kLanes) {
      PerLane<Span> spans;
      const LaneMask lanes = LanesWhere(kAllLanes, [&](int lane) {
        if (first + lane < rows) spans[lane] = row_at(first + lane);
        return spans[lane].bytes != 0;
      });
      if (const Outcome outcome = CheckRows(lanes, spans); outcome != Outcome::kDone)
        return outcome;
    }
    return Outcome::kDone;
  }

  WARPSAN_HD Outcome Run(Span whole) {
    const uint64_t first = whole.address / kLineBytes;
    const uint64_t end = whole.address + whole.bytes;
    const uint32_t lines = (whole.address % kLineBytes + whole.bytes + kLineBytes - 1) / kLineBytes;
    return Run(lines, [&](uint32_t index) {
      const uint64_t from = index == 0 ? whole.address : (first + index) * kLineBytes;
      const uint64_t to = index + 1 == lines ? end : (first + index + 1) * kLineBytes;
      return Span{from, static_cast<uint32_t>(to - from)};
    });
  }

 private:
  WARPSAN_HD_CALLED Outcome CheckRows(LaneMask lanes, PerLane<Span> rows) {
    const bool skips = access_.type.is_load() && launch_.plan.Uses(Optimization::kLineSkipping);
    while (lanes != 0) {
      PerLane<uint64_t> starts;
      PerLane<uint32_t> granules;
      const LaneMask needed = LanesWhere(lanes, [&](int lane) {
        Span& row = rows[lane];
        const auto room = static_cast<uint32_t>(kLineBytes - row.address % kLineBytes);
        starts[lane] = row.address;
        granules[lane] = (row.bytes < room ? row.bytes : room) / kGranuleBytes;
        const Span piece = {row.address, granules[lane] * kGranuleBytes};
        row = {row.address + piece.bytes, row.bytes - piece.bytes};
        return piece.bytes != 0 && !(skips && IsCovered(piece));
      });
      Outcome outcome = CheckPieces(needed, starts, granules);
      const LaneMask ending = LanesWhere(
          lanes, [&](int lane) { return rows[lane].bytes < kGranuleBytes || granules[lane] == 0; });
      if (outcome == Outcome::kDone) outcome = CheckTails(ending, rows);
      if (outcome != Outcome::kDone) return outcome;
      lanes &= ~ending;
    }
    return Outcome::kDone;
  }

  // Takes four at a time, with a lane for each granule.
  WARPSAN_HD Outcome CheckPieces(LaneMask pieces, const PerLane<uint64_t>& starts,
                                 const PerLane<uint32_t>& granules) {
    while (pieces != 0) {
      const auto piece_of = [&](int lane) {
        LaneMask rest = pieces;
        for (uint32_t i = 0; i < lane / kGranulesPerLine; ++i) rest = WithoutFirstLane(rest);
        return rest != 0 ? FirstLane(rest) : -1;
      };
      const LaneMask with_piece =
          LanesWhere(kAllLanes, [&](int lane) { return piece_of(lane) >= 0; });
      const PerLane<uint64_t> own_starts = Gather(with_piece, starts, piece_of);
      const PerLane<uint32_t> own_granules = Gather(with_piece, granules, piece_of);
      Access access = access_;
      const LaneMask lanes = LanesWhere(with_piece, [&](int lane) {
        access.addresses[lane] = own_starts[lane] + lane % kGranulesPerLine * kGranuleBytes;
        return lane % kGranulesPerLine < own_granules[lane];
      });
      if (const Outcome outcome = Check(access, lanes); outcome != Outcome::kDone) return outcome;
      for (uint32_t i = 0; i < kLanes / kGranulesPerLine; ++i) pieces = WithoutFirstLane(pieces);
    }
    return Outcome::kDone;
  }

  // A load may meet the tensor's edge within a granule. What is left counts as smaller accesses.
  WARPSAN_HD Outcome CheckTails(LaneMask lanes, const PerLane<Span>& tails) {
    lanes = LanesWhere(lanes, [&](int lane) { return tails[lane].bytes != 0; });
    for (uint32_t size_log = 0; size_log < kGranuleLog && lanes != 0; ++size_log) {
      Access access = access_;
      access.type.size_log = size_log;
      access.used_bytes = AllBytes(access.type.size());
      const LaneMask with_size = LanesWhere(lanes, [&](int lane) {
        const uint32_t bytes = tails[lane].bytes % kGranuleBytes;
        access.addresses[lane] = tails[lane].address + (bytes >> (size_log + 1) << (size_log + 1));
        return (bytes >> size_log & 1) != 0;
      });
      if (const Outcome outcome = Check(access, with_size); outcome != Outcome::kDone)
        return outcome;
    }
    return Outcome::kDone;
  }

  WARPSAN_HD Outcome Check(const Access& access, LaneMask lanes) {
    PerLane<Site> sites;
    return lanes != 0 ? runner_.Run(place_.state(), &place_, access, lanes, code_, sites)
                      : Outcome::kDone;
  }

  // Whether a load of the piece can meet no write and needs no witness, as coverage.h has it. That
  // holds for most of a matrix product's loads. Run by one lane.
  WARPSAN_HD bool IsCovered(Span piece) const {
    if (!GlobalShadow::Holds(piece.address)) return false;
    ShadowLine* line = GlobalShadow::FindLine(view_.pool, launch_, piece.address / kLineBytes);
    ShadowLine heads;
    if (!GlobalShadow::Open(line, heads) || heads.written) return false;
    TwoBlocks clusters;
    Crowd crowd;
    // A list that is read without its lock may seem to be a cycle.
    constexpr int kMaxSteps = 64;
    Node node = heads.wide;
    for (int steps = 0; node != 0 && steps < kMaxSteps; ++steps) {
      const Witness witness = GlobalShadow::Load(view_.pool.At<Witness>(node));
      node = GlobalShadow::Checked(view_.pool, witness.next);
      if (!Covers(witness, piece)) continue;
      if (!launch_.protocols.order_blocks) {
        clusters.Add(launch_.cluster.FirstOf(witness.block));
      } else if (launch_.cluster.FirstOf(witness.block) != place_.first_block()) {
        crowd.Add(witness.block);
      }
      if (crowd.is_full())
        view_.signals.crowds.Drop(launch_, piece.address / kLineBytes, *line, WitnessOf(piece));
      if (clusters.are_found() || crowd.is_full()) return GlobalShadow::IsUnchanged(line, heads);
    }
    return false;
  }

  WARPSAN_HD Witness WitnessOf(Span piece) const {
    return {.lanes = LanesBelow(static_cast<int>(piece.bytes / kGranuleBytes)),
            .site = site_,
            .block = place_.state().block,
            .time = access_.stamp,
            .data = access_.DataOf(0),
            .type = access_.type,
            .origin = static_cast<int16_t>(piece.address % kLineBytes),
            .stride = kGranuleBytes,
            .warp = static_cast<uint8_t>(access_.warp)};
  }

  WARPSAN_HD bool Covers(const Witness& witness, Span piece) const {
    const auto offset = static_cast<int>(piece.address % kLineBytes);
    const auto bytes = static_cast<int>(piece.bytes);
    return witness.site == site_ && witness.type == access_.type &&
           witness.stride == kGranuleBytes &&
           CountLanes(witness.LanesOverlapping(offset, bytes)) * int{kGranuleBytes} == bytes;
  }

  const CheckView& view_;
  LaunchState& launch_;
  const ClusterPlace& place_;
  AccessRunner<Variant::kPipelines>& runner_;
  const Access& access_;
  CodeIndex code_;
  Site site_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_SPAN_CHECK_H_
