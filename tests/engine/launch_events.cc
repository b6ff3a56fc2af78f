#include "tests/engine/launch_events.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "tests/engine/causality.h"

namespace warpsan {

uint32_t LaunchEvents::ThreadOf(uint32_t block, uint32_t warp, int lane) const {
  return block * launch_.threads + warp * kLanes + lane;
}

void LaunchEvents::AddForLanes(Event::Kind kind, uint32_t first_thread, LaneMask lanes,
                               uint32_t argument) {
  ForLanes(lanes, [&](int lane) { events_.push_back({kind, first_thread + lane, argument}); });
}

void LaunchEvents::AddEffects(uint32_t thread, Effects effects) {
  if (effects.has_fence()) events_.push_back({Event::kFence, thread, effects.Pack()});
  ForLanes(effects.arrivals, [&](uint32_t barrier) {
    events_.push_back({Event::kArrive, thread, barrier});
  });
}

void LaunchEvents::AddAccess(uint32_t step) {
  const Step& access = program_.steps[step];
  const uint32_t first = ThreadOf(access.block, access.warp, 0);
  AddForLanes(Event::kAccess, first, access.lanes, step);
  if (program_.instructions[access.instruction].roles.signals) {
    AddForLanes(Event::kSignal, first, access.lanes, step);
  }
}

LaunchEvents LaunchEvents::OfRun(const Program& program, uint32_t launch) {
  LaunchEvents line(program, launch);
  for (uint32_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    if (step.launch != launch) continue;
    const uint32_t first = line.ThreadOf(step.block, step.warp, 0);
    if (step.operation == Operation::kWarpSync) {
      line.events_.push_back({Event::kSyncWarp, first, step.lanes});
    } else if (step.operation == Operation::kBarrier && step.instruction == 0) {
      line.events_.push_back({Event::kSyncBlock, first});
    } else if (step.operation == Operation::kBarrier) {
      for (const Event::Kind kind : {Event::kArrive, Event::kPassNamedBarrier}) {
        for (uint32_t thread = 0; thread < line.launch_.threads; ++thread) {
          if ((step.lanes >> thread / kLanes & 1) == 0) continue;
          line.events_.push_back({kind, first + thread, step.instruction});
        }
      }
    } else {
      const ProgramInstruction& instruction = program.instructions[step.instruction];
      ForLanes(step.lanes, [&](int lane) { line.AddEffects(first + lane, instruction.before); });
      line.AddAccess(index);
      if (instruction.roles.observes) line.AddForLanes(Event::kObserve, first, step.lanes, index);
      ForLanes(step.lanes, [&](int lane) { line.AddEffects(first + lane, instruction.after); });
    }
  }
  return line;
}

// The records of accesses are in the order of their steps.
class LaunchEvents::RecordReader {
 public:
  RecordReader(const Program& program, uint32_t launch)
      : program_(program),
        launch_(launch),
        line_(program, launch),
        threads_(line_.ThreadOf(line_.launch_.blocks, 0, 0)) {
    for (const ProgramInstruction& instruction : program.instructions) {
      after_any_.Add(instruction.after);
    }
    FindWhatLiesAhead();
  }

  LaunchEvents Read() && {
    uint32_t step = 0;
    for (const WarpEvent& record : program_.records) {
      const bool is_access = IsAccess(record.operation);
      while (is_access && !IsAccess(program_.steps[step].operation)) ++step;
      if (record.launch == launch_) is_access ? Access(record, step) : Synchronize(record);
      if (is_access) ++step;
    }
    return std::move(line_);
  }

 private:
  struct Thread {
    std::optional<uint64_t> pc;          // Of its last record.
    std::optional<uint32_t> unfinished;  // An access whose read and `after` have yet to count.
    uint32_t unrecorded = 0;             // Synchronizations that only other threads have recorded.
  };

