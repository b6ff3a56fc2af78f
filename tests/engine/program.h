// A made-up run of some launches, told twice: as what the threads did, for the oracle, and as the
// records that patches would make of it, for the engine.

#ifndef WARPSAN_TESTS_ENGINE_PROGRAM_H_
#define WARPSAN_TESTS_ENGINE_PROGRAM_H_

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "host/engine/warp_event.h"
#include "shadow/rule/kinds.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"

namespace warpsan {

// An instruction's index in Program::instructions is also its pc and its site. Records that need no
// instruction of their own have pc 0, so nothing is executed before or after that one.
struct ProgramInstruction {
  friend bool operator==(const ProgramInstruction&, const ProgramInstruction&) = default;

  Operation operation = Operation::kLoad;
  bool shared = false;
  uint32_t size = 4;
  uint16_t used_bytes = 0xF;
  InstructionTraits traits{};
  Roles roles{};
  // What its lanes execute straight before and after it, unrecorded. Only `after` may arrive.
  Effects before{};
  Effects after{};
};

// Past all instructions, unless the launch is pipelined: a WARPSYNC that only gathers lanes.
inline constexpr uint32_t kGatherPc = 63;

// A launch's index in Program::launches is its tag.
struct ProgramLaunch {
  uint32_t blocks = 1;
  uint32_t threads = kLanes;
  UnmodelledSync unmodelled = UnmodelledSync::kNone;
  Protocols protocols{};
  ClusterShape cluster{.grid_x = blocks};
};

// For a kBarrier, `lanes` has a bit for each warp that waits, and `instruction` is its index.
struct Step {
  Operation operation = Operation::kLoad;
  uint32_t launch = 0;
  uint32_t block = 0;
  uint32_t warp = 0;
  LaneMask lanes = 0;
  uint32_t instruction = 0;
  std::array<uint64_t, kLanes> addresses{};
  std::array<ValueHash, kLanes> values{};
};

struct Program {
  std::vector<ProgramInstruction> instructions;
  std::vector<ProgramLaunch> launches;
  std::vector<Step> steps;
  std::vector<WarpEvent> records;

  // These records are made so many times over.
  struct Loop {
    size_t first = 0;
    size_t end = 0;
    uint32_t turns = 1;
  };
  Loop loop;
};

// For a launch and two sites, the lower first: the worst kind of hazard between them.
using Verdicts = std::map<std::tuple<uint32_t, uint32_t, uint32_t>, HazardKind>;
using SitePairs = std::set<Verdicts::key_type>;

inline bool IsData(const Program& program, uint32_t site) {
  return program.instructions[site].roles == Roles{};
}

// The pairs that fail the run or may, apart from those on flags.
inline SitePairs RacingData(const Program& program, const Verdicts& verdicts) {
  SitePairs pairs;
  for (const auto& [key, kind] : verdicts) {
    const bool counts = FailsRun(kind) || kind == HazardKind::kUndecided;
    if (counts && IsData(program, std::get<1>(key))) pairs.insert(key);
  }
  return pairs;
}

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_PROGRAM_H_
