#include "host/collector/command.h"

#include <poll.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <string_view>

#include "absl/strings/str_cat.h"

namespace warpsan {
namespace {

constexpr int kTurnMilliseconds = 50;
constexpr auto kGrace = std::chrono::seconds(5);
// A process that is stuck in the driver may not even die of SIGKILL.
constexpr auto kLongestStop = std::chrono::seconds(30);

bool IsIgnored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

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
  for (const int signal :
       {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ}) {
    sigaddset(&handled, signal);
  }
  pthread_sigmask(SIG_BLOCK, &handled, &original_mask_);
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the program's status would be lost.
  signals_ = UniqueFd(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
}

absl::Status Command::Start(const std::vector<std::string>& arguments,
                            const std::map<std::string, std::string>& variables,
                            std::optional<std::chrono::duration<double>> timeout) {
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
  if (error != 0) return absl::ErrnoToStatus(error, "cannot run " + arguments.front());
  supervisor_ = std::jthread([=, this](const std::stop_token& stop) { Supervise(timeout, stop); });
  return absl::OkStatus();
}

Command::State Command::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void Command::Supervise(std::optional<std::chrono::duration<double>> timeout,
                        const std::stop_token& stop) {
  const Clock::time_point start = Clock::now();
  const std::stop_callback wake(stop, [] { kill(getpid(), SIGCHLD); });
  while (!stop.stop_requested()) {
    pollfd wait = {signals_.get(), POLLIN};
    poll(&wait, 1, kTurnMilliseconds);
    const std::scoped_lock lock(mutex_);
    PassOnSignals();
    Reap();
    const Clock::time_point now = Clock::now();
    if (state_.status.has_value()) {
      state_.survivors = descendants_.List().size();
      if (asked_to_end_) Stop("a signal interrupted the run");
    }
    const bool has_ended = state_.status.has_value() && state_.survivors == 0;
    if (timeout.has_value() && now - start > *timeout && !has_ended) {
      Stop(absl::StrCat("the run was stopped by --timeout ", timeout->count()));
    }
    if (!stop_began_.has_value()) continue;
    if (now - *stop_began_ > kGrace) {
      for (const pid_t pid : descendants_.List()) kill(pid, SIGKILL);
    }
    if (now - *stop_began_ > kLongestStop) state_.status = state_.status.value_or(128 + SIGKILL);
    state_.stopped =
        state_.status.has_value() && (state_.survivors == 0 || now - *stop_began_ > kLongestStop);
  }
}

void Command::PassOnSignals() {
  for (signalfd_siginfo info; read(signals_.get(), &info, sizeof(info)) == sizeof(info);) {
    const auto signal = static_cast<int>(info.ssi_signo);
    // The last two come of our own writes, which fail.
    if (signal == SIGCHLD || signal == SIGPIPE || signal == SIGXFSZ) continue;
    // A terminal signals the program itself.
    if (!state_.status.has_value() && info.ssi_code != SI_KERNEL) kill(pid_, signal);
    if (signal != SIGUSR1 && signal != SIGUSR2 && !IsIgnored(signal)) asked_to_end_ = true;
  }
}

void Command::Reap() {
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (pid != pid_ || state_.status.has_value()) continue;
    state_.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
}

void Command::Stop(const std::string& reason) {
  if (stop_began_.has_value()) return;
  stop_began_ = Clock::now();
  state_.failure = reason;
  for (const pid_t pid : descendants_.List()) kill(pid, SIGTERM);
}

}  // namespace warpsan
