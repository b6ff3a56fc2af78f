// Feeds a program's records to an engine.

#ifndef WARPSAN_TESTS_ENGINE_ENGINE_RUN_H_
#define WARPSAN_TESTS_ENGINE_ENGINE_RUN_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "host/engine/engine.h"
#include "host/engine/host_ring.h"
#include "tests/engine/program.h"

namespace warpsan {

struct EngineRun {
  Verdicts verdicts() const;

  // Whether every launch finished, with nothing lost.
  bool complete(const Program& program) const;

  std::vector<JudgedHazard> hazards;
  std::vector<EndedLaunch> ended;
  uint32_t strays = 0;
  uint32_t sifted = 0;
  size_t shadow_bytes = 0;  // The most that was in use.
};

// Small enough that tests run out of pool and of room for hazards and footprints all the time.
inline constexpr WorkspaceSizes kTinyWorkspace = {.first_pool_bytes = 16 << 10,
                                                  .hazards = 256,
                                                  .open_blocks = 1024,
                                                  .called_sites = 256,
                                                  .first_footprint_bytes = 128,
                                                  .sync_events = 1 << 12,
                                                  .releases = 16,
                                                  .suspects = 1 << 12};

std::unique_ptr<Workspace> CpuWorkspace(size_t memory_limit = size_t{1} << 30,
                                        const WorkspaceSizes& sizes = kTinyWorkspace,
                                        Optimizations optimizations = {});

inline constexpr uint32_t kMinRingCapacity = 1U << 6;

struct Drains {
  // With a seed, drains come at random points, and some end at a record that is not committed yet.
  // Otherwise they come when the ring is full.
  uint32_t seed = 0;
  uint32_t capacity = 1 << 12;
  // Whether each launch's is asked for. In one batch, that keeps its global accesses from the
  // sieve.
  bool footprints = true;
  // Puts the ring where the processor can read it.
  std::function<RingView(HostRing&)> present = &HostRing::view;
};

// Throws if the engine fails.
EngineRun RunEngine(const Program& program, std::unique_ptr<Workspace> workspace,
                    const Drains& drains = {}, const SearchLimits& limits = {});

// As kTinyWorkspace, with room for the suspects of a launch that spans batches.
WorkspaceSizes SizesForBatches(size_t pool_bytes);

// With a pool that does not run out before the sieve has left its witnesses.
EngineRun RunInBatches(const Program& program, const Drains& drains, size_t pool_mib = 1);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_ENGINE_RUN_H_
