// Hands races to the tests that made them, while these run. The other end is the pytest plugin.
//
// For as long as a test runs, the plugin keeps a file for it in one directory. Each field of the
// file ends with a zero byte. The plugin writes two: the test's id, and the kinds of race that it
// excuses, with spaces between, where "race" is any. For each report, three more are appended here:
// its group, its kind and its text.

#ifndef WARPSAN_HOST_REPORT_RUNNING_TESTS_H_
#define WARPSAN_HOST_REPORT_RUNNING_TESTS_H_

#include <cstdint>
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

  enum class Outcome : uint8_t { kNotRunning, kFailed, kExcused };

  explicit RunningTests(std::filesystem::path directory) : directory_(std::move(directory)) {}

  // `test` is as a launch names it. `describe` gives the text, if the test lacks that report.
  Outcome Tell(const std::string& test, const Report& instance,
               const std::function<std::string()>& describe) const;

 private:
  std::filesystem::path directory_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_RUNNING_TESTS_H_
