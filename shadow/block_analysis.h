// Applies one block's records to its state, in time order.

#ifndef WARPSAN_SHADOW_BLOCK_ANALYSIS_H_
#define WARPSAN_SHADOW_BLOCK_ANALYSIS_H_

#include <cstdint>

#include "shadow/access.h"
#include "shadow/access_check.h"
#include "shadow/block_state.h"
#include "shadow/global_shadow.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/shared_shadow.h"
#include "shadow/sites.h"

namespace warpsan {

// All methods are uniform.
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
    shared_.Clear();
  }

  WARPSAN_HD bool is_open() const { return block_.open; }

  WARPSAN_HD Outcome Apply(const Record& record) {
    const auto operation = static_cast<Operation>(record.operation);
    if (operation == Operation::kExit) {
      Exit(CountLanes(record.lanes));
      return Outcome::kDone;
    }
    if (block_.clock.exhausted()) {
      Once([&] { launch_.clock_overflowed = true; });
      return Outcome::kDone;
    }
    if (operation == Operation::kWarpSync && !OnlyGathersLanes(record)) {
      const auto mask = static_cast<LaneMask>(record.address);
      const bool done =
          block_.clock.PassWarpSync(pass_.pool, owner_, record.warp, record.lanes, mask);
      return done ? Outcome::kDone : Outcome::kPoolEmpty;
    }
    block_.clock.NoteProgress(record.warp, record.lanes);
    if (IsAccess(operation)) return CheckAccesses(record);
    if (operation == Operation::kCall) return Call(record);
    if (operation == Operation::kReturn) Return(record);
    if (operation == Operation::kBarrier && block_.clock.PassBarrier(record.warp, record.lanes)) {
      shared_.Clear();
    }
    return Outcome::kDone;
  }

 private:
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

  WARPSAN_HD bool OnlyGathersLanes(const Record& record) const {
    const CodeIndex code = pass_.code.Find(launch_, record.pc);
    return code != kNoCode && pass_.code.instructions[code].traits.gathers_lanes;
  }

  WARPSAN_HD Node& StackChunk(int warp) const {
    return block_.call_stacks[warp * kLanes / BlockState::kStacksPerChunk];
  }

  // Valid only while the lane is in lanes_in_calls.
  WARPSAN_HD CallStack& StackOf(int warp, int lane) const {
    const uint32_t index = (warp * kLanes + lane) % BlockState::kStacksPerChunk;
    return pass_.pool.At<CallStack>(StackChunk(warp))[index];
  }

  WARPSAN_HD Outcome Call(const Record& record) {
    // Only a function of the kernel's own is patched, and so records its return.
    if (!pass_.code.CallsOwnFunction(launch_, record.pc, static_cast<uint32_t>(record.address))) {
      return Outcome::kDone;
    }
    const CodeIndex call = pass_.code.Find(launch_, record.pc);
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
    return Outcome::kDone;
  }

  WARPSAN_HD void Return(const Record& record) {
    const LaneMask in_calls = block_.lanes_in_calls[record.warp];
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
      return threads.Contains((record.warp * kLanes + lane) % launch_.block_width);
    });
  }

  WARPSAN_HD Outcome CheckAccesses(const Record& record) {
    const CodeIndex code = pass_.code.Find(launch_, record.pc);
    if (code == kNoCode) {
      Once([&] { launch_.ran_unknown_code = true; });
      return Outcome::kDone;
    }
    const auto operation = static_cast<Operation>(record.operation);
    const bool is_store = operation == Operation::kStore;
    const Instruction instruction = pass_.code.instructions[code];
    Access access{.clock = &block_.clock,
                  .block = record.block,
                  .warp = static_cast<int>(record.warp),
                  .type = MakeAccessType(operation, record.size_log, instruction.traits),
                  .used_bytes = UsedBytes(record, instruction.used_bytes)};
    const LaneMask in_calls = block_.lanes_in_calls[record.warp];
    PerLane<Site> sites;
    ForLanes(record.lanes, [&](int lane) {
      access.addresses[lane] = pass_.batch.ring.AddressOf(record, lane);
      access.values[lane] = is_store ? pass_.batch.ring.FingerprintAt(record, lane) : 0;
      sites[lane] = HasLane(in_calls, lane)
                        ? pass_.sites.Intern(StackOf(record.warp, lane).top(), code)
                        : code;
    });

    // Lanes may have come to one instruction through different calls.
    for (LaneMask rest = LanesAmong(record, instruction.users); rest != 0;) {
      access.site = ValueOfLane(sites, FirstLane(rest));
      const LaneMask lanes = LanesWhere(rest, [&](int lane) { return sites[lane] == access.site; });
      const Outcome outcome =
          record.shared != 0 ? Check(shared_, access, lanes) : Check(global_, access, lanes);
      if (outcome != Outcome::kDone) return outcome;
      rest &= ~lanes;
    }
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
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_BLOCK_ANALYSIS_H_
