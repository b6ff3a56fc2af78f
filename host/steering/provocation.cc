#include "host/steering/provocation.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/str_split.h"
#include "shadow/trace/cluster_shape.h"

namespace warpsan {
namespace {

using Outcome = Provocation::Outcome;

// The driver places memory in blocks of this size, whose own addresses change from run to run.
constexpr uint64_t kPlacementBytes = uint64_t{2} << 20;
// The program may have registered any of its pages.
constexpr uint64_t kPinnedPlacementBytes = 4096;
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
void Loosen(Steering& steering) {
  steering.loads_kernels_early = !steering.hold.is_within_launch;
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
           (kind != OperationKind::kCopy && kind != OperationKind::kMemset &&
            kind != OperationKind::kHostAccess);
  };
  return (race.is_between_operations() || race.relation != Relation::kSameInstruction) &&
         std::ranges::none_of(race.accesses, has_no_place);
}

bool HaveMet(const HeldRun& run) {
  return std::ranges::all_of(
      run.meeting.sides, [](const Meeting::Side& side) { return side.state == Meeting::kGone; });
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

// Then any difference between two runs' values has another cause, such as random input.
bool WritesWhatWasThere(const HeldRun& write_second) {
  const Meeting::Side& write = write_second.meeting.sides[0];
  return write.before.is_taken != 0 && write.after.is_taken != 0 &&
         write.before.value == write.after.value;
}

// Notes the first line in which `other` differs from `one`, and `again` does not.
void CompareOutput(const HeldRun& one, const HeldRun& again, const HeldRun& other,
                   std::vector<ProvokedRun>& runs) {
  const auto split = [](const HeldRun& run) -> std::vector<std::string> {
    return absl::StrSplit(run.output, '\n');
  };
  const std::array lines = {split(one), split(again), split(other)};
  for (size_t i = 0; i < std::max(lines[0].size(), lines[2].size()); ++i) {
    const auto line = [&](int run) {
      return i < lines.at(run).size() ? lines.at(run)[i] : std::string();
    };
    if (line(0) == line(2) || line(0) != line(1)) continue;
    runs[0].output = line(0).substr(0, kLongestLineShown);
    runs[1].output = line(2).substr(0, kLongestLineShown);
    return;
  }
}

}  // namespace

absl::StatusOr<Provocation> Provoke(
    const Report& race, const std::function<absl::StatusOr<HeldRun>(const Steering&)>& run) {
  Steering steering = {{race.schedule}, HoldOf(race)};
  Provocation result = {.bytes = steering.hold.bytes};
  if (!CanHold(race)) return result;

  WARPSAN_ASSIGN_OR_RETURN(HeldRun one, run(steering));
  if (steering.hold.is_within_launch ? !HaveBothCome(one) : HaveBothCome(one) && !HaveMet(one)) {
    Loosen(steering);
    WARPSAN_ASSIGN_OR_RETURN(one, run(steering));
  }
  result.outcome = HaveBothCome(one) ? Outcome::kNeverMet : Outcome::kNotReached;
  if (!HaveMet(one)) return result;
  Steering reversed = steering;
  reversed.hold.first = 1;
  WARPSAN_ASSIGN_OR_RETURN(const HeldRun other, run(reversed));
  if (!HaveMet(other)) return result;

  std::vector<ProvokedRun>& runs = result.runs;
  runs = {{ValueOf(race, one, 0), one.status}, {ValueOf(race, other, 1), other.status}};
  bool differs = runs[0].value.has_value() && runs[1].value.has_value() &&
                 runs[0].value != runs[1].value && !WritesWhatWasThere(other);
  // Output may hold a time, or anything else that changes by itself.
  if (one.output != other.output || (one.status != other.status && !differs)) {
    WARPSAN_ASSIGN_OR_RETURN(const HeldRun again, run(steering));
    CompareOutput(one, again, other, runs);
    differs |=
        runs[0].output.has_value() || (one.status != other.status && one.status == again.status);
  }
  result.outcome = differs ? Outcome::kDiffered : Outcome::kSame;
  return result;
}

}  // namespace warpsan
