// Checks tiles of shared memory as ranges: against each other, and against threads' own accesses.
//
// Each lane takes one earlier tile or one line, and asks first whether that is ordered. Only where
// it is not does the lane look for a granule that the two have in common.

#ifndef WARPSAN_SHADOW_CHECK_TILE_CHECK_H_
#define WARPSAN_SHADOW_CHECK_TILE_CHECK_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/check_view.h"
#include "shadow/check/happens_before.h"
#include "shadow/check/race_check.h"
#include "shadow/check/race_report.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/rule/classify.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/record.h"
#include "shadow/trace/tile_shape.h"
#include "shadow/witness/shared_shadow.h"
#include "shadow/witness/tile_table.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// Public methods are collective. If one is not done, running it again does no harm.
class TileCheck {
 public:
  WARPSAN_HD TileCheck(const CheckView& view, const LaunchDescription& launch,
                       const ClusterPlace& place, SharedShadow& shadow,
                       const HappensBefore<Variant::kPipelines>& order, const Access& access)
      : view_(view),
        launch_(launch),
        place_(place),
        shadow_(shadow),
        order_(order),
        access_(access) {}

  // The access is a tile of the block of that rank. It starts so many bytes into its granules.
  WARPSAN_HD Outcome CheckTile(uint32_t rank, const TileShape& shape, uint32_t byte) {
    TileTable& table = place_.TilesOf(rank);
    Tile tile = {.witness = {.lanes = LaneBit(access_.type.is_spread() ? 0 : access_.ThreadOf(0)),
                             .site = access_.site,
                             .block = access_.block,
                             .time = access_.stamp,
                             .data = access_.DataOf(0),
                             .type = access_.type,
                             .origin = static_cast<int16_t>(byte),
                             .warp = static_cast<uint8_t>(access_.warp)},
                 .shape = shape,
                 .issuers = access_.issuers};
    Node node = table.Find(view_.pool, tile);
    // A warp's knowledge only grows, so what its last turn followed this one follows too.
    const Tile& last = *view_.pool.At<Tile>(node);
    if (last.issuers == tile.issuers && launch_.plan.Uses(Optimization::kTileMemo))
      tile.follows_threads_until = last.follows_threads_until;

    if (tile.follows_threads_until != kEndOfTime && !CheckThreads(rank, tile))
      tile.follows_threads_until = kEndOfTime;
    table.ForOverlapping(view_.pool, Extent::Of(shape.first(), shape.end()), access_.type,
                         [&](LaneMask lanes, const PerLane<Node>& nodes) {
                           ForLanes(lanes, [&](int lane) {
                             CheckPair(lane, rank, tile, *view_.pool.At<Tile>(nodes[lane]));
                           });
                           return true;
                         });
    if (HazardsAreFull()) return Outcome::kHazardsFull;
    if (node == 0) node = table.Add(view_.pool, shadow_.arena(), tile);
    if (node == 0) return Outcome::kPoolEmpty;
    Once([&] { *view_.pool.At<Tile>(node) = tile; });
    return Outcome::kDone;
  }

  // The access is that of threads, each with an address of its own.
  WARPSAN_HD Outcome CheckLanes(LaneMask lanes) {
    PerLane<uint32_t> ranks;
    PerLane<uint32_t> granules;
    PerLane<uint32_t> inverted;
    lanes = LanesWhere(lanes, [&](int lane) {
      const uint64_t address = access_.addresses[lane];
      ranks[lane] = static_cast<uint32_t>(RankOfAddress(address));
      granules[lane] = OffsetOfAddress(address) / kGranuleBytes;
      inverted[lane] = ~granules[lane];
      return shadow_.Holds(address) && address % access_.type.size() == 0;
    });
    while (lanes != 0) {
      const uint32_t rank = ValueOfLane(ranks, FirstLane(lanes));
      TileTable& table = place_.TilesOf(rank);
      const LaneMask there = LanesWhere(lanes, [&](int lane) {
        if (ranks[lane] != rank) return false;
        table.NoteThreadAccess(granules[lane], !access_.type.is_load(), access_.time);
        return true;
      });
      const Extent extent = Extent::Of(LeastOf(there, granules), ~LeastOf(there, inverted) + 1);
      table.ForOverlapping(
          view_.pool, extent, access_.type, [&](LaneMask found, const PerLane<Node>& nodes) {
            for (; found != 0; found = WithoutFirstLane(found)) {
              Tile& tile = *view_.pool.At<Tile>(ValueOfLane(nodes, FirstLane(found)));
              const LaneMask near = LanesWhere(
                  there, [&](int lane) { return CheckLane(lane, granules[lane], tile); });
              if (near != 0 && tile.follows_threads_until >= access_.time)
                Once([&] { tile.follows_threads_until = access_.time - 1; });
            }
            return true;
          });
      lanes &= ~there;
    }
    return HazardsAreFull() ? Outcome::kHazardsFull : Outcome::kDone;
  }

 private:
  WARPSAN_HD bool HazardsAreFull() const {
    return LanesWhere(kAllLanes, [&](int lane) { return hazards_full_[lane]; }) != 0;
  }

