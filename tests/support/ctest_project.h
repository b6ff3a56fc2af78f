// A user's CMake project that finds the warpsan of this build or bundle.

#ifndef WARPSAN_TESTS_SUPPORT_CTEST_PROJECT_H_
#define WARPSAN_TESTS_SUPPORT_CTEST_PROJECT_H_

#include <string>
#include <vector>

#include "tests/support/process.h"

namespace warpsan {

class CtestProject {
 public:
  // `tests` is CMake code. `memcheck_options` are for ctest -T memcheck.
  CtestProject(const std::string& tests, const std::string& memcheck_options) {
    WriteFile(scratch_.File("CMakeLists.txt"),
              "cmake_minimum_required(VERSION 3.20)\nproject(user NONE)\n"
              "find_package(warpsan 0.1 REQUIRED)\n"
              "set(MEMORYCHECK_TYPE CudaSanitizer)\n"
              "set(MEMORYCHECK_COMMAND ${warpsan_EXECUTABLE})\n"
              "set(MEMORYCHECK_COMMAND_OPTIONS \"" +
                  memcheck_options +
                  "\")\n"
                  "include(CTest)\n" +
                  tests);
    configured_ = RunProgram({"env", "cmake", "-S", scratch_.path(), "-B", scratch_.File("build"),
                              "-DCMAKE_PREFIX_PATH=" + Built("")});
  }

  const Finished& configured() const { return configured_; }

  std::vector<std::string> Ctest(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"env", "-C", scratch_.File("build"), "ctest"});
    return arguments;
  }

 private:
  ScratchDirectory scratch_;
  Finished configured_;
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_SUPPORT_CTEST_PROJECT_H_
