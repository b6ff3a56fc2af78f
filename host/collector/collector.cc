#include "host/collector/collector.h"

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <future>
#include <list>
#include <thread>
#include <vector>

namespace warpsan {
namespace {

using Clock = std::chrono::steady_clock;

// A full ring shows only as a flag in memory, so it is polled while kernels may run.
constexpr timespec kBusyWait = {.tv_nsec = 100'000};
constexpr timespec kIdleWait = {.tv_nsec = 10'000'000};

// The races of a kernel that hangs, or that nobody waits for, come out after about this long.
constexpr auto kLongestSilence = std::chrono::seconds(1);

// A process that outlives the command may be about to use CUDA, or may be a daemon that never ends.
constexpr auto kLongestWaitForSurvivors = std::chrono::seconds(2);

// After an interruption, the collector waits so long for the processes to end. What they have
// recorded by then may take until the second limit to analyse.
constexpr auto kLastWait = std::chrono::seconds(6);
constexpr auto kLastAnalysis = std::chrono::milliseconds(7500);
constexpr auto kWatchTurn = std::chrono::milliseconds(50);

void WaitForWork(const Rendezvous& rendezvous, const std::list<Client>& clients) {
  std::vector<pollfd> waits = {{rendezvous.fd(), POLLIN}};
  for (const Client& client : clients) waits.push_back({client.fd(), POLLIN});
  const bool busy = std::ranges::any_of(clients, &Client::has_open_launches);
  ppoll(waits.data(), waits.size(), busy ? &kBusyWait : &kIdleWait, nullptr);
}

// Returns the command's state as it last saw it.
Command::State Serve(const Command& command, Rendezvous& rendezvous,
                     const CollectorServices& services) {
  std::list<Client> clients;
  const auto give_back_memory = [&] {
    for (Client& client : clients) client.GiveBackMemory();
  };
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
    while (std::optional<protocol::Channel> channel = rendezvous.Accept()) {
      clients.emplace_back(*std::move(channel), ++sources, command.pid(), services,
                           give_back_memory);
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
  } while (!state.stopped && !state.WasInterruptedBefore(kLastWait) &&
           (!state.status.has_value() || !clients.empty() ||
            (state.survivors != 0 && Clock::now() - last_served < kLongestWaitForSurvivors)));

  for (Client& client : clients) client.Close();
  return state;
}

}  // namespace

Collected Collect(const Command& command, Rendezvous& rendezvous,
                  const CollectorServices& services) {
  std::packaged_task<Command::State()> task(
      [&command, &rendezvous, services] { return Serve(command, rendezvous, services); });
  std::future<Command::State> served = task.get_future();
  std::thread thread(std::move(task));
  Collected collected;
  Command::State state;
  while (!collected.is_stuck && served.wait_for(kWatchTurn) != std::future_status::ready) {
    state = command.state();
    if (state.interrupted.has_value()) rendezvous.Dismiss();
    collected.is_stuck = state.WasInterruptedBefore(kLastAnalysis);
  }
  if (collected.is_stuck) {
    thread.detach();
    services.findings.Lock().release();
  } else {
    thread.join();
    state = served.get();
  }

  ProcessFeed feed(0, 0, services.findings, services.recording);
  if (!state.failure.empty()) feed.Emit(CheckFailed{state.failure});
  if (collected.is_stuck) {
    feed.Emit(CheckFailed{"the analysis was given up, so the latest launches are not counted"});
  }
  if (rendezvous.abandoned()) {
    feed.Emit(CheckFailed{"a process lost its connection to the collector and ran on unchecked"});
  }
  for (size_t i = 0; i < state.survivors; ++i) feed.Emit(ProcessSkipped{.outlived = true});
  collected.program_status =
      state.status.value_or(state.stop_began.has_value() ? 128 + SIGKILL : 0);
  return collected;
}

}  // namespace warpsan
