#include "host/collector/command.h"

#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <string_view>

namespace warpsan {
namespace {

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Command::Command() {
  sigset_t handled;
  sigemptyset(&handled);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE}) {
    sigaddset(&handled, signal);
  }
  pthread_sigmask(SIG_BLOCK, &handled, &original_mask_);
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the program's status would be lost.
  signals_ = UniqueFd(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
}

absl::Status Command::Start(const std::vector<std::string>& arguments,
                            const std::map<std::string, std::string>& variables) {
  if (!signals_.valid()) return ErrnoStatus("signalfd");
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!variables.contains(std::string(text.substr(0, text.find('='))))) {
      environment.emplace_back(text);
    }
  }
  for (const auto& [name, value] : variables)
    environment.emplace_back(name).append("=").append(value);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &original_mask_);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawnp(&pid_, arguments.front().c_str(), nullptr, &attributes,
                                 Pointers(arguments).data(), Pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  return absl::ErrnoToStatus(error, "cannot run " + arguments.front());
}

void Command::HandleSignals() {
  for (signalfd_siginfo info; read(fd(), &info, sizeof(info)) == sizeof(info);) {
    const auto signal = static_cast<int>(info.ssi_signo);
    if (signal == SIGCHLD || signal == SIGPIPE) continue;
    if (status_.has_value()) {
      interrupted_ = true;
    } else if (info.ssi_code != SI_KERNEL) {  // A terminal signals the program itself.
      kill(pid_, signal);
    }
  }
  int status = 0;
  if (!status_.has_value() && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
}

}  // namespace warpsan
