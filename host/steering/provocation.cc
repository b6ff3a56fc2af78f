#include "host/steering/provocation.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "shadow/trace/cluster_shape.h"

namespace warpsan {
namespace {

using Outcome = Provocation::Outcome;

// The driver places memory in blocks of this size, whose own addresses change from run to run.
constexpr uint64_t kPlacementBytes = uint64_t{2} << 20;
// The program may have registered any of its pages.
constexpr uint64_t kPinnedPlacementBytes = 4096;
// Modules that are loaded in another order have their variables elsewhere.
constexpr uint64_t kVariablePlacementBytes = 256;
constexpr size_t kLongestLineShown = 200;

uint32_t LinearIndex(const Dim3& at, const Dim3& shape) {
  return (at.z * shape.y + at.y) * shape.x + at.x;
}

// Of a vector or a copy, one word is shown.
uint32_t BytesOfValue(const Report& race) {
  uint32_t bytes = kMaxAccessBytes;
  for (const ReportedAccess& access : race.accesses) {
    if (!access.is_host_call()) bytes = std::min(bytes, access.type.size());
  }
  return bytes <= sizeof(uint64_t) ? bytes : sizeof(uint32_t);
}

Hold HoldOf(const Report& race) {
  const ReportedMemory& memory = race.memory;
  Hold hold = {
      .address_mask =
          (memory.kind == MemoryKind::kPinned ? kPinnedPlacementBytes : kPlacementBytes) - 1,
      .bytes = BytesOfValue(race),
      .is_shared = memory.kind == MemoryKind::kShared,
      .is_within_launch = !race.is_between_operations(),
      .outwaits_quiet = race.is_between_operations(),
      .owner = LinearIndex(memory.block, race.launch.grid)};
  hold.address = memory.address & ~uint64_t{hold.bytes - 1};
  for (int side = 0; side < 2; ++side) {
    const ReportedAccess& access = race.accesses.at(side);
    hold.sides[side] = {.launch = race.LaunchOf(access).number, .writes = !access.type.is_load()};
    if (!hold.is_within_launch) continue;
    hold.sides[side].block = LinearIndex(access.block, race.launch.grid);
    hold.sides[side].warp = LinearIndex(access.thread, race.launch.block) / kLanes;
  }
  return hold;
}

// For a second try. Within a launch, other warps may have the two parts in this run, and any two
// that meet at the address race.
void Loosen(const Report& race, Steering& steering) {
  steering.loads_kernels_early = !steering.hold.is_within_launch;
  if (race.memory.kind == MemoryKind::kVariable || race.memory.kind == MemoryKind::kConstant)
    steering.hold.address_mask = kVariablePlacementBytes - 1;
  for (Hold::Side& side : steering.hold.sides) {
    side.warp = Hold::kAny;
    if (!steering.hold.is_shared) side.block = Hold::kAny;
  }
}

bool CanHold(const Report& race) {
  const auto has_no_place = [](const ReportedAccess& access) {
    if (!access.is_host_call()) return access.type.via() == Via::kLifetime;
    const OperationKind kind = access.operation->kind;
    return access.operation->launch.is_graph_node() ||
           absl::StrContains(access.operation->launch.stack->call, "Batch") ||
           (kind != OperationKind::kCopy && kind != OperationKind::kMemset &&
            kind != OperationKind::kHostAccess);
  };
  return (race.is_between_operations() || race.relation != Relation::kSameInstruction) &&
         race.memory.kind != MemoryKind::kArray &&
         std::ranges::none_of(race.accesses, has_no_place);
}

// The first access may end the kernel while the other still waits.
bool HaveMet(const HeldRun& run, int first) {
  return run.meeting.sides[first].state == Meeting::kGone &&
         run.meeting.sides[1 - first].state != Meeting::kAway;
}

bool HaveBothCome(const HeldRun& run) {
  return run.meeting.sides[0].arrivals != 0 && run.meeting.sides[1].arrivals != 0;
}

// The report's first access writes. A copy's read is known by what it leaves.
std::optional<uint64_t> ValueOf(const Report& race, const HeldRun& run, int first) {
  const bool reads = race.accesses[1].type.is_load();
  const Meeting::Side& side = run.meeting.sides[reads ? 1 : 1 - first];
  const Meeting::Sample& sample = reads && side.before.is_taken != 0 ? side.before : side.after;
  return sample.is_taken != 0 ? std::optional(sample.value) : std::nullopt;
}

// Whether the write changed the value, in the run in which it went second. Otherwise any difference
// between two runs' values has another cause, such as random input. Nothing if that is not known.
std::optional<bool> ChangesValue(const Report& race, const HeldRun& write_second) {
  const auto& [write, other] = write_second.meeting.sides;
  const Meeting::Sample& before = write.before.is_taken != 0  ? write.before
                                  : other.after.is_taken != 0 ? other.after
                                                              : other.before;
  // Other threads' atomics may come between two samples.
  const bool are_atomics = race.accesses[0].type.is_atomic() && race.accesses[1].type.is_atomic();
  if (are_atomics || before.is_taken == 0 || write.after.is_taken == 0) return std::nullopt;
  return before.value != write.after.value;
}

using RunsOfOrder = std::vector<HeldRun>;  // One or more, in which the accesses met.

// What all runs of an order agree on. Nothing if they do not.
template <typename Fact>
auto Steady(const RunsOfOrder& runs, Fact fact) -> std::optional<decltype(fact(runs[0]))> {
  const bool agree =
      std::ranges::all_of(runs, [&](const HeldRun& run) { return fact(run) == fact(runs[0]); });
  return agree ? std::optional(fact(runs[0])) : std::nullopt;
}

// Notes the first line that depends on the order alone. Returns whether there is one, and no line
// changes by itself: those that seem steady beside such a one may only have been lucky.
bool CompareOutput(const std::array<RunsOfOrder, 2>& orders, std::vector<ProvokedRun>& shown) {
  std::map<const HeldRun*, std::vector<std::string>> lines;
  size_t count = 0;
  for (const RunsOfOrder& runs : orders) {
    for (const HeldRun& run : runs) {
      lines.emplace(&run, absl::StrSplit(run.output, '\n'));
      count = std::max(count, lines[&run].size());
    }
  }
  bool is_steady = true;
  for (size_t i = 0; i < count; ++i) {
    const auto line = [&](const HeldRun& run) {
      return i < lines[&run].size() ? lines[&run][i] : std::string();
    };
    const std::optional<std::string> one = Steady(orders[0], line);
    const std::optional<std::string> other = Steady(orders[1], line);
    is_steady &= one.has_value() && other.has_value();
    if (!one.has_value() || !other.has_value() || one == other || shown[0].output.has_value())
      continue;
    shown[0].output = one->substr(0, kLongestLineShown);
    shown[1].output = other->substr(0, kLongestLineShown);
  }
  return is_steady && shown[0].output.has_value();
}

}  // namespace

absl::Status CheckProvokable(const Report& race) {
  const auto lies_in = [](const Dim3& at, const Dim3& shape) {
    return at.x < shape.x && at.y < shape.y && at.z < shape.z;
  };
  const auto has_thread = [&](const ReportedAccess& access) {
    return lies_in(access.block, race.launch.grid) && lies_in(access.thread, race.launch.block);
  };
  if (race.accesses[0].type.is_load() && CanHold(race))
    return absl::InvalidArgumentError("its first access does not write");
  if (!race.is_between_operations() &&
      (race.kernel.empty() || !std::ranges::all_of(race.accesses, has_thread))) {
    return absl::InvalidArgumentError("its threads are not those of its launch");
  }
  return absl::OkStatus();
}

absl::StatusOr<Provocation> Provoke(
    const Report& race, const std::function<absl::StatusOr<HeldRun>(const Steering&)>& run) {
  Steering steering = {{race.schedule}, HoldOf(race)};
  Provocation result = {.bytes = steering.hold.bytes};
  if (!CanHold(race)) return result;

  result.outcome = Outcome::kNotReached;
  std::array<RunsOfOrder, 2> orders;
  const auto try_order = [&](int first) -> absl::Status {
    steering.hold.first = first;
    WARPSAN_ASSIGN_OR_RETURN(HeldRun held, run(steering));
    if (HaveBothCome(held)) result.outcome = Outcome::kNeverMet;
    if (HaveMet(held, first)) orders.at(first).push_back(std::move(held));
    return absl::OkStatus();
  };
  WARPSAN_RETURN_IF_ERROR(try_order(0));
  if (orders[0].empty() &&
      steering.hold.is_within_launch == (result.outcome == Outcome::kNotReached)) {
    Loosen(race, steering);
    WARPSAN_RETURN_IF_ERROR(try_order(0));
  }
  if (orders[0].empty() && result.outcome == Outcome::kNeverMet && !steering.hold.outwaits_quiet &&
      race.relation != Relation::kSameWarp) {
    steering.hold.outwaits_quiet = true;
    WARPSAN_RETURN_IF_ERROR(try_order(0));
  }
  if (!orders[0].empty()) WARPSAN_RETURN_IF_ERROR(try_order(1));
  if (orders[1].empty()) return result;

  const auto value_if = [&](int first) {
    return [&race, first](const HeldRun& held) { return ValueOf(race, held, first); };
  };
  std::vector<ProvokedRun>& shown = result.runs;
  for (const int first : {0, 1})
    shown.push_back({value_if(first)(orders.at(first)[0]), orders.at(first)[0].status});
  const std::optional<bool> changes = ChangesValue(race, orders[1][0]);
  const bool values_differ = shown[0].value.has_value() && shown[1].value.has_value() &&
                             shown[0].value != shown[1].value && changes != false;
  bool differs = values_differ && changes == true;
  // A time in the output, or anything else, may change by itself. So each order is run again.
  const bool outputs_differ = orders[0][0].output != orders[1][0].output;
  if (outputs_differ || (!differs && (values_differ || shown[0].status != shown[1].status))) {
    WARPSAN_RETURN_IF_ERROR(try_order(0));
    if (!differs) WARPSAN_RETURN_IF_ERROR(try_order(1));
    const auto status = [](const HeldRun& held) { return held.status; };
    const bool follows_order =
        (orders[0].size() > 1 && CompareOutput(orders, shown)) ||
        (values_differ && Steady(orders[0], value_if(0)) && Steady(orders[1], value_if(1))) ||
        (shown[0].status != shown[1].status && Steady(orders[0], status) &&
         Steady(orders[1], status));
    differs |= follows_order && orders[0].size() > 1 && orders[1].size() > 1;
    if (!differs) shown[0].output = shown[1].output = std::nullopt;
  }
  result.outcome = differs ? Outcome::kDiffered : Outcome::kSame;
  return result;
}

}  // namespace warpsan