  // Any named barrier may be the one that a lane has gone on to.
  void FindWhatLiesAhead() {
    std::map<std::tuple<uint32_t, uint32_t, uint32_t>, std::array<const WarpEvent*, kLanes>> latest;
    for (const WarpEvent& record : program_.records) {
      Effects effects;
      if (IsAccess(record.operation)) {
        effects = program_.instructions[record.pc].before;
        ahead_[record.pc].Add(program_.instructions[record.pc].after);
      }
      if (IsNamedBarrier(record)) effects.arrivals = AllBytes(kNamedBarriers);
      auto& last = latest[{record.launch, record.block, record.warp}];
      ForLanes(record.lanes, [&](int lane) {
        if (last[lane] != nullptr) ahead_[last[lane]->pc].Add(effects);
        last[lane] = &record;
      });
    }
  }

  static bool IsNamedBarrier(const WarpEvent& record) {
    return record.operation == Operation::kBarrier && record.argument != 0;
  }

  std::vector<uint32_t> ThreadsOf(uint32_t block, LaneMask warps, LaneMask lanes) const {
    std::vector<uint32_t> threads;
    for (uint32_t thread = 0; thread < line_.launch_.threads; ++thread) {
      if ((warps >> thread / kLanes & lanes >> thread % kLanes & 1) != 0) {
        threads.push_back(line_.ThreadOf(block, 0, 0) + thread);
      }
    }
    return threads;
  }
  std::vector<uint32_t> ThreadsOf(const WarpEvent& record) const {
    return ThreadsOf(record.block, 1U << record.warp, record.lanes);
  }

  // The threads finish their accesses, and execute more(thread) together with what follows those.
  // They may do so again.
  template <typename More>
  void CatchUp(const std::vector<uint32_t>& threads, More more) {
    std::vector<Effects> effects;
    for (const uint32_t thread : threads) {
      effects.push_back(more(threads_[thread]));
      const std::optional<uint32_t> step = threads_[thread].unfinished;
      if (!step.has_value()) continue;
      const ProgramInstruction& last = program_.instructions[program_.steps[*step].instruction];
      if (last.roles.observes) line_.events_.push_back({Event::kObserve, thread, *step});
      effects.back().Add(last.after);
    }
    for (size_t i = 0; i < threads.size(); ++i) line_.AddEffects(threads[i], effects[i]);
  }

  void Finish(const std::vector<uint32_t>& threads) {
    CatchUp(threads, [](const Thread&) { return Effects{}; });
    for (const uint32_t thread : threads) threads_[thread].unfinished.reset();
  }

  void Access(const WarpEvent& record, uint32_t step) {
    const std::vector<uint32_t> threads = ThreadsOf(record);
    CatchUp(threads, [&](const Thread& thread) {
      Effects effects = program_.instructions[record.pc].before;
      if (!thread.pc.has_value()) effects.Add(after_any_);
      return effects;
    });
    line_.AddAccess(step);
    for (const uint32_t thread : threads) threads_[thread] = {record.pc, step};
  }

  void Synchronize(const WarpEvent& record) {
    const std::vector<uint32_t> threads = ThreadsOf(record);
    Finish(threads);
    if (IsNamedBarrier(record)) {
      PassNamedBarrier(record);
    } else if (record.operation == Operation::kBarrier) {
      Meet(threads, ThreadsOf(record.block, kAllLanes, kAllLanes),
           {Event::kSyncBlock, line_.ThreadOf(record.block, 0, 0)});
    } else if (record.operation == Operation::kWarpSync && record.pc != kGatherPc) {
      Meet(threads, ThreadsOf(record.block, 1U << record.warp, record.argument),
           {Event::kSyncWarp, line_.ThreadOf(record.block, record.warp, 0), kAllLanes});
    }
    for (const uint32_t thread : threads) {
      threads_[thread].pc = record.operation == Operation::kExit ? kExited : record.pc;
    }
  }

  // `recorders` are some of `all`.
  void Meet(const std::vector<uint32_t>& recorders, const std::vector<uint32_t>& all, Event event) {
    if (threads_[recorders.front()].unrecorded == 0) {
      Finish(all);
      line_.events_.push_back(event);
      for (const uint32_t thread : all) ++threads_[thread].unrecorded;
    }
    for (const uint32_t thread : recorders) --threads_[thread].unrecorded;
  }

