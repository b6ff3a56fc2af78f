// Hands races to the tests that made them, while these run. The other end is the pytest plugin.
//
// For as long as a test runs, the plugin keeps a file for it in one directory. Each field of the
// file ends with a zero byte. The plugin writes two: the test's id, and the kinds of race that it
// excuses, with spaces between, where "race" is any. For each report, three more are appended here:
// its group, its kind and its text, which is empty for a race that is known or suppressed.

#ifndef WARPSAN_HOST_REPORT_RUNNING_TESTS_H_
#define WARPSAN_HOST_REPORT_RUNNING_TESTS_H_

#include <filesystem>
#include <functional>
#include <string>
#include <utility>

#include "host/report/report.h"

namespace warpsan {

class RunningTests {
 public:
  // Its name within the collector's directory. The plugin makes it.
  static constexpr const char* kDirectoryName = "pytest";

  explicit RunningTests(std::filesystem::path directory) : directory_(std::move(directory)) {}

  // Tells those of the instance's tests that run. `describe` gives the text, for one that lacks the
  // report. Returns whether there are such tests, and all excuse it.
  bool Tell(const Report& instance, const std::function<std::string()>& describe) const;

 private:
  std::filesystem::path directory_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_RUNNING_TESTS_H_
