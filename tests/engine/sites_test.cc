#include "shadow/trace/sites.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

namespace warpsan {
namespace {

using testing::ElementsAre;

class CallStackTest : public testing::Test {
 protected:
  // The calls that the stack knows of, innermost first.
  std::vector<CodeIndex> Calls() const {
    std::vector<CodeIndex> calls;
    for (Site site = stack.top(); site != kNoCaller; site = table.Split(site).caller) {
      calls.push_back(table.Split(site).code);
    }
    return calls;
  }

  std::vector<AtomicWord> slots = std::vector<AtomicWord>(8);
  SiteTable table{slots.data(), 8};
  CallStack stack;
};

TEST_F(CallStackTest, OneInstructionHasASiteForEachCaller) {
  EXPECT_EQ(table.Intern(Site{1}, CodeIndex{50}), table.Intern(Site{1}, CodeIndex{50}));
  EXPECT_NE(table.Intern(Site{1}, CodeIndex{50}), table.Intern(Site{2}, CodeIndex{50}));
}

TEST_F(CallStackTest, RecursionIsFoldedAndUnwindsInStep) {
  stack.Push(table, CodeIndex{1});
  for (int depth = 0; depth < 1000; ++depth) stack.Push(table, CodeIndex{2});
  for (int depth = 1; depth < 1000; ++depth) stack.Pop(table);
  EXPECT_THAT(Calls(), ElementsAre(2, 1));
  stack.Pop(table);
  EXPECT_THAT(Calls(), ElementsAre(1));
}

TEST_F(CallStackTest, AFullTableLosesOnlyTheInnerCalls) {
  for (uint32_t call = 0; call < 20; ++call) stack.Push(table, CodeIndex{call});
  EXPECT_EQ(Calls().size(), slots.size() + 1);
  for (int i = 0; i < 18; ++i) stack.Pop(table);
  EXPECT_THAT(Calls(), ElementsAre(1, 0));
}

}  // namespace
}  // namespace warpsan
