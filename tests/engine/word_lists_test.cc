// A line of shared memory keeps the witnesses of words and of vectors on different lists.

#include <gtest/gtest.h>

#include "tests/engine/engine_run.h"
#include "tests/engine/grid.h"

namespace warpsan {
namespace {

// After a store that gives the line its word lists, warp 0 stores to `word` and warp 1 loads the
// first four words. Warp 0 also reads what it stored, to lengthen the word's list.
size_t RacesWith(uint64_t word, bool load_comes_first) {
  Grid grid(1);
  const auto use_word = [&](Grid::Instruction pc, uint64_t index) {
    grid.Access(0, 0, pc, index).OnlyLanes(1);
  };
  use_word(Grid::kWriteShared, 31);
  if (load_comes_first) grid.Access(0, 1, Grid::kReadWide, 0).OnlyLanes(1);
  use_word(Grid::kWriteShared, word);
  use_word(Grid::kReadShared, word);
  if (!load_comes_first) grid.Access(0, 1, Grid::kReadWide, 0).OnlyLanes(1);
  // This race, which is not counted, makes the sieve leave the epoch to the workers.
  grid.Access(0, 1, Grid::kReadShared, 31).OnlyLanes(1);

  Program program = grid.Both(0, Operation::kExit).program();
  program.instructions[Grid::kReadWide].shared = true;
  WarpEvent& load = program.records[load_comes_first ? 1 : 3];
  load.shared = true;
  load.addresses[0] = 0;
  const EngineRun run = RunInBatches(program, {});
  EXPECT_TRUE(run.complete(program));
  return run.verdicts().size() - 1;
}

TEST(WordLists, AVectorLoadMeetsAStoreToEachOfItsWordsAndNoOther) {
  for (const bool load_comes_first : {false, true}) {
    for (uint64_t word = 0; word < 8; ++word) {
      EXPECT_EQ(RacesWith(word, load_comes_first), word < 4 ? 1 : 0) << word;
    }
  }
}

}  // namespace
}  // namespace warpsan
