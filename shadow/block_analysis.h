// Applies one block's records to its state, in time order.

#ifndef WARPSAN_SHADOW_BLOCK_ANALYSIS_H_
#define WARPSAN_SHADOW_BLOCK_ANALYSIS_H_

#include <cstdint>

#include "shadow/access.h"
#include "shadow/access_check.h"
#include "shadow/block_state.h"
#include "shadow/global_shadow.h"
#include "shadow/knowledge.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/segment.h"
#include "shadow/shared_shadow.h"
#include "shadow/signal_tracker.h"
#include "shadow/sites.h"

namespace warpsan {

// All methods are uniform.
template <bool kTracksSignals>
class BlockAnalysis {
 public:
  WARPSAN_HD BlockAnalysis(const Pass& pass, uint32_t worker, LaunchState& launch, Node state)
      : pass_(pass),
        launch_(launch),
        owner_(Owner::Block(state)),
        block_(*pass.pool.At<BlockState>(state)),
        shared_(pass.pool, state),
        global_(pass.pool, launch, worker) {}

  // Starts a block in a state that is new or whose block is done.
  WARPSAN_HD void Open(uint32_t block) {
    Once([&] {
      launch_.started = true;
      block_.open = true;
      block_.launch = launch_.tag;
      block_.block = block;
      block_.running_threads = launch_.threads_per_block;
    });
    ForLanes(kAllLanes, [&](int warp) { block_.lanes_in_calls[warp] = 0; });
    block_.clock.Reset();
    if (kTracksSignals) block_.signals.Reset();
    shared_.Clear();
  }

  WARPSAN_HD bool is_open() const { return block_.open; }

  // Applies the segment's current record.
  WARPSAN_HD Outcome Apply(const Segment& segment) {
    const Record record = segment.record();
    const auto operation = static_cast<Operation>(record.operation);
    if (kTracksSignals ? launch_.clock_overflowed : block_.clock.exhausted()) {
      if (operation == Operation::kExit) {
        Exit(CountLanes(record.lanes));
      } else {
        Once([&] { launch_.clock_overflowed = true; });
      }
      return Outcome::kDone;
    }
    const CodeIndex code = pass_.code.Find(launch_, record.pc);
    const Time time = kTracksSignals ? launch_.batch_time + segment.index_in_batch()
                                     : block_.clock.now() + (IsAccess(operation) ? 0 : 1);
    const bool syncs_warp =
        operation == Operation::kWarpSync &&
        (code == kNoCode || !pass_.code.instructions[code].roles.gathers_lanes);
    SignalTracker signals(pass_, launch_, block_, record, code, time);
    if (kTracksSignals && block_.signals.prepared != time) {
      if (!signals.StartWarp(owner_)) return Outcome::kPoolEmpty;
      if (signals.IsSpinning()) {
        signals.Spin();
        return Outcome::kDone;
      }
      Prepare(signals, record, code, segment, syncs_warp);
      Once([&] { block_.signals.prepared = time; });
    }

    if (syncs_warp) {
      const auto mask = static_cast<LaneMask>(record.address);
      const bool done =
          block_.clock.PassWarpSync(pass_.pool, owner_, record.warp, record.lanes, mask, time);
      return done ? Outcome::kDone : Outcome::kPoolEmpty;
    }
    block_.clock.NoteProgress(record.warp, record.lanes);
    if (IsAccess(operation)) {
      if (kTracksSignals && MustWait()) return Outcome::kWaiting;
      return CheckAccesses(record, code, time, signals);
    }
    if (operation == Operation::kCall) return Call(record, code, signals);
    if (operation == Operation::kReturn) Return(record, signals);
    if (operation == Operation::kExit) Exit(CountLanes(record.lanes));
    if (EndsEpoch(record, code) && block_.clock.PassBarrier(record.warp, record.lanes, time)) {
      shared_.Clear();
    }
    return Outcome::kDone;
  }

  // How many of the batch's records precede the block's latest observation of global memory.
  WARPSAN_HD uint32_t needs() const {
    const Time observed = block_.signals.last_observed_global;
    return observed < launch_.batch_time ? 0 : observed - launch_.batch_time + 1;
  }

