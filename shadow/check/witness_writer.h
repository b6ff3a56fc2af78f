// Adds an access to the shadow. Lanes work together so that a warp leaves few witnesses: one for a
// strided run in a line, or else one for each address and value.

#ifndef WARPSAN_SHADOW_CHECK_WITNESS_WRITER_H_
#define WARPSAN_SHADOW_CHECK_WITNESS_WRITER_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/coverage.h"
#include "shadow/check/happens_before.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/record.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// One lane's view of its line.
struct LineVisit {
  ShadowLine* line;
  ShadowLine snapshot;
  Node granule_head;
  uint32_t words;  // One bit for each word whose list it has to walk.
  bool saw_empty_witness;
  bool meets_crowd;  // It may race with an access in the CrowdLog.
  Coverage coverage;
};

// Calls visit(node, witness) along the lists of a lane, until it returns false. Returns whether it
// came to the end.
template <typename Shadow, typename Visitor>
WARPSAN_HD bool ForEachWitness(const Pool& pool, const LineVisit& at, Visitor visit) {
  Node node = at.snapshot.wide;
  Node other_list = at.granule_head;
  for (uint32_t words = Shadow::kShared ? at.words : 0;;) {
    if (node == 0) {
      for (; other_list == 0 && words != 0; words = WithoutFirstLane(words))
        other_list = pool.At<WordLists>(at.snapshot.granules)->heads[FirstLane(words)];
      if (other_list == 0) return true;
      node = other_list;
      other_list = kNoNode;
    }
    const Witness witness = Shadow::Load(pool.At<Witness>(node));
    if (!visit(node, witness)) return false;
    node = Shadow::Checked(pool, witness.next);
  }
}

// All methods are collective.
template <Variant kVariant, typename Shadow>
class WitnessWriter {
 public:
  // Plans the witnesses of `lanes`. `same_line` groups them by line.
  WARPSAN_HD WitnessWriter(const Pool& pool, Shadow& shadow, const HappensBefore<kVariant>& order,
                           const Access& access, PerLane<LineVisit>& visits, LaneMask lanes,
                           const PerLane<LaneMask>& same_line)
      : pool_(pool),
        shadow_(shadow),
        order_(order),
        access_(access),
        visits_(visits),
        same_line_(same_line) {
    FindStridedRuns(lanes);
    if (const LaneMask narrow = lanes & ~wide_; narrow != 0) {
      members_ = GroupBy(narrow, [&](int lane) {
        return FirstLane(same_line[lane]) << 23 | access.OffsetOf(lane) << 16 | access.values[lane];
      });
    }
    ForLanes(wide_, [&](int lane) { members_[lane] = same_line[lane] & lanes; });
    leaders_ = Leaders(lanes, members_);
    if (access.type.is_store() && wide_ != 0) {
      const auto first = Gather(wide_, access.values, [&](int lane) { return LeaderOf(lane); });
      const LaneMask differing =
          LanesWhere(wide_, [&](int lane) { return first[lane] != access.values[lane]; });
      listed_ = WholeGroups(wide_, members_, differing);
    }
  }

  // Takes the memory that Write may need, which must not fail while lines are locked.
  WARPSAN_HD bool Reserve() {
    if (Shadow::kShared && access_.fits_in_word() && !AddWordLists()) return false;
    const int tables = CountLanes(LackingGranules(leaders_ & ~wide_));
    return shadow_.arena().Reserve(CountLanes(leaders_) + tables +
                                   kNodesPerValueList * CountLanes(leaders_ & listed_));
  }

  // Writes the witnesses of `lanes`: the planned lanes of some lines, whose locks are held.
  WARPSAN_HD void Write(LaneMask lanes) {
    const LaneMask leaders = leaders_ & lanes;
    const LaneMask fresh = leaders & ~ReuseNodes(lanes);
    if (fresh != 0) LinkFreshNodes(fresh);
    if ((listed_ & lanes) != 0) WriteValueLists(listed_ & lanes);
    ForLanes(leaders, [&](int lane) {
      ShadowLine& line = *visits_[lane].line;
      if (!access_.type.is_load()) line.written = true;
      if (Shadow::kShared && access_.type.traits.strength != Strength::kDevice)
        line.is_mixed = true;
      *pool_.At<Witness>(nodes_[lane]) = {
          .next = next_[lane],
          .lanes = members_[lane],
          .site = access_.site,
          .block = access_.block,
          .time = access_.stamp,
          .values = value_lists_[lane],
          .data = access_.DataOf(lane),
          .type = access_.type,
          .origin = static_cast<int16_t>(access_.OffsetOf(lane) - lane * strides_[lane]),
          .stride = static_cast<uint8_t>(strides_[lane]),
          .warp = static_cast<uint8_t>(access_.warp),
          .listed_values = static_cast<uint8_t>(HasLane(listed_, lane))};
    });
  }

