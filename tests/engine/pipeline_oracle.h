// The slow, obvious race detector for a pipelined launch: it tries every pair of accesses. It
// shares no logic with the engine, and reads a program's steps, not its records.

#ifndef WARPSAN_TESTS_ENGINE_PIPELINE_ORACLE_H_
#define WARPSAN_TESTS_ENGINE_PIPELINE_ORACLE_H_

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tests/engine/engine_run.h"
#include "tests/engine/pipeline_causality.h"
#include "tests/engine/pipeline_program.h"

namespace warpsan {

enum class Severity : uint8_t { kNone, kWarning, kError };

// By two sites, the lower first.
using Severities = std::map<std::pair<uint32_t, uint32_t>, Severity>;

class PipelineOracle {
 public:
  // Set `any_lanes` if the program has the PipelineShape of that name. The engine may then merge
  // the lanes of a warp, or may not. So plain_races() keeps only what races with Lanes::kMerged,
  // and races() owes nothing to lock step.
  explicit PipelineOracle(const PipelineProgram& program, bool any_lanes = false);

  const Severities& races() const { return races_; }

  // The races that remain once those are left out which the engine is known to overlook.
  const Severities& plain_races() const { return plain_races_; }

  // A line for each hazard of the run that is undecided, or that is no race of those two threads.
  std::string Inventions(const EngineRun& run) const;

  // A line for each pair of sites that the run has below plain_races() or above races().
  std::string Differences(const EngineRun& run) const;

 private:
  enum class Use : uint8_t { kRead, kWrite, kAtomic };

  struct Piece {
    int lane;
    Spot start;
    uint32_t bytes;
  };

  // One end of what one step does.
  struct Access {
    const PipelineStep* step;
    Use use;
    std::vector<Piece> pieces;
    Completion completion{};
  };

  // What one lane knows as it makes an access.
  struct Outlook {
    Facts strict;
    Facts lock_step;
  };

  struct Verdict {
    Severity severity = Severity::kNone;
    Severity without_lock_step = Severity::kNone;
    bool lacks_fence = false;  // And nothing else.
    bool fenced_in_lock_step = false;
    bool reads_against_atomic = false;
  };

  // A site, a block and a thread. Bulk copies and wgmma count as thread 0 of their warp.
  using Side = std::tuple<uint32_t, uint32_t, uint32_t>;

  std::vector<Access> AccessesOf(const PipelineStep& step) const;
  std::vector<Access> BulkAccessesOf(const PipelineStep& step) const;
  void Check(const Access& later);
  Verdict Judge(uint32_t earlier, int lane, const Access& later, const Facts& strict,
                const Facts& lock_step) const;
  Severity SureSeverity(uint32_t earlier, const Piece& piece, Verdict verdict) const;
  void CheckStart(const Access& access, const Piece& piece, const Outlook& outlook);
  void CheckExit(uint32_t block);
  void CheckCopyAtExit(uint32_t block, uint32_t index);
  void Note(const Side& a, const Side& b, Verdict verdict, Severity sure);
  static Side SideOf(const Access& access, int lane);

  const PipelineProgram& program_;
  bool has_flags_;
  bool any_lanes_;
  PipelineCausality strict_;
  PipelineCausality lock_step_;  // With `any_lanes_`, merged too.
  std::vector<Access> accesses_;
  std::vector<uint32_t> running_;  // Threads, by block.
  std::vector<size_t> accesses_at_exit_;
  Severities races_;
  Severities plain_races_;
  std::map<std::pair<Side, Side>, Severity> true_reports_;
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_PIPELINE_ORACLE_H_