 private:
  WARPSAN_HD bool EndsEpoch(const Record& record, CodeIndex code) const {
    if (static_cast<Operation>(record.operation) != Operation::kBarrier) return false;
    if (!kTracksSignals) return record.counts_whole_block();
    if (code != kNoCode && pass_.code.instructions[code].roles.syncs_block) return true;
    return record.counts_whole_block() &&
           !HasLane(launch_.protocols.arrival_barriers, static_cast<int>(record.barrier_index()));
  }

  // Applies what lies before the record, or is no more than a signal. This cannot stall.
  WARPSAN_HD void Prepare(SignalTracker& signals, const Record& record, CodeIndex code,
                          const Segment& segment, bool syncs_warp) {
    const auto operation = static_cast<Operation>(record.operation);
    if (operation == Operation::kCall || operation == Operation::kReturn)
      return signals.ReachCall();
    signals.Reach();
    if (operation == Operation::kExit) {
      signals.MoveTo(record.lanes, [](int) { return kNoCode; });
    } else if (syncs_warp) {
      if (block_.clock.IsNewWarpSync(record.warp, record.lanes)) {
        signals.GatherWarp(static_cast<LaneMask>(record.address));
      }
    } else if (EndsEpoch(record, code)) {
      if (block_.clock.IsNewBarrier(record.warp, record.lanes)) signals.GatherBlock();
    } else if (operation == Operation::kBarrier) {
      signals.PassNamedBarrier(record.barrier_index(), segment);
    }
  }

  WARPSAN_HD bool MustWait() {
    if (!launch_.protocols.order_blocks || needs() <= settled_) return false;
    settled_ = pass_.gate.Advance(needs());
    return settled_ < needs();
  }

  WARPSAN_HD void Exit(uint32_t threads) {
    Once([&] {
      if (threads < block_.running_threads) {
        block_.running_threads -= threads;
      } else {
        block_.open = false;
        AtomicAdd(&launch_.finished_blocks, 1U);
      }
    });
  }

  WARPSAN_HD Node& StackChunk(int warp) const {
    return block_.call_stacks[warp * kLanes / BlockState::kStacksPerChunk];
  }

  // Valid only while the lane is in lanes_in_calls.
  WARPSAN_HD CallStack& StackOf(int warp, int lane) const {
    const uint32_t index = (warp * kLanes + lane) % BlockState::kStacksPerChunk;
    return pass_.pool.At<CallStack>(StackChunk(warp))[index];
  }

  WARPSAN_HD Outcome Call(const Record& record, CodeIndex call, SignalTracker& signals) {
    // Only a function of the kernel's own is patched, and so records its return.
    const CodeIndex callee =
        pass_.code.CalleeOf(launch_, record.pc, static_cast<uint32_t>(record.address));
    if (callee == kNoCode) return Outcome::kDone;
    if (StackChunk(record.warp) == 0) {
      const Node chunk = pass_.pool.Take(owner_);
      if (chunk == 0) return Outcome::kPoolEmpty;
      Once([&] { StackChunk(record.warp) = chunk; });
    }
    const LaneMask in_calls = block_.lanes_in_calls[record.warp];
    ForLanes(record.lanes, [&](int lane) {
      CallStack& stack = StackOf(record.warp, lane);
      if (!HasLane(in_calls, lane)) stack = {};
      stack.Push(pass_.sites, call);
    });
    Once([&] { block_.lanes_in_calls[record.warp] = in_calls | record.lanes; });
    if (kTracksSignals) signals.MoveTo(record.lanes, [&](int) { return callee; });
    return Outcome::kDone;
  }

  WARPSAN_HD void Return(const Record& record, SignalTracker& signals) {
    const LaneMask in_calls = block_.lanes_in_calls[record.warp];
    if (kTracksSignals) {
      signals.MoveTo(record.lanes, [&](int lane) {
        if (!HasLane(in_calls, lane)) return kAnyCode;
        const CodeIndex call = StackOf(record.warp, lane).InnermostCall(pass_.sites);
        return call == kNoCode ? kAnyCode : call;
      });
    }
    const LaneMask outside = LanesWhere(record.lanes & in_calls, [&](int lane) {
      CallStack& stack = StackOf(record.warp, lane);
      stack.Pop(pass_.sites);
      return stack.top() == kNoCaller;
    });
    Once([&] { block_.lanes_in_calls[record.warp] = in_calls & ~outside; });
  }

