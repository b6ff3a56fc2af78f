// Runs the programs of tests/programs under warpsan.

#ifndef WARPSAN_TESTS_GPU_PROGRAMS_H_
#define WARPSAN_TESTS_GPU_PROGRAMS_H_

#include <gtest/gtest.h>

#include <regex>
#include <set>
#include <string>
#include <vector>

#include "tests/support/checked_run.h"

namespace warpsan {

inline CheckedRun CheckProgram(const std::string& name, const std::string& form,
                               std::vector<std::string> options = {}) {
  options.insert(options.end(), {Built("tests/bin/programs"), name, form});
  return Check(options);
}

inline std::multiset<std::string> RacesOf(const std::string& name) {
  return ExpectedRaces("tests/programs/" + name + ".cu");
}

inline CheckedRun ExpectRacesAndACleanFix(const std::string& name) {
  const CheckedRun fixed = CheckProgram(name, "fixed", {"--require-complete"});
  EXPECT_EQ(fixed.status, 0) << fixed.out << fixed.err;
  CheckedRun racy = CheckProgram(name, "racy");
  EXPECT_EQ(racy.Races(), RacesOf(name)) << racy.err;
  return racy;
}

inline bool LacksAPackage(const Finished& run) {
  static const std::regex missing("No module named '(cupy|jax|jax_plugins|numpy|torch|triton)'");
  return run.status == 127 || (run.status != 0 && std::regex_search(run.err, missing));
}

}  // namespace warpsan

#endif  // WARPSAN_TESTS_GPU_PROGRAMS_H_