  // Whether a witness in the tile's lines may race with it. Collective.
  WARPSAN_HD bool CheckThreads(uint32_t rank, const Tile& tile) {
    constexpr uint32_t kRegionLines = TileTable::kRegionGranules / kGranulesPerLine;
    const TileTable& table = place_.TilesOf(rank);
    const auto is_new = [&](uint32_t region) {
      return table.LastThreadAccess(region, access_.type) > tile.follows_threads_until;
    };
    const uint32_t first = tile.shape.first() / kGranulesPerLine;
    const uint32_t last = (tile.shape.end() - 1) / kGranulesPerLine;
    const LaneMask with_news = LanesWhere(kAllLanes, [&](int lane) {
      bool has_news = false;
      for (uint32_t region = first / kRegionLines + lane; region <= last / kRegionLines;
           region += kLanes) {
        has_news |= is_new(region);
      }
      return has_news;
    });
    return with_news != 0 && LanesWhere(kAllLanes, [&](int lane) {
                               bool may_race = false;
                               for (uint32_t line = first + lane; line <= last; line += kLanes) {
                                 if (is_new(line / kRegionLines))
                                   may_race |= CheckLine(lane, rank, tile, line);
                               }
                               return may_race;
                             }) != 0;
  }

  // The rest is run by one lane.

  WARPSAN_HD bool IsUnordered(int lane, const Witness& witness) const {
    return MayConflict(witness.type, access_.type) &&
           CheckOrder(order_, access_, lane, witness, witness.lanes).lanes != 0;
  }

  WARPSAN_HD_CALLED bool CheckLine(int lane, uint32_t rank, const Tile& tile, uint32_t line) {
    // Of an mbarrier's line, most witnesses are those of its neighbours.
    const uint32_t start = line * kGranulesPerLine;
    const uint32_t first = tile.shape.first() > start ? tile.shape.first() - start : 0;
    const uint32_t left = tile.shape.end() - start;
    const uint32_t end = left < kGranulesPerLine ? left : kGranulesPerLine;
    const auto touches = [](const Witness& witness, uint32_t from, uint32_t granules) {
      return witness.LanesOverlapping(static_cast<int>(from * kGranuleBytes),
                                      static_cast<int>(granules * kGranuleBytes)) != 0;
    };
    bool may_race = false;
    const ShadowLine heads = shadow_.Peek(SharedAddress(rank, line * kLineBytes));
    ForEachWitnessOfLine(view_.pool, heads, [&](const Witness& witness) {
      if (witness.time < tile.follows_threads_until || !touches(witness, first, end - first) ||
          !IsUnordered(lane, witness)) {
        return;
      }
      for (uint32_t i = first; i < end; ++i) {
        if (touches(witness, i, 1) && tile.shape.Has(start + i))
          may_race |= Report(lane, AddressIn(rank, tile, start + i), witness);
      }
    });
    return may_race;
  }

  WARPSAN_HD void CheckPair(int lane, uint32_t rank, const Tile& tile, const Tile& earlier) {
    if (IsUnordered(lane, earlier.witness)) ReportPair(lane, rank, tile, earlier);
  }

  WARPSAN_HD_CALLED void ReportPair(int lane, uint32_t rank, const Tile& tile,
                                    const Tile& earlier) {
    const bool is_smaller = tile.shape.size() < earlier.shape.size();
    const TileShape& smaller = is_smaller ? tile.shape : earlier.shape;
    const TileShape& larger = is_smaller ? earlier.shape : tile.shape;
    for (uint32_t i = 0; i < smaller.size(); ++i) {
      const uint32_t granule = smaller.At(i);
      if (!larger.Has(granule)) continue;
      Report(lane, AddressIn(rank, tile, granule), earlier.WitnessAt(granule));
      return;
    }
  }

  // Returns whether the lane may touch the tile. A word beside an mbarrier does not.
  WARPSAN_HD bool CheckLane(int lane, uint32_t granule, const Tile& tile) {
    if (granule < tile.shape.first() || granule >= tile.shape.end() ||
        access_.Overlapping(tile.WitnessAt(granule), lane) == 0) {
      return false;
    }
    if (IsUnordered(lane, tile.witness) && tile.shape.Has(granule))
      Report(lane, access_.addresses[lane], tile.WitnessAt(granule));
    return true;
  }

  WARPSAN_HD static uint64_t AddressIn(uint32_t rank, const Tile& tile, uint32_t granule) {
    return SharedAddress(rank, granule * kGranuleBytes + tile.witness.origin);
  }

  // Runs the race check as if the lane's access were at `address`. Returns whether they may race.
  WARPSAN_HD_CALLED bool Report(int lane, uint64_t address, const Witness& witness) {
    Access access = access_;
    access.addresses[lane] = address;
    const RaceCandidate race = CheckRace(order_, access, lane, witness);
    if (race.lanes == 0) return false;
    // Correct pipelines get this info on every turn, for every line of their tiles.
    const bool is_info = race.missing_fence == HazardKind::kUnfencedReuse;
    if (is_info && last_info_[lane] == witness.site + 1) return true;
    if (is_info) last_info_[lane] = witness.site + 1;
    const RaceReport<Variant::kPipelines, SharedShadow> report = {
        view_.pool, view_.hazards, launch_, order_, access, lane, true, nullptr, {}};
    hazards_full_[lane] |= report.WithWitness(witness, race) == Reported::kNoRoom;
    return true;
  }

  const CheckView& view_;
  const LaunchDescription& launch_;
  const ClusterPlace& place_;
  SharedShadow& shadow_;
  const HappensBefore<Variant::kPipelines>& order_;
  const Access& access_;

  PerLane<bool> hazards_full_;
  PerLane<uint32_t> last_info_;  // The site of the lane's latest, plus 1.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_TILE_CHECK_H_
