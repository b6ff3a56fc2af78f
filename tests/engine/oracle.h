// The slow, obvious race detector: a full vector clock for each thread, and every pair of accesses.
// It shares no logic with the engine. Its verdicts come from a program's steps. It reads the
// records only to tell how much order they let the engine assume.

#ifndef WARPSAN_TESTS_ENGINE_ORACLE_H_
#define WARPSAN_TESTS_ENGINE_ORACLE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "shadow/rule/hazard.h"
#include "tests/engine/causality.h"
#include "tests/engine/launch_events.h"
#include "tests/engine/program.h"

namespace warpsan {

class Oracle {
 public:
  // How much the engine knew when it named a lack, and so which milder ones it had ruled out.
  enum class Search : uint8_t {
    // All of them. The launch was in one batch, and its records are prompt.
    kOfWholeLog,
    // All but those that rest on another thread's read. That read may count only from the thread's
    // next record, or be in a later batch.
    kOfPartialLog,
    // None, as it takes the best path that it has found by then.
    kCutShort,
  };

  explicit Oracle(const Program& program);

  const Verdicts& verdicts() const { return verdicts_; }

  // The pairs of RacingData that race even with all the order of LaunchEvents::OfRecords.
  SitePairs UnmistakableRaces() const;

  // Whether the hazard's two threads really made such accesses to that byte, and its kind is true
  // of them. That is their verdict; or, for an error, a lack whose mending helps to order them.
  bool Confirms(const Hazard& hazard, Search search = Search::kOfPartialLog) const;

 private:
  struct ThreadAccess {
    uint32_t step;
    uint32_t launch;
    uint32_t block;
    uint32_t thread;
    uint32_t instruction;
    uint64_t address;
    uint32_t value;
    std::shared_ptr<const Causality::Clock> clock;
    std::shared_ptr<const Causality::Clock> clock_if_acquired;
  };

  struct Timelines {
    LaunchEvents of_run;
    LaunchEvents of_records;
  };

  void Run();
  uint32_t ThreadInLaunch(const ThreadAccess& access) const;
  bool Touches(const ThreadAccess& access, uint64_t byte) const;
  bool Overlap(const ThreadAccess& a, const ThreadAccess& b) const;
  HazardKind Verdict(const ThreadAccess& earlier, const ThreadAccess& later) const;
  const Timelines& TimelinesOf(uint32_t launch) const;
  bool Helps(Mends cure, const ThreadAccess& first, const ThreadAccess& second,
             Search search) const;

  const Program& program_;
  std::vector<ThreadAccess> accesses_;
  Verdicts verdicts_;
  mutable std::map<uint32_t, Timelines> timelines_;  // By launch, once they are asked for.
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_ORACLE_H_