  WARPSAN_HD uint16_t UsedBytes(const Record& record, uint32_t of_instruction) const {
    if (of_instruction == 0) return AllBytes(record.size());
    // A 32-byte load comes as two records.
    if (of_instruction > AllBytes(kMaxAccessBytes)) {
      of_instruction >>=
          pass_.batch.ring.AddressOf(record, FirstLane(record.lanes)) & kMaxAccessBytes;
    }
    return of_instruction & AllBytes(record.size());
  }

  WARPSAN_HD LaneMask LanesAmong(const Record& record, ThreadSet threads) const {
    if (threads.is_all()) return record.lanes;
    return LanesWhere(record.lanes, [&](int lane) {
      return threads.Contains(launch_.ThreadX(record.warp, lane));
    });
  }

  WARPSAN_HD Outcome CheckAccesses(const Record& record, CodeIndex code, Time time,
                                   SignalTracker& signals) {
    if (code == kNoCode) {
      Once([&] { launch_.ran_unknown_code = true; });
      return Outcome::kDone;
    }
    const auto operation = static_cast<Operation>(record.operation);
    const bool is_store = operation == Operation::kStore;
    const Instruction& instruction = pass_.code.instructions[code];
    const Knowledge knowledge(pass_.pool, pass_.releases, launch_, block_, record.warp);
    Access access{.clock = &block_.clock,
                  .knowledge = kTracksSignals ? &knowledge : nullptr,
                  .time = time,
                  .block = record.block,
                  .warp = static_cast<int>(record.warp),
                  .type = MakeAccessType(operation, record.size_log, instruction.traits),
                  .used_bytes = UsedBytes(record, instruction.used_bytes),
                  .shared = record.shared != 0};
    const LaneMask in_calls = block_.lanes_in_calls[record.warp];
    PerLane<Site> sites;
    ForLanes(record.lanes, [&](int lane) {
      access.addresses[lane] = pass_.batch.ring.AddressOf(record, lane);
      access.values[lane] = is_store ? pass_.batch.ring.FingerprintAt(record, lane) : 0;
      sites[lane] = HasLane(in_calls, lane)
                        ? pass_.sites.Intern(StackOf(record.warp, lane).top(), code)
                        : code;
    });

    LaneMask observers = 0;
    if (kTracksSignals && instruction.roles.signals) block_.clock.Tick(time);
    if (kTracksSignals && access.type.is_plain() && block_.signals.last_observed != 0) {
      observers = LanesWhere(record.lanes, [&](int lane) {
        const Channel location = Channel::Memory(access.shared, access.addresses[lane], 0, false);
        return knowledge.HasObserved(location, lane);
      });
    }

    // Lanes may have come to one instruction through different calls.
    for (LaneMask rest = LanesAmong(record, instruction.users); rest != 0;) {
      access.site = ValueOfLane(sites, FirstLane(rest));
      const bool observed = HasLane(observers, FirstLane(rest));
      access.type.after_observing = observed ? 1 : 0;
      const LaneMask lanes = LanesWhere(rest & (observed ? observers : ~observers),
                                        [&](int lane) { return sites[lane] == access.site; });
      const Outcome outcome =
          record.shared != 0 ? Check(shared_, access, lanes) : Check(global_, access, lanes);
      if (outcome != Outcome::kDone) return outcome;
      rest &= ~lanes;
    }
    if (kTracksSignals) signals.Accessed(access.type, sites);
    return Outcome::kDone;
  }

  template <typename Shadow>
  WARPSAN_HD Outcome Check(Shadow& shadow, const Access& access, LaneMask lanes) {
    return AccessCheck<Shadow>(pass_.pool, pass_.hazards, launch_, shadow, access).Run(lanes);
  }

  const Pass& pass_;
  LaunchState& launch_;
  Owner owner_;
  BlockState& block_;
  SharedShadow shared_;
  GlobalShadow global_;
  uint32_t settled_ = 0;  // How far the SignalGate is known to have advanced.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_BLOCK_ANALYSIS_H_
