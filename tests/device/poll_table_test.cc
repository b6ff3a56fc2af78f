// Which turns of a poll the patches leave out.

#include "device/poll_table.h"

#include <gtest/gtest.h>

#include <memory>

namespace warpsan {
namespace {

class Polls : public testing::Test {
 protected:
  static constexpr uint32_t kPoll = 100;
  static constexpr uint32_t kItsCopy = 104;
  static constexpr uint32_t kOtherPoll = 120;

  Polls() {
    table_->polls[kPoll] = {kPoll, kPoll};
    table_->polls[kItsCopy] = {kItsCopy, kPoll};
    table_->polls[kOtherPoll] = {kOtherPoll, kOtherPoll};
  }

  // How many of five turns are recorded.
  int Records(uint32_t pc, uint64_t address = 8, uint32_t warp = 0) {
    int records = 0;
    for (int turn = 0; turn < 5; ++turn)
      records += table_->CountTurn(warp, 3, pc, true, address) ? 0 : 1;
    return records;
  }

  std::unique_ptr<PollTable> table_ = std::make_unique<PollTable>();
};

TEST_F(Polls, AreRecordedTwiceWithTheirCopies) {
  EXPECT_EQ(Records(kPoll), 2);
  EXPECT_EQ(Records(kItsCopy), 0);
  EXPECT_EQ(Records(kPoll + 1), 5);
}

TEST_F(Polls, StartAnewAfterAnythingElse) {
  EXPECT_EQ(Records(kPoll), 2);
  EXPECT_FALSE(table_->CountTurn(0, 3, kPoll + 1, false, 0));
  EXPECT_EQ(Records(kPoll), 2);
  EXPECT_EQ(Records(kOtherPoll), 2);
  EXPECT_EQ(Records(kOtherPoll, 12), 2);
  EXPECT_EQ(Records(kOtherPoll, 12, PollTable::kWarps), 2);
}

}  // namespace
}  // namespace warpsan