 private:
  // Scattered lanes often form short runs by chance. Those would lengthen the list that all the
  // line's accesses walk.
  static constexpr int kMinLanesInRun = 4;

  WARPSAN_HD int LeaderOf(int lane) const { return FirstLane(members_[lane]); }

  WARPSAN_HD void FindStridedRuns(LaneMask lanes) {
    const LaneMask candidates = LanesWhere(
        lanes, [&](int lane) { return CountLanes(same_line_[lane] & lanes) >= kMinLanesInRun; });
    if (candidates == 0) return;
    const auto first = [&](int lane) { return FirstLane(same_line_[lane] & lanes); };
    const auto second = [&](int lane) {
      return FirstLane(WithoutFirstLane(same_line_[lane] & lanes));
    };
    PerLane<int> offsets;
    ForLanes(candidates, [&](int lane) { offsets[lane] = access_.OffsetOf(lane); });
    const PerLane<int> first_offsets = Gather(candidates, offsets, first);
    const PerLane<int> second_offsets = Gather(candidates, offsets, second);
    const LaneMask misfits = LanesWhere(candidates, [&](int lane) {
      const int gap = second(lane) - first(lane);
      const int step = second_offsets[lane] - first_offsets[lane];
      strides_[lane] = gap == 1 ? step : step / gap;
      return strides_[lane] <= 0 ||
             offsets[lane] != first_offsets[lane] + (lane - first(lane)) * strides_[lane];
    });
    wide_ = candidates & ~WholeGroups(candidates, same_line_, misfits);
    ForLanes(~wide_, [&](int lane) { strides_[lane] = 0; });
  }

  // One of `lanes` for each line that has no granule lists yet.
  WARPSAN_HD LaneMask LackingGranules(LaneMask lanes) const {
    if (lanes == 0) return 0;
    return Leaders(
        LanesWhere(lanes, [&](int lane) { return visits_[lane].snapshot.granules == 0; }),
        same_line_);
  }

  // Changes only the snapshots, which SharedShadow::TryLock then stores in their lines.
  WARPSAN_HD bool AddWordLists() {
    for (LaneMask rest = LackingGranules(leaders_ & ~wide_); rest != 0;
         rest = WithoutFirstLane(rest)) {
      const Node lists = shadow_.arena().TakeZeroed(sizeof(WordLists));
      if (lists == 0) return false;
      ForLanes(ValueOfLane(same_line_, FirstLane(rest)), [&](int lane) {
        visits_[lane].snapshot.granules = lists;
        visits_[lane].snapshot.has_words = true;
      });
    }
    return true;
  }

  // For a lane in no strided run: which list takes its witness, and that list's first node. In
  // global memory, that has to be the one which the walk saw.
  WARPSAN_HD bool GoesByWord(int lane) const {
    return Shadow::kShared && visits_[lane].snapshot.has_words && access_.fits_in_word();
  }
  WARPSAN_HD Node& ListOf(int lane) const {
    const Node lists = visits_[lane].snapshot.granules;
    return GoesByWord(lane) ? pool_.At<WordLists>(lists)->heads[access_.WordOf(lane)]
                            : pool_.At<GranuleLists>(lists)->heads[access_.GranuleOf(lane)];
  }
  WARPSAN_HD Node HeadOf(int lane) const {
    return GoesByWord(lane) ? ListOf(lane) : visits_[lane].granule_head;
  }

  // Empties what `lanes` replace. Returns the leaders that then found an empty node on their list.
  WARPSAN_HD LaneMask ReuseNodes(LaneMask lanes) {
    const LaneMask hopeful = LanesWhere(lanes, [&](int lane) {
      if (visits_[lane].coverage.replaces()) RetireReplaced(lane);
      return visits_[lane].coverage.replaces() || visits_[lane].saw_empty_witness;
    });
    if (hopeful == 0) return 0;
    return LanesWhere(leaders_ & lanes, [&](int lane) {
      if ((members_[lane] & hopeful) == 0) return false;
      const LineVisit& at = visits_[lane];
      for (Node node = HasLane(wide_, lane) ? at.snapshot.wide : HeadOf(lane); node != 0;) {
        Witness* slot = pool_.At<Witness>(node);
        const Witness old = shadow_.Load(slot);
        if (old.lanes == 0 &&
            AtomicCompareAndSwap(&slot->lanes, LaneMask{0}, members_[lane]) == 0) {
          nodes_[lane] = node;
          next_[lane] = old.next;
          value_lists_[lane] = old.values;
          return true;
        }
        node = old.next;
      }
      return false;
    });
  }

