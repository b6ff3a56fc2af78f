// From each arrival that expects bytes, a walk goes forwards and then one backwards, as far as the
// thread's path is certain and quiet. A load on the way belongs to the arrival if both name the
// same mbarrier. The expected bytes are the load's only if it is that arrival's only one, and if
// every copy of the function that completes on an mbarrier is thus accounted for.

#include "host/cubin/infer/tensor_loads.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <set>
#include <utility>

#include "host/cubin/decode/computation.h"
#include "host/cubin/flow/affine_values.h"

namespace warpsan {
namespace {

using enum Opcode;

constexpr int kMaxTensorDistance = 256;
constexpr size_t kMaxArrivals = 1024;
constexpr uint32_t kSmallestBox = 16;

bool IsMulticast(const MachineInstruction& load) { return load.Bit(75); }

// BRA.U.ANY closes the loop that runs a uniform instruction once for each lane.
bool RepeatsForLanes(const MachineInstruction& instruction) {
  return instruction.opcode() == kBra && instruction.form() == 4 && instruction.Bit(84) &&
         instruction.RelativeTarget() < 0;
}

// Whether it neither records nor orders. A NOP may stand for a __syncwarp.
bool IsQuiet(const MachineInstruction& instruction) {
  switch (instruction.opcode()) {
    case kLdsm:
    case kStsm:
    case kAcqbulk:
      return false;
    case kS2r:
    case kS2ur:
    case kLdc:
    case kLdcu:
    case kLdl:
    case kStl:
    case kBssy:
    case kBsync:
    case kYield:
    case kBra:
    case kUtmaldg:
    case kUtmapf:
      return true;
    default:
      return instruction.opcode() < kNop;
  }
}

bool CompletesBytes(const MachineInstruction& instruction) {
  switch (instruction.opcode()) {
    case kUblkcp:
    case kUblkred:
      return instruction.Bit(73);  // It writes to shared memory.
    case kUtmaldg:
    case kStas:
    case kRedas:
    case kUgetnextworkid:
      return true;
    default:
      return instruction.mbarrier_update() == MbarrierUpdate::kComplete;
  }
}

// The destination as base + scale * mbarrier, in the bits of an offset.
std::optional<TensorCopy> Relate(const Affine& destination, const Affine& mbarrier) {
  constexpr uint32_t kMask = OffsetOfAddress(~0U);
  uint32_t scale = 1;
  for (const auto& [value, factor] : mbarrier.factors) {
    const auto other = destination.factors.find(value);
    if ((factor & kMask) != 0 && other != destination.factors.end()) {
      scale = (other->second & kMask) / (factor & kMask);
    }
  }
  Affine rest = destination;
  rest.Add(mbarrier, -scale);
  const auto is_rank = [](const auto& term) { return (term.second & kMask) == 0; };
  if (!std::ranges::all_of(rest.factors, is_rank)) return std::nullopt;
  return TensorCopy{.base = rest.constant & kMask, .scale = scale};
}

struct NearbyLoad {
  int index;
  bool is_exclusive;  // No path leads through it that does not lead through the arrival.
};

class Arrival {
 public:
  Arrival(Definitions& definitions, int index)
      : control_(definitions.control()),
        code_(control_.code()),
        index_(index),
        values_(definitions, index) {
    const MachineInstruction& arrival = code_[index];
    mbarrier_.constant = static_cast<uint32_t>(arrival.SignedField(40, 24));
    mbarrier_.Add(Read(index, kSourceA, false));
    if (arrival.Bit(91)) mbarrier_.Add(Read(index, kSourceC, true));
  }

  // Takes the loads in that direction which no other arrival has.
  void Collect(bool forward, std::set<int>& taken) {
    is_exclusive_ = true;
    std::optional<int> at = index_;
    while ((at = forward ? Next(*at) : Previous(*at)) &&
           std::abs(*at - index_) <= kMaxTensorDistance) {
      // Beyond the guard's writer, its name stands for the value of another turn of a loop.
      if (forward && values_.guard() && values_.guard()->index == *at) break;
      const std::optional<bool> passes = values_.Passes(*at);
      if (passes == false) continue;
      if (!IsQuiet(code_[*at])) break;
      if (code_[*at].opcode() == kUtmaldg && passes && SharesMbarrier(*at) &&
          taken.insert(*at).second) {
        loads_.push_back({*at, is_exclusive_});
      }
    }
  }

