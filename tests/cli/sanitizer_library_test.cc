// The Sanitizer API's library: the choice among a machine's copies, and its exit handlers.

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sanitizer.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "host/inject/driver/fork_guard.h"
#include "tests/support/process.h"

namespace warpsan {
namespace {

using testing::HasSubstr;

class SanitizerLibrary : public testing::Test {
 protected:
  // Returns the path of the copy, which acts as that `release` does.
  std::string Install(const std::string& folder, const std::string& release) const {
    std::filesystem::create_directories(scratch_.path() / folder);
    const std::filesystem::path library = scratch_.path() / folder / "libsanitizer-public.so";
    std::filesystem::copy_file(Built("tests/lib/libfake_sanitizer_" + release + ".so"), library);
    return canonical(library);
  }

  static Finished RunWith(std::vector<std::string> variables) {
    variables.insert(variables.begin(), "env");
    variables.insert(variables.end(), {Built("bin/warpsan"), "--require-cuda-init=no", "printenv",
                                       "WARPSAN_SANITIZER_LIBRARY"});
    return RunProgram(variables);
  }

  ScratchDirectory scratch_;
};

TEST_F(SanitizerLibrary, TheNewestIsChosenThoughAnOldToolkitComesFirst) {
  Install("old/compute-sanitizer", "old");
  const std::string newest =
      Install("venv/lib/python3.12/site-packages/nvidia/cu13/compute-sanitizer", "future");
  const Finished run =
      RunWith({"CUDA_HOME=" + scratch_.File("old"), "VIRTUAL_ENV=" + scratch_.File("venv")});
  EXPECT_EQ(run.out, newest + "\n") << run.err;
}

TEST_F(SanitizerLibrary, AnOldOneIsRefusedBeforeTheProgramStarts) {
  const std::string variable = "WARPSAN_SANITIZER_LIBRARY=" + Install("old", "old");
  const Finished run = RunWith({variable});
  EXPECT_EQ(run.status, 125);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("is of CUDA 12 or earlier"));
  EXPECT_THAT(run.err, HasSubstr("pip install"));
  EXPECT_THAT(RunProgram({"env", variable, Built("bin/warpsan"), "doctor"}).out,
              HasSubstr("PROBLEM  Sanitizer API"));
}

TEST_F(SanitizerLibrary, ItsExitHandlersDoNotRunInAForkedChild) {
  void* subscribe = dlsym(dlopen(Install("old", "old").c_str(), RTLD_NOW), "sanitizerSubscribe");
  ASSERT_NE(subscribe, nullptr);
  reinterpret_cast<decltype(&sanitizerSubscribe)>(subscribe)(nullptr, nullptr, nullptr);
  EXPECT_EXIT(std::exit(0), testing::ExitedWithCode(9), "");
  DisableLibraryInChildren(subscribe);
  EXPECT_EXIT(std::exit(0), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace warpsan