  void PassNamedBarrier(const WarpEvent& record) {
    const uint32_t barrier = record.argument % kNamedBarriers;
    std::vector<uint32_t> arrivers = ThreadsOf(record.block, kAllLanes, kAllLanes);
    std::erase_if(arrivers, [&](uint32_t thread) {
      const std::optional<uint64_t> pc = threads_[thread].pc;
      return !pc.has_value() || (ahead_[*pc].arrivals >> barrier & 1) == 0;
    });
    CatchUp(arrivers, [&](const Thread& thread) {
      Effects effects = ahead_[*thread.pc];
      effects.arrivals = 1U << barrier;
      return effects;
    });
    line_.AddForLanes(Event::kPassNamedBarrier, line_.ThreadOf(record.block, record.warp, 0),
                      record.lanes, barrier);
  }

  static constexpr uint64_t kExited = ~uint64_t{0};

  const Program& program_;
  uint32_t launch_;
  LaunchEvents line_;
  std::vector<Thread> threads_;
  Effects after_any_;
  std::map<uint64_t, Effects> ahead_;  // What may lie between a record at that pc and the next.
};

LaunchEvents LaunchEvents::OfRecords(const Program& program, uint32_t launch) {
  return RecordReader(program, launch).Read();
}

// Carries the news of one access through the events, by the rules that Causality has for all.
class LaunchEvents::Spread {
 public:
  Spread(const LaunchEvents& line, uint32_t step, uint32_t thread, Mends mends)
      : line_(line),
        program_(line.program_),
        block_size_(line.launch_.threads),
        step_(step),
        thread_(thread),
        mends_(mends),
        news_(line.ThreadOf(line.launch_.blocks, 0, 0)),
        accesses_in_epoch_(line.launch_.blocks),
        followers_(program_.steps.size()) {
    for (const Event& event : line.events_) {
      if (IsSource(event)) break;
      if (event.kind == Event::kSyncBlock && InSourceBlock(event)) ++epochs_to_source_;
    }
  }

  std::vector<LaneMask> Run() && {
    for (const Event& event : line_.events_) Apply(event);
    for (uint32_t block = 0; block < line_.launch_.blocks; ++block) EndEpoch(block);
    return std::move(followers_);
  }

 private:
  // How far a fence has released the access since it was heard of.
  enum Extent : uint8_t { kUnheard, kHeld, kToBlock, kToDevice };

  struct News {
    void Add(News other) {
      acquired = std::max(acquired, other.acquired);
      unacquired = std::max(unacquired, other.unacquired);
      relayed |= other.relayed;
    }
    News Relayed() const { return {acquired, unacquired, acquired != kUnheard}; }

    Extent acquired = kUnheard;
    Extent unacquired = kUnheard;  // No acquire has followed its last hop between blocks.
    bool relayed = false;          // It is acquired, and came by a signal or a named barrier.
  };

  // Whether it is shared memory, its address, and the block that can hear it.
  using Word = std::tuple<bool, uint64_t, uint32_t>;

  bool Has(Mends any) const { return (mends_ & any) != 0; }
  uint32_t BlockOf(uint32_t thread) const { return thread / block_size_; }
  int LaneOf(uint32_t thread) const { return thread % block_size_ % kLanes; }
  bool InSourceBlock(const Event& event) const { return BlockOf(event.thread) == BlockOf(thread_); }
  bool IsSource(const Event& event) const {
    return event.kind == Event::kAccess && event.argument == step_ && event.thread == thread_;
  }
  News& NewsOf(uint32_t thread) {
    return news_[Has(mend::kWarpSync) ? thread - LaneOf(thread) : thread];
  }

  void Apply(const Event& event) {
    News& news = NewsOf(event.thread);
    const uint32_t block = BlockOf(event.thread);
    switch (event.kind) {
      case Event::kAccess:
        if (IsSource(event)) news.Add({kHeld});
        if (news.relayed) followers_[event.argument] |= LaneBit(LaneOf(event.thread));
        if (Has(mend::kShareAcquire | mend::kDelayAccess))
          accesses_in_epoch_[block].push_back(event);
        break;
      case Event::kSignal:
        Signal(event, news);
        break;
      case Event::kObserve:
        for (const std::optional<Word>& word : WordsOf(event)) {
          if (word.has_value() && words_.contains(*word)) news.Add(words_[*word]);
        }
        break;
      case Event::kFence:
        Fence(Effects::Unpack(event.argument), news);
        break;
      case Event::kArrive:
        barriers_[{block, event.argument}].Add(news.Relayed());
        break;
      case Event::kPassNamedBarrier:
        news.Add(barriers_[{block, event.argument}]);
        break;
      case Event::kSyncWarp:
        Share(event.thread, kLanes, event.argument);
        break;
      case Event::kSyncBlock:
        EndEpoch(block);
        if (InSourceBlock(event)) --epochs_to_source_;
        Share(event.thread, block_size_, kAllLanes);
        break;
    }
  }