  // The loads whose bytes only this arrival can have expected.
  size_t CountAccounted() const {
    return std::ranges::count_if(loads_, [&](const NearbyLoad& load) {
      return load.is_exclusive && !IsMulticast(code_[load.index]);
    });
  }

  void AppendTo(std::vector<TensorLoad>& found, bool all_accounted) {
    const Affine expected = Read(index_, kSourceB, false);
    const bool is_exact = all_accounted && loads_.size() == 1 && expected.factors.empty();
    for (const NearbyLoad& load : absl::MakeSpan(loads_).subspan(0, kMaxLoadsPerArrival)) {
      std::optional<TensorCopy> copy = Relate(Read(load.index, kSourceB, true), mbarrier_);
      if (!copy || IsMulticast(code_[load.index])) continue;
      copy->distance = load.index - index_;
      copy->bytes =
          is_exact ? std::max(expected.constant & kCountMask, kSmallestBox) : kSmallestBox;
      found.push_back({index_, *copy});
    }
  }

 private:
  static constexpr uint32_t kCountMask = (1U << 20) - kSmallestBox;

  Affine Read(int reader, int field, bool uniform, int words = 0) {
    return values_.ValueOf(RegisterSource(code_[reader], field, uniform, words), reader)
        .value_or(Affine());
  }

  // A load's registers hold the destination, the mbarrier, then the coordinates.
  bool SharesMbarrier(int load) {
    const auto changes_between = [&](const auto& term) {
      return term.first.index > std::min(load, index_) &&
             term.first.index <= std::max(load, index_);
    };
    return Read(load, kSourceB, true, 1) == mbarrier_ &&
           std::ranges::none_of(mbarrier_.factors, changes_between);
  }

  // The only one, but for the loop over lanes.
  std::optional<int> PredecessorOf(int index) const {
    const absl::Span<const int> before = control_.predecessors(index);
    const bool heads_lanes =
        before.size() == 2 && before.back() >= index && RepeatsForLanes(code_[before.back()]);
    return before.size() == 1 || heads_lanes ? std::optional(before.front()) : std::nullopt;
  }

  // Where the thread goes from there, if that is certain.
  std::optional<int> SuccessorOf(int index) {
    const absl::Span<const int> after = control_.successors(index);
    if (after.size() == 1) return after.front();
    if (after.empty()) return std::nullopt;
    if (RepeatsForLanes(code_[index])) return index + 1;
    for (const int to : after) {
      const std::optional<Literal> needed = LiteralOfEdge(control_, index, to);
      if (needed && values_.Holds(*needed, index) == false) {
        return to == after.front() ? after.back() : after.front();
      }
    }
    return std::nullopt;
  }

  std::optional<int> Next(int index) {
    const std::optional<int> next = SuccessorOf(index);
    if (!next || *next <= index) return std::nullopt;
    is_exclusive_ &= PredecessorOf(*next) == index;
    return next;
  }

  std::optional<int> Previous(int index) {
    const std::optional<int> before = PredecessorOf(index);
    if (!before || *before >= index) return std::nullopt;
    is_exclusive_ &= SuccessorOf(*before) == index;
    return before;
  }

  const ControlFlow& control_;
  absl::Span<const MachineInstruction> code_;
  int index_;
  AffineValues values_;
  Affine mbarrier_;
  std::vector<NearbyLoad> loads_;
  bool is_exclusive_ = true;  // Of the walk so far.
};

}  // namespace

std::vector<TensorLoad> FindTensorLoads(const CubinFunction& function, const Mbarriers& mbarriers,
                                        Definitions& definitions) {
  const absl::Span<const MachineInstruction> code = definitions.control().code();
  std::vector<Arrival> arrivals;
  for (int i = 0; i < std::ssize(code) && arrivals.size() < kMaxArrivals; ++i) {
    if (code[i].mbarrier_update() == MbarrierUpdate::kArriveExpect && mbarriers.IsSeenArrival(i) &&
        definitions.IsReachable(i)) {
      arrivals.emplace_back(definitions, i);
    }
  }
  std::set<int> taken;
  for (const bool forward : {true, false}) {
    for (Arrival& arrival : arrivals) arrival.Collect(forward, taken);
  }
  size_t accounted = 0;
  for (const Arrival& arrival : arrivals) accounted += arrival.CountAccounted();
  const bool all_accounted = function.HoldsWholeKernel() &&
                             std::cmp_equal(accounted, std::ranges::count_if(code, CompletesBytes));
  std::vector<TensorLoad> found;
  for (Arrival& arrival : arrivals) arrival.AppendTo(found, all_accounted);
  return found;
}

}  // namespace warpsan
