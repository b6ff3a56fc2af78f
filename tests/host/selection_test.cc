#include "host/collector/selection.h"

#include <gtest/gtest.h>

namespace warpsan {
namespace {

// Which of three kernels the filters select, by their initials.
std::string Selected(const std::vector<std::string>& included,
                     const std::vector<std::string>& excluded = {}) {
  Selection selection;
  for (const std::string& list : included)
    EXPECT_TRUE(selection.kernels.AddKernels(list).ok()) << list;
  for (const std::string& list : excluded)
    EXPECT_TRUE(selection.excluded_kernels.AddKernels(list).ok()) << list;
  std::string initials;
  for (const std::string name : {"_Z4fillPi", "_Z6reducePi", "_Z9transposePf"}) {
    if (selection.SelectsKernel(name)) initials += name[3];
  }
  return initials;
}

TEST(Selection, AKernelMustMatchSomeFilterAndNoExclusion) {
  EXPECT_EQ(Selected({}), "frt");
  EXPECT_EQ(Selected({"kne=_Z4fillPi"}), "f");
  EXPECT_EQ(Selected({"kne=fill"}), "");
  EXPECT_EQ(Selected({"kernel_substring=duce,kernel_name=_Z4fillPi"}), "fr");
  EXPECT_EQ(Selected({"kns=duce", "kns=pose"}), "rt");
  EXPECT_EQ(Selected({"kns=Pi"}, {"kns=fill"}), "r");
  EXPECT_EQ(Selected({}, {" KNS = fill , kns=duce,"}), "t");
}

TEST(Selection, OnlyARegexIsOneAndItMayHoldCommas) {
  EXPECT_EQ(Selected({"kns=f.ll"}), "");
  EXPECT_EQ(Selected({"regex=f.ll"}), "f");
  EXPECT_EQ(Selected({"kns=fill,regex=[a-z]{7,9}"}), "ft");
}

TEST(Selection, AProcessIsChosenByAnyOfItsWholeNames) {
  Selection selection;
  ASSERT_TRUE(selection.processes.AddProcesses("python3,regex:_test$").ok());
  EXPECT_TRUE(selection.SelectsProcess(false, {"python3.12", "python3"}));
  EXPECT_TRUE(selection.SelectsProcess(false, {"sort_test"}));
  EXPECT_FALSE(selection.SelectsProcess(true, {"python3.12"}));
  selection.root_only = true;
  EXPECT_FALSE(selection.SelectsProcess(false, {"python3"}));
  EXPECT_TRUE(selection.SelectsProcess(true, {"python3"}));
}

}  // namespace
}  // namespace warpsan