  void Share(uint32_t first, uint32_t count, LaneMask lanes) {
    const uint32_t end = std::min(first + count, (BlockOf(first) + 1) * block_size_);
    News all;
    for (uint32_t thread = first; thread < end; ++thread) {
      if (HasLane(lanes, LaneOf(thread))) all.Add(NewsOf(thread));
    }
    for (uint32_t thread = first; thread < end; ++thread) {
      if (HasLane(lanes, LaneOf(thread))) NewsOf(thread) = all;
    }
  }

  void Fence(Effects effects, News& news) const {
    Extent extent = kHeld;
    if (effects.block_release) extent = Has(mend::kScope) ? kToDevice : kToBlock;
    if (effects.device_release) extent = kToDevice;
    for (Extent* part : {&news.acquired, &news.unacquired}) {
      if (*part != kUnheard) *part = std::max(*part, extent);
    }
    if (effects.acquire) news.Add(News{news.unacquired}.Relayed());
  }

  // The word as its own block hears it, and as all blocks do if its scope allows that.
  std::array<std::optional<Word>, 2> WordsOf(const Event& event) const {
    const Step& step = program_.steps[event.argument];
    const ProgramInstruction& instruction = program_.instructions[step.instruction];
    const uint64_t address = step.addresses[LaneOf(event.thread)];
    const Word near = {instruction.shared, address, step.block};
    const bool is_wide = Has(mend::kScope) ? !instruction.shared : CrossesBlocks(instruction);
    if (!is_wide) return {near};
    return {near, Word{false, address, kEveryBlock}};
  }

  void Signal(const Event& event, News news) {
    if (Has(mend::kRelease)) Fence({.device_release = true}, news);
    const auto [near, far] = WordsOf(event);
    const auto released = [](Extent extent) { return extent >= kToBlock ? extent : kUnheard; };
    if (std::max(news.acquired, news.unacquired) >= kToBlock) {
      words_[*near].Add(News{released(news.acquired), released(news.unacquired)}.Relayed());
    }
    const bool is_delayed = Has(mend::kDelaySignal) && InSourceBlock(event) &&
                            epochs_to_source_ == 0 && event.thread != thread_;
    if (!far.has_value() || (news.acquired != kToDevice && !is_delayed)) return;
    words_[*far].Add(Has(mend::kAcquire) ? News{kHeld}.Relayed() : News{.unacquired = kHeld});
  }

  void EndEpoch(uint32_t block) {
    for (const Event& access : std::exchange(accesses_in_epoch_[block], {})) {
      for (uint32_t thread = block * block_size_; BlockOf(thread) == block; ++thread) {
        const bool counts = Has(thread == access.thread ? mend::kDelayAccess : mend::kShareAcquire);
        if (!counts || !NewsOf(thread).relayed) continue;
        followers_[access.argument] |= LaneBit(LaneOf(access.thread));
        break;
      }
    }
  }

  const LaunchEvents& line_;
  const Program& program_;
  uint32_t block_size_;
  uint32_t step_;
  uint32_t thread_;
  Mends mends_;
  int epochs_to_source_ = 0;  // Of its block. Negative once its epoch is over.
  std::vector<News> news_;    // By thread.
  std::map<Word, News> words_;
  std::map<std::pair<uint32_t, uint32_t>, News> barriers_;  // By block and index.
  std::vector<std::vector<Event>> accesses_in_epoch_;       // By block.
  std::vector<LaneMask> followers_;
};

std::vector<LaneMask> LaunchEvents::Followers(uint32_t step, uint32_t thread, Mends mends) const {
  return Spread(*this, step, thread, mends).Run();
}

}  // namespace warpsan
