// Runs programs as a user would.

#ifndef WARPSAN_TESTS_SUPPORT_PROCESS_H_
#define WARPSAN_TESTS_SUPPORT_PROCESS_H_

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace warpsan {

// A path below the build tree or the test bundle. Tests run in the folder that holds tests/cases.
std::string Built(const std::string& relative);

std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, const std::string& content);

class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::filesystem::path& path() const { return path_; }
  std::string File(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// A command in a process group of its own, which is killed when this is destroyed.
class Process {
 public:
  static constexpr int kTimedOut = -1;
  static constexpr std::chrono::seconds kPatience{120};

  explicit Process(const std::vector<std::string>& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  std::string out() const { return ReadFile(scratch_.File("out")); }
  std::string err() const { return ReadFile(scratch_.File("err")); }

  // The exit status, 128 + N after signal N, or kTimedOut.
  int Wait() const;

  // Whether no other process is left in its group.
  bool IsAlone() const;

  // False if `text` has not come, on either stream, in time.
  bool WaitForOutput(const std::string& text) const;

 private:
  ScratchDirectory scratch_;
  pid_t pid_ = -1;
};

struct Finished {
  int status;
  std::string out;
  std::string err;
};

Finished RunProgram(const std::vector<std::string>& command);

// The same for the warpsan that was built with the test.
Finished RunWarpsan(std::vector<std::string> arguments);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_SUPPORT_PROCESS_H_
