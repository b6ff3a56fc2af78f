// The slow, obvious race detector: a full vector clock for each thread, and every pair of accesses.
// It shares no logic with the engine, and reads a program's steps, not its records.

#ifndef WARPSAN_TESTS_ENGINE_ORACLE_H_
#define WARPSAN_TESTS_ENGINE_ORACLE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "shadow/hazard.h"
#include "tests/engine/causality.h"
#include "tests/engine/program.h"

namespace warpsan {

class Oracle {
 public:
  explicit Oracle(const Program& program);

  const Verdicts& verdicts() const { return verdicts_; }

  // Whether the hazard's two threads really made such accesses to that byte, with that verdict.
  bool Confirms(const Hazard& hazard) const;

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

  void Run();
  bool Touches(const ThreadAccess& access, uint64_t byte) const;
  bool Overlap(const ThreadAccess& a, const ThreadAccess& b) const;
  HazardKind Verdict(const ThreadAccess& earlier, const ThreadAccess& later) const;

  const Program& program_;
  std::vector<ThreadAccess> accesses_;
  Verdicts verdicts_;
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_ORACLE_H_
