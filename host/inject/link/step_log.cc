#include "host/inject/link/step_log.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace warpsan {

void StepLog::Tell(const HostStep& step) {
  link_.Tell(protocol::StepTaken{step});
  if (std::holds_alternative<Transferred>(step) || std::holds_alternative<HostAccessed>(step))
    ++operations_;
  if (listener_ != nullptr) listener_->OnStep(step);
}

void StepLog::Tell(const Launched& launch) {
  link_.Tell(protocol::Launch{launch});
  ++operations_;
  if (listener_ != nullptr) listener_->OnLaunch();
}

void StepLog::Tell(const protocol::Allocate& allocation, std::string_view variable) {
  link_.Tell(allocation, variable);
  if (allocation.queue.exists()) ++operations_;
  if (listener_ != nullptr) listener_->OnAllocation(allocation, !variable.empty());
}

void StepLog::Tell(const Freed& freed) {
  link_.Tell(protocol::Free{freed});
  if (freed.queue.exists()) ++operations_;
  if (listener_ != nullptr) listener_->OnFree(freed.address);
}

// pytest keeps "NODE_ID (PHASE)" in the environment, where the test's own subprocesses find it too.
void StepLog::NoteTest() {
  constexpr std::string_view kMainPhase = " (call)";
  const char* variable = std::getenv("PYTEST_CURRENT_TEST");
  std::string_view test = variable != nullptr ? variable : "";
  if (test.ends_with(kMainPhase)) test.remove_suffix(kMainPhase.size());
  const std::scoped_lock lock(test_mutex_);
  if (test == test_) return;
  test_ = test;
  link_.Tell(protocol::Test{}, test_);
}

uint64_t StepLog::Stack(uintptr_t interrupted) {
  NoteTest();
  return stacks_.Capture(
      [this](uint64_t id, std::string_view encoded) { link_.Tell(protocol::Stack{id}, encoded); },
      interrupted);
}

protocol::Reply StepLog::FlushOnce() {
  const uint64_t announced = operations_;
  if (announced == settled_) return {};
  const auto reply = link_.Ask(protocol::Flush{}).As<protocol::Reply>();
  if (!reply.launches_open) settled_ = announced;
  return reply;
}

bool StepLog::Finish(std::chrono::milliseconds longest) {
  using Clock = std::chrono::steady_clock;
  constexpr auto kLongestSilence = std::chrono::milliseconds(500);
  const Clock::time_point start = Clock::now();
  for (Clock::time_point last_record = start;;) {
    const protocol::Reply reply = FlushOnce();
    const Clock::time_point now = Clock::now();
    if (reply.value != 0) last_record = now;
    if (!reply.launches_open || now - start > longest || now - last_record > kLongestSilence) {
      return !reply.launches_open;
    }
    std::this_thread::sleep_for(std::clamp<Clock::duration>(
        (now - start) / 2, std::chrono::microseconds(100), std::chrono::milliseconds(5)));
  }
}

}  // namespace warpsan
