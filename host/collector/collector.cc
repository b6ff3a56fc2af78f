#include "host/collector/collector.h"

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <vector>

namespace warpsan {
namespace {

using Clock = std::chrono::steady_clock;

// A full ring shows only as a flag in memory, so it is polled while kernels may run.
constexpr timespec kBusyWait = {.tv_nsec = 100'000};
constexpr timespec kIdleWait = {.tv_nsec = 10'000'000};

// The races of a kernel that hangs, or that nobody waits for, come out after this long.
constexpr auto kLongestSilence = std::chrono::seconds(1);

// A process that outlives the command may be about to use CUDA, or may be a daemon that never ends.
constexpr auto kLongestWaitForSurvivors = std::chrono::seconds(2);

void WaitForWork(const Rendezvous& rendezvous, const std::list<Client>& clients) {
  std::vector<pollfd> waits = {{rendezvous.fd(), POLLIN}};
  for (const Client& client : clients) waits.push_back({client.fd(), POLLIN});
  const bool busy = std::ranges::any_of(clients, &Client::has_open_launches);
  ppoll(waits.data(), waits.size(), busy ? &kBusyWait : &kIdleWait, nullptr);
}

}  // namespace

int Collect(const Command& command, Rendezvous& rendezvous, const CollectorServices& services) {
  std::list<Client> clients;
  uint64_t sources = 0;
  Clock::time_point last_round = Clock::now();
  Clock::time_point last_served = Clock::now();
  bool said_waiting = false;
  Command::State state;
  do {
    WaitForWork(rendezvous, clients);
    rendezvous.NoteProgress();
    state = command.state();
    // After the status, so that a process that connected before the command ended is not missed.
    for (UniqueFd socket = rendezvous.Accept(); socket.valid(); socket = rendezvous.Accept()) {
      clients.emplace_back(std::move(socket), ++sources, command.pid(), services);
    }

    const bool round = Clock::now() - last_round > kLongestSilence;
    const bool busy = !state.status.has_value() || !clients.empty();
    for (Client& client : clients) {
      client.Serve(round);
      if (!client.connected()) client.Close();
    }
    clients.remove_if([](const Client& client) { return !client.connected(); });
    if (busy) last_served = Clock::now();
    if (!round) continue;
    services.printer.CatchUp();
    services.progress.Show(services.findings);
    last_round = Clock::now();
    if (state.status.has_value() && !clients.empty() && !std::exchange(said_waiting, true)) {
      services.printer.Note(
          "the command has ended; waiting for the CUDA processes that it started");
    }
  } while (!state.stopped &&
           (!state.status.has_value() || !clients.empty() ||
            (state.survivors != 0 && Clock::now() - last_served < kLongestWaitForSurvivors)));

  for (Client& client : clients) client.Close();
  ProcessFeed feed(0, 0, services.findings, services.recording);
  if (!state.failure.empty()) feed.Emit(CheckFailed{state.failure});
  if (rendezvous.abandoned() || !clients.empty()) {
    feed.Emit(CheckFailed{"a process lost its connection to the collector and ran on unchecked"});
  }
  for (size_t i = 0; i < state.survivors; ++i) feed.Emit(ProcessSkipped{});
  return state.status.value_or(0);
}

}  // namespace warpsan