  WARPSAN_HD void RetireReplaced(int lane) const {
    const LineVisit& at = visits_[lane];
    if (const Coverage::Sole sole = at.coverage.sole(); sole.node != 0) {
      AtomicClearBits(&pool_.At<Witness>(sole.node)->lanes, sole.lanes);
      return;
    }
    PeerFinder finder(order_, access_, lane);
    ForEachWitness<Shadow>(pool_, at, [&](Node node, const Witness& old) {
      const LaneMask peers = finder.PeersIn(old);
      if (peers == 0 || node == at.coverage.spared()) return true;
      const LaneMask lanes = finder.Superseded(old, peers);
      if (lanes != 0) AtomicClearBits(&pool_.At<Witness>(node)->lanes, lanes);
      return true;
    });
  }

  // Gives each of `lanes` a run of `each` new nodes, in lane order, and returns the first.
  WARPSAN_HD Node Allocate(LaneMask lanes, uint32_t each) {
    return shadow_.arena().Take(each * CountLanes(lanes));
  }

  WARPSAN_HD void LinkFreshNodes(LaneMask fresh) {
    const Node first = Allocate(fresh, 1);
    const auto node_of = [&](int lane) { return first + CountLanes(fresh & LanesBelow(lane)); };
    ForLanes(fresh, [&](int lane) {
      nodes_[lane] = node_of(lane);
      if (!HasLane(wide_, lane)) return;
      next_[lane] = visits_[lane].snapshot.wide;
      visits_[lane].line->wide = nodes_[lane];
    });

    const LaneMask narrow = fresh & ~wide_;
    if (narrow == 0) return;
    AddGranuleLists(narrow);
    // New nodes of one list form a chain in lane order, in front of the old ones.
    const PerLane<LaneMask> same_list = GroupBy(narrow, [&](int lane) {
      return FirstLane(same_line_[lane]) * kLanes +
             (GoesByWord(lane) ? access_.WordOf(lane) : access_.GranuleOf(lane));
    });
    ForLanes(narrow, [&](int lane) {
      const LaneMask later = same_list[lane] & ~LanesBelow(lane) & ~LaneBit(lane);
      next_[lane] = later != 0 ? node_of(FirstLane(later)) : HeadOf(lane);
    });
    ForLanes(Leaders(narrow, same_list), [&](int lane) { ListOf(lane) = nodes_[lane]; });
  }

  WARPSAN_HD void AddGranuleLists(LaneMask narrow) {
    const LaneMask makers = LackingGranules(narrow);
    if (makers == 0) return;
    const Node first = Allocate(makers, 1);
    ForLanes(narrow, [&](int lane) {
      LineVisit& at = visits_[lane];
      if (at.snapshot.granules != 0) return;
      const int maker = FirstLane(same_line_[lane] & makers);
      at.snapshot.granules = first + CountLanes(makers & LanesBelow(maker));
      if (maker != lane) return;
      *pool_.At<GranuleLists>(at.snapshot.granules) = {};
      at.line->granules = at.snapshot.granules;
    });
  }

  WARPSAN_HD void WriteValueLists(LaneMask lanes) {
    const LaneMask lacking =
        LanesWhere(lanes & leaders_, [&](int lane) { return value_lists_[lane] == 0; });
    const Node first = Allocate(lacking, kNodesPerValueList);
    ForLanes(lacking, [&](int lane) {
      value_lists_[lane] = first + kNodesPerValueList * CountLanes(lacking & LanesBelow(lane));
    });
    const auto lists = Gather(lanes, value_lists_, [&](int lane) { return LeaderOf(lane); });
    ForLanes(lanes, [&](int lane) {
      pool_.At<ValueHash>(lists[lane])[lane] = static_cast<ValueHash>(access_.values[lane]);
    });
  }

  const Pool& pool_;
  Shadow& shadow_;
  const HappensBefore<kVariant>& order_;
  const Access& access_;
  PerLane<LineVisit>& visits_;
  const PerLane<LaneMask>& same_line_;

  LaneMask wide_ = 0;     // Lanes in a strided run.
  LaneMask listed_ = 0;   // Those of them in a run of differing values.
  LaneMask leaders_ = 0;  // The first lane of each witness, which writes it.
  PerLane<LaneMask> members_;
  PerLane<int> strides_;
  PerLane<Node> nodes_;
  PerLane<Node> next_;
  PerLane<Node> value_lists_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_WITNESS_WRITER_H_
