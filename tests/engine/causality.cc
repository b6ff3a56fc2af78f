#include "tests/engine/causality.h"

#include <algorithm>
#include <utility>

namespace warpsan {
namespace {

void Join(Causality::Clock& into, const Causality::Clock& from) {
  into.resize(std::max(into.size(), from.size()));
  for (size_t i = 0; i < from.size(); ++i) into[i] = std::max(into[i], from[i]);
}

}  // namespace

void Causality::News::Add(const News& other) {
  for (const Released released : {kHeld, kToBlock, kToDevice}) {
    for (const int acquired : {0, 1}) {
      Join(clocks[released][acquired], other.clocks[released][acquired]);
    }
  }
}

Causality::Causality(const ProgramLaunch& launch, bool free_acquires)
    : launch_(launch), free_acquires_(free_acquires) {
  News none;
  none.clocks[kHeld][1].resize(size_t{launch.blocks} * launch.threads);
  news_.assign(none.clocks[kHeld][1].size(), std::make_shared<const News>(none));
}

std::map<uint32_t, std::shared_ptr<const Causality::Clock>> Causality::Apply(const Program& program,
                                                                             uint32_t index) {
  const Step& step = program.steps[index];
  now_ = index;
  if (step.operation == Operation::kBarrier) {
    const std::vector<uint32_t> threads = ThreadsOf(step.block, step.lanes, kAllLanes);
    News& heard = barriers_[{step.block, step.instruction}];
    heard.Add(NewsOf(threads));
    Tell(threads, heard);
    return {};
  }
  const std::vector<uint32_t> threads = ThreadsOf(step.block, 1U << step.warp, step.lanes);
  if (step.operation == Operation::kWarpSync) {
    Tell(threads, NewsOf(threads));
    return {};
  }

  const ProgramInstruction& instruction = program.instructions[step.instruction];
  const auto address = [&](uint32_t thread) {
    return step.addresses[thread % launch_.threads % 32];
  };
  std::map<uint32_t, std::shared_ptr<const Clock>> clocks;
  for (const uint32_t thread : threads) {
    Execute(thread, instruction.before);
    clocks[thread] = {news_[thread], &news_[thread]->clocks[kHeld][1]};
    if (instruction.roles.signals) Signal(thread, instruction, address(thread));
  }
  now_ = index + 1;
  for (const uint32_t thread : threads) {
    if (instruction.roles.observes) Observe(thread, instruction, address(thread));
    Execute(thread, instruction.after);
  }
  return clocks;
}

std::vector<uint32_t> Causality::ThreadsOf(uint32_t block, LaneMask warps, LaneMask lanes) const {
  std::vector<uint32_t> threads;
  for (uint32_t thread = 0; thread < launch_.threads; ++thread) {
    if ((warps >> thread / 32 & lanes >> thread % 32 & 1) != 0) {
      threads.push_back(block * launch_.threads + thread);
    }
  }
  return threads;
}

Causality::News Causality::NewsOf(const std::vector<uint32_t>& threads) const {
  News news;
  for (const uint32_t thread : threads) news.Add(*news_[thread]);
  for (const uint32_t thread : threads) news.clocks[kHeld][1][thread] = now_;
  return news;
}

// `news` includes what they have.
void Causality::Tell(const std::vector<uint32_t>& threads, const News& news) {
  const auto copy = std::make_shared<const News>(news);
  for (const uint32_t thread : threads) news_[thread] = copy;
}

void Causality::Execute(uint32_t thread, Effects effects) {
  if (!effects.any()) return;
  News news = NewsOf({thread});
  for (const int acquired : {0, 1}) {
    const Clock& held = news.clocks[kHeld][acquired];
    if (effects.block_release || effects.device_release)
      Join(news.clocks[kToBlock][acquired], held);
    if (effects.device_release) Join(news.clocks[kToDevice][acquired], held);
  }
  if (effects.acquire) {
    for (auto& [unacquired, acquired] : news.clocks) Join(acquired, unacquired);
  }
  Tell({thread}, news);
  if (effects.arrivals != 0) {
    barriers_[{thread / launch_.threads, std::countr_zero(effects.arrivals)}].Add(news);
  }
}

void Causality::Signal(uint32_t thread, const ProgramInstruction& instruction, uint64_t address) {
  News near = *news_[thread];
  near.clocks[kHeld] = near.clocks[kToBlock];
  words_[{instruction.shared, address, thread / launch_.threads}].Add(near);
  if (!CrossesBlocks(instruction)) return;
  Join(words_[{false, address, kEveryBlock}].clocks[kHeld][free_acquires_ ? 1 : 0],
       near.clocks[kToDevice][1]);
}

void Causality::Observe(uint32_t thread, const ProgramInstruction& instruction, uint64_t address) {
  News news = *news_[thread];
  news.Add(words_[{instruction.shared, address, thread / launch_.threads}]);
  if (CrossesBlocks(instruction)) news.Add(words_[{false, address, kEveryBlock}]);
  Tell({thread}, news);
}

}  // namespace warpsan
