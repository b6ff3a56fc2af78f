#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>
#include <thread>

namespace warpsan {
namespace {

template <typename Condition>
bool Eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + Process::kPatience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

}  // namespace

std::string Built(const std::string& relative) {
  const std::filesystem::path tests_bin =
      std::filesystem::canonical("/proc/self/exe").parent_path();
  return tests_bin.parent_path().parent_path() / relative;
}

std::string ReadFile(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

void WriteFile(const std::filesystem::path& path, const std::string& content) {
  create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
}

ScratchDirectory::ScratchDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "warpsan-test.XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::system_category());
  path_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

Process::Process(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  constexpr int kAppend = O_WRONLY | O_CREAT | O_APPEND;
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, scratch_.File("out").c_str(), kAppend,
                                   0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, scratch_.File("err").c_str(), kAppend,
                                   0600);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error =
      posix_spawnp(&pid_, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::system_category(), command.front());
}

// Until the leader is reaped here, no other group can get its id.
Process::~Process() {
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

int Process::Wait() const {
  siginfo_t info{};
  const bool ended = Eventually([&] {
    return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == pid_;
  });
  if (!ended) return kTimedOut;
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

bool Process::IsAlone() const {
  return std::ranges::none_of(std::filesystem::directory_iterator("/proc"), [&](const auto& entry) {
    const auto other =
        static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    return other != 0 && other != pid_ && getpgid(other) == pid_;
  });
}

bool Process::WaitForOutput(const std::string& text) const {
  return Eventually([&] { return (out() + err()).find(text) != std::string::npos; });
}

Finished RunProgram(const std::vector<std::string>& command) {
  const Process process(command);
  const int status = process.Wait();
  return {status, process.out(), process.err()};
}

Finished RunWarpsan(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), Built("bin/warpsan"));
  return RunProgram(arguments);
}

}  // namespace warpsan
