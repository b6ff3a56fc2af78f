#include "host/collector/collector.h"

#include <poll.h>
#include <spdlog/spdlog.h>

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

void WaitForWork(const Command& command, const Rendezvous& rendezvous,
                 const std::list<Client>& clients) {
  std::vector<pollfd> waits = {{command.fd(), POLLIN}, {rendezvous.fd(), POLLIN}};
  for (const Client& client : clients) waits.push_back({client.fd(), POLLIN});
  const bool busy = std::ranges::any_of(clients, &Client::has_open_launches);
  ppoll(waits.data(), waits.size(), busy ? &kBusyWait : &kIdleWait, nullptr);
}

}  // namespace

int Collect(Command& command, Rendezvous& rendezvous, const CollectorServices& services) {
  std::list<Client> clients;
  uint64_t sources = 0;
  Clock::time_point last_round = Clock::now();
  bool said_waiting = false;
  while (!command.status().has_value() || (!clients.empty() && !command.interrupted())) {
    WaitForWork(command, rendezvous, clients);
    rendezvous.NoteProgress();
    const bool had_ended = command.status().has_value();
    command.HandleSignals();
    // After the status, so that a process that connected before the command ended is not missed.
    for (UniqueFd socket = rendezvous.Accept(); socket.valid(); socket = rendezvous.Accept()) {
      clients.emplace_back(std::move(socket), ++sources, services);
    }

    const bool round = Clock::now() - last_round > kLongestSilence;
    for (Client& client : clients) {
      client.Serve(round);
      if (!client.connected()) client.Close();
    }
    clients.remove_if([](const Client& client) { return !client.connected(); });
    if (!round) continue;
    services.printer.CatchUp();
    last_round = Clock::now();
    if (had_ended && !clients.empty() && !std::exchange(said_waiting, true)) {
      spdlog::info("the command has ended; waiting for the CUDA processes that it started");
    }
  }

  for (Client& client : clients) client.Close();
  if (rendezvous.abandoned() || !clients.empty()) {
    ProcessFeed(0, 0, services.findings, services.recording)
        .Emit(CheckFailed{"a process lost its connection to the collector and ran on unchecked"});
  }
  return *command.status();
}

}  // namespace warpsan
