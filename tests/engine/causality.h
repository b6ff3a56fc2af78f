// The oracle's happens-before for the threads of one launch: full vector clocks of the run as it
// was.

#ifndef WARPSAN_TESTS_ENGINE_CAUSALITY_H_
#define WARPSAN_TESTS_ENGINE_CAUSALITY_H_

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "tests/engine/program.h"

namespace warpsan {

inline constexpr uint32_t kEveryBlock = ~uint32_t{0};

inline bool CrossesBlocks(const ProgramInstruction& instruction) {
  return !instruction.shared && instruction.traits.strength != Strength::kBlock;
}

class Causality {
 public:
  // By thread of the launch: its accesses in steps before this one.
  using Clock = std::vector<uint32_t>;

  // With `free_acquires`, every observation counts as an acquire.
  Causality(const ProgramLaunch& launch, bool free_acquires);

  // Applies the step at `index`. For an access, returns what each of its threads was ordered after.
  std::map<uint32_t, std::shared_ptr<const Clock>> Apply(const Program& program, uint32_t index);

 private:
  enum Released : uint8_t { kHeld, kToBlock, kToDevice };

  // The accesses that a thread has heard of, by how far a fence has released them since, and by
  // whether an acquire has followed their last hop between blocks.
  struct News {
    void Add(const News& other);

    std::array<std::array<Clock, 2>, 3> clocks;
  };

  // Whether it is shared memory, its address, and the block that can hear it.
  using Word = std::tuple<bool, uint64_t, uint32_t>;

  std::vector<uint32_t> ThreadsOf(uint32_t block, LaneMask warps, LaneMask lanes) const;
  News NewsOf(const std::vector<uint32_t>& threads) const;
  void Tell(const std::vector<uint32_t>& threads, const News& news);
  void Execute(uint32_t thread, Effects effects);
  void Signal(uint32_t thread, const ProgramInstruction& instruction, uint64_t address);
  void Observe(uint32_t thread, const ProgramInstruction& instruction, uint64_t address);

  ProgramLaunch launch_;
  bool free_acquires_;
  uint32_t now_ = 0;
  std::vector<std::shared_ptr<const News>> news_;  // By thread. Its own accesses are left out.
  std::map<Word, News> words_;
  std::map<std::pair<uint32_t, uint32_t>, News> barriers_;  // By block and index.
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ENGINE_CAUSALITY_H_
