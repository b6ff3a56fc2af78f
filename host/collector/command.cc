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
constexpr auto kLongestStop = std::chrono::seconds(9);

bool IsIgnored(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

sigset_t Block(const sigset_t& signals) {
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  return before;
}

}  // namespace

std::vector<char*> PointersTo(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Command::Command() {
  sigset_t handled;
  sigemptyset(&handled);
  for (const int signal :
       {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ}) {
    sigaddset(&handled, signal);
  }
  // They stay blocked, so a later command gets the mask from before the first.
  static const sigset_t before_first = Block(handled);
  original_mask_ = before_first;
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the program's status would be lost.
  signals_ = UniqueFd(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
}

absl::Status Command::Start(const std::vector<std::string>& arguments,
                            const std::map<std::string, std::string>& variables,
                            std::optional<std::chrono::duration<double>> timeout, Streams streams) {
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
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (streams.input >= 0) posix_spawn_file_actions_adddup2(&actions, streams.input, STDIN_FILENO);
  if (streams.output >= 0) {
    posix_spawn_file_actions_adddup2(&actions, streams.output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams.output, STDERR_FILENO);
  }
  const int error = posix_spawnp(&pid_, arguments.front().c_str(), &actions, &attributes,
                                 PointersTo(arguments).data(), PointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot run " + arguments.front());
  supervisor_ = std::jthread([=, this](const std::stop_token& stop) { Supervise(timeout, stop); });
  return absl::OkStatus();
}

Command::State Command::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

int Command::AwaitStop() const {
  while (!state().stopped) poll(nullptr, 0, kTurnMilliseconds);
  return state().status.value_or(128 + SIGKILL);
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
    if (state_.status.has_value()) state_.survivors = descendants_.List().size();
    const bool timed_out = timeout.has_value() && now - start > *timeout;
    if (timed_out) Interrupt(absl::StrCat("the run was stopped by --timeout ", timeout->count()));
    if (timed_out || (state_.interrupted.has_value() && state_.status.has_value())) Stop();
  }
}

void Command::PassOnSignals() {
  for (signalfd_siginfo info; read(signals_.get(), &info, sizeof(info)) == sizeof(info);) {
    const auto signal = static_cast<int>(info.ssi_signo);
    // The last two come of our own writes, which fail.
    if (signal == SIGCHLD || signal == SIGPIPE || signal == SIGXFSZ) continue;
    // A terminal signals the program itself.
    if (!state_.status.has_value() && info.ssi_code != SI_KERNEL) kill(pid_, signal);
    if (signal != SIGUSR1 && signal != SIGUSR2 && !IsIgnored(signal)) {
      Interrupt("a signal interrupted the run");
    }
  }
}

void Command::Reap() {
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (pid != pid_ || state_.status.has_value()) continue;
    state_.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
}

void Command::Interrupt(const std::string& reason) {
  if (state_.interrupted.has_value()) return;
  state_.interrupted = Clock::now();
  state_.failure = reason;
}

// Called on every turn from the first on.
void Command::Stop() {
  if (!state_.stop_began.has_value()) {
    state_.stop_began = Clock::now();
    for (const pid_t pid : descendants_.List()) kill(pid, SIGTERM);
  }
  const Clock::duration elapsed = Clock::now() - *state_.stop_began;
  if (elapsed > kGrace) {
    for (const pid_t pid : descendants_.List()) kill(pid, SIGKILL);
  }
  state_.stopped = (state_.status.has_value() && state_.survivors == 0) || elapsed > kLongestStop;
}

}  // namespace warpsan
