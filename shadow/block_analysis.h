// Applies the records of one block, or of one cluster, to its state, in time order.

#ifndef WARPSAN_SHADOW_BLOCK_ANALYSIS_H_
#define WARPSAN_SHADOW_BLOCK_ANALYSIS_H_

#include <cstdint>

#include "shadow/access.h"
#include "shadow/access_runner.h"
#include "shadow/block_state.h"
#include "shadow/call_stacks.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/lifetime_check.h"
#include "shadow/pass.h"
#include "shadow/pipeline_analysis.h"
#include "shadow/pipeline_state.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/segment.h"
#include "shadow/signal_tracker.h"

namespace warpsan {

// All methods are uniform.
template <Tracking kTracking>
class BlockAnalysis {
  static constexpr bool kTracksSignals = kTracking != Tracking::kBarriers;
  static constexpr bool kPipelined = kTracking == Tracking::kPipelines;

 public:
  WARPSAN_HD BlockAnalysis(const Pass& pass, uint32_t worker, LaunchState& launch, Node root)
      : pass_(pass),
        launch_(launch),
        owner_(Owner::Block(root)),
        root_(*pass.pool.At<BlockState>(root)),
        runner_(pass, worker, launch, root) {}

  // Starts a block, or the cluster that it is the first of, in a state that is new or done with.
  WARPSAN_HD void Open(uint32_t block) {
    Once([&] {
      launch_.started = true;
      root_.open = true;
      root_.launch = launch_.tag;
      root_.pipeline = 0;
    });
    Reset(root_, block);
    runner_.shared().Clear();
  }

  WARPSAN_HD bool is_open() const { return root_.open; }

  // Applies at once the segment's records from the current one on, at most `limit`, for as long as
  // they change nothing but the clock of a warp. Returns how many. A cluster has none of those.
  WARPSAN_HD int ApplyIdle(const Segment& segment, int limit) {
    if (!MayBeIdle(segment.note()) || !pass_.optimizations.Has(Optimization::kIdleRecords))
      return 0;
    PerLane<Note> notes;
    LaneMask busy = LanesWhere(kAllLanes, [&](int lane) {
      if (lane < limit) notes[lane] = segment.note(lane);
      return lane >= limit || !IsIdle(notes[lane]);
    });
    const auto idle = [&] { return ~busy & (busy - 1); };
    const auto idle_of = [&](Note::Kind kind) {
      return LanesWhere(idle(), [&](int lane) { return notes[lane].kind == kind; });
    };
    const auto warp_of = [&](int lane) -> uint32_t { return notes[lane].warp; };
    if (const LaneMask barriers = idle_of(Note::Kind::kBarrier); barriers != 0) {
      // A warp's second may be the first of the next barrier.
      busy |= barriers & ~Leaders(barriers, GroupBy(barriers, warp_of));
      ForLanes(barriers & idle(),
               [&](int lane) { root_.clock.FollowBarrier(notes[lane].warp, notes[lane].lanes); });
    }
    if constexpr (kTracking == Tracking::kSignals) {
      if (const LaneMask syncs = idle_of(Note::Kind::kWarpSync); syncs != 0) {
        root_.clock.PassWholeWarpSyncs(syncs, warp_of, [&](int lane) {
          return launch_.batch_time + segment.index_in_batch(lane);
        });
      }
    }
    return CountLanes(idle());
  }

  // Applies the segment's current record.
  WARPSAN_HD Outcome Apply(const Segment& segment) {
    const Record record = segment.record();
    if constexpr (kPipelined) {
      if (root_.pipeline == 0 && !SetUpCluster()) return Outcome::kPoolEmpty;
      const uint32_t rank = launch_.cluster.NumberOf(record.block) - root_.block;
      const ClusterPlace place(pass_.pool, launch_, root_, rank, record.warp);
      if (place.state().running_threads != 0 && record.warp < place.clocks().warps()) {
        return Apply(segment, record, place.state(), &place);
      }
      Once([&] { AtomicAdd(&pass_.batch_status->strays, 1U); });
      return Outcome::kDone;
    } else {
      return Apply(segment, record, root_, nullptr);
    }
  }

  // How many of the batch's records precede the latest observation of global memory.
  WARPSAN_HD uint32_t needs() const {
    const Time observed = root_.signals.last_observed_global;
    return observed < launch_.batch_time ? 0 : observed - launch_.batch_time + 1;
  }

 private:
  WARPSAN_HD static bool MayBeIdle(const Note& note) {
    if (note.kind == Note::Kind::kWarpSync) return kTracking == Tracking::kSignals;
    if (note.kind == Note::Kind::kBarrier) return true;
    return note.harmless && note.is_access() && note.kind != Note::Kind::kMma;
  }

  WARPSAN_HD bool IsIdle(const Note& note) const {
    if (!MayBeIdle(note) || root_.clock.AwaitsRecords(note.warp)) return false;
    if (note.kind == Note::Kind::kBarrier && root_.clock.IsNewBarrier(note.warp, note.lanes)) {
      return false;
    }
    if (!kTracksSignals) return true;
    const BlockSignals::Warp& warp = root_.signals.warps[note.warp];
    const bool awaits_fence = note.kind == Note::Kind::kGlobal && launch_.protocols.order_blocks;
    return note.inert && warp.IsQuiet(note.lanes) &&
           (!awaits_fence || (note.lanes & ~warp.unfenced) == 0);
  }

  WARPSAN_HD void Reset(BlockState& state, uint32_t block) {
    Once([&] {
      state.block = block;
      state.running_threads = launch_.threads_per_block;
      state.has_written_shared = false;
      if (kTracksSignals) state.block_x = launch_.cluster.LinearOf(block) % launch_.cluster.grid_x;
    });
    ForLanes(kAllLanes, [&](int warp) { state.lanes_in_calls[warp] = 0; });
    state.clock.Reset();
    if (kTracksSignals) state.signals.Reset();
  }

  // False if the pool is empty. It then starts anew the next time.
  WARPSAN_HD_CALLED bool SetUpCluster() {
    runner_.shared().Clear();
    if (!runner_.shared().StartArena()) return false;
    const uint32_t ranks = launch_.cluster.size();
    Once([&] {
      root_.members[0] = owner_.id();
      root_.running_blocks = ranks;
    });
    for (uint32_t rank = ranks; rank-- > 0;) {
      const Node member = root_.members[rank] != 0 ? root_.members[rank] : pass_.pool.Take(owner_);
      if (member == 0) return false;
      Once([&] { root_.members[rank] = member; });
      BlockState& state = *pass_.pool.At<BlockState>(member);
      if (rank != 0) Reset(state, root_.block + rank);
      const Node pipeline = MakeBlockPipeline(pass_.pool, launch_, runner_.shared().arena(), rank);
      if (pipeline == 0) return false;
      Once([&] { state.pipeline = pipeline; });
    }
    return true;
  }

  // `place` is null unless the launch is pipelined.
  WARPSAN_HD Outcome Apply(const Segment& segment, const Record& record, BlockState& block,
                           const ClusterPlace* place) {
    const auto operation = static_cast<Operation>(record.operation);
    if (kTracksSignals ? launch_.clock_overflowed : block.clock.exhausted()) {
      if (operation == Operation::kExit) {
        Leave(block, CountLanes(record.lanes));
      } else {
        Once([&] { launch_.clock_overflowed = true; });
      }
      return Outcome::kDone;
    }
    const CodeIndex code = pass_.code.Find(launch_, record.pc);
    const Time time = kTracksSignals ? launch_.batch_time + segment.index_in_batch()
                                     : block.clock.now() + (IsAccess(operation) ? 0 : 1);
    const bool syncs_warp = SyncsWarp(record, pass_.code.RolesOf(code));
    SignalTracker signals(pass_, launch_, block, place, record, code, time);
    if (kTracksSignals && block.signals.prepared != time) {
      if (!signals.StartWarp(owner_)) return Outcome::kPoolEmpty;
      if (signals.IsSpinning()) {
        signals.Spin();
        return Outcome::kDone;
      }
      Prepare(signals, block.clock, place, record, code, segment, syncs_warp);
      Once([&] { block.signals.prepared = time; });
    }

    if (syncs_warp) {
      const auto mask = static_cast<LaneMask>(record.address);
      const bool done =
          block.clock.PassWarpSync(pass_.pool, owner_, record.warp, record.lanes, mask, time);
      return done ? Outcome::kDone : Outcome::kPoolEmpty;
    }
    block.clock.NoteProgress(record.warp, record.lanes);
    if (kTracksSignals && (HasAddresses(operation) || HasTransfer(operation)) && MustWait()) {
      return Outcome::kWaiting;
    }
    if (IsAccess(operation)) {
      if (segment.note().harmless)
        return PassOver(block, record, segment.note(), code, time, signals);
      const LaneMask lanes = kTracksSignals ? record.lanes : record.lanes & segment.note().lanes;
      return CheckAccess(block, place, record, lanes, code, time, signals);
    }
    if (operation == Operation::kCall) return Call(block, record, code, signals);
    if (operation == Operation::kExit) return Exit(block, place, record, code, time);
    if (operation == Operation::kReturn) Return(block, record, signals);
    if constexpr (kPipelined) {
      if (HasAddresses(operation) && segment.note().harmless) return Outcome::kDone;
      if (operation > Operation::kReturn) {
        return PipelineAnalysis(pass_, launch_, *place, runner_, record, code, time)
            .Apply(segment.note().harmless);
      }
    }
    if (EndsEpoch(record, code) && block.clock.PassBarrier(record.warp, record.lanes, time) &&
        !kPipelined) {
      runner_.shared().Clear();
    }
    return Outcome::kDone;
  }

  WARPSAN_HD bool EndsEpoch(const Record& record, CodeIndex code) const {
    return launch_.protocols.EndsEpoch(record, pass_.code.RolesOf(code));
  }

  // Applies what lies before the record, or is no more than a signal. This cannot stall.
  WARPSAN_HD void Prepare(SignalTracker& signals, const BlockClock& clock,
                          const ClusterPlace* place, const Record& record, CodeIndex code,
                          const Segment& segment, bool syncs_warp) {
    const auto operation = static_cast<Operation>(record.operation);
    if (operation == Operation::kCall || operation == Operation::kReturn)
      return signals.ReachCall();
    signals.Reach();
    if (operation == Operation::kExit) {
      signals.MoveTo(record.lanes, [](int) { return kNoCode; });
    } else if (syncs_warp) {
      if (!clock.IsNewWarpSync(record.warp, record.lanes)) return;
      const LaneMask mask = static_cast<LaneMask>(record.address) | record.lanes;
      signals.GatherWarp(mask);
      if (kPipelined) PipelineClocks(*place).SyncWarp(mask);
    } else if (EndsEpoch(record, code)) {
      if (!clock.IsNewBarrier(record.warp, record.lanes)) return;
      signals.GatherBlock();
      if (kPipelined) PipelineClocks(*place).SyncBlock();
    } else if (operation == Operation::kBarrier) {
      signals.PassNamedBarrier(record.barrier_index(), segment);
    }
  }

  WARPSAN_HD bool MustWait() {
    if (!launch_.protocols.order_blocks || needs() <= settled_) return false;
    settled_ = pass_.gate.Advance(needs());
    return settled_ < needs();
  }

  WARPSAN_HD Outcome Exit(BlockState& block, const ClusterPlace* place, const Record& record,
                          CodeIndex code, Time time) {
    const auto threads = static_cast<uint32_t>(CountLanes(record.lanes));
    if constexpr (kPipelined) {
      PipelineEvents(pass_, launch_, *place, time).Exit(record.lanes);
      if (threads >= block.running_threads && place->clocks().ranks() > 1 &&
          !LifetimeCheck(pass_.hazards, launch_, *place)
               .CheckExit(code != kNoCode ? code : launch_.entry, record.lanes, time)) {
        return Outcome::kHazardsFull;
      }
    }
    Leave(block, threads);
    return Outcome::kDone;
  }

  WARPSAN_HD void Leave(BlockState& block, uint32_t threads) {
    Once([&] {
      block.running_threads -= threads < block.running_threads ? threads : block.running_threads;
      if (block.running_threads != 0) return;
      if (!kPipelined || --root_.running_blocks == 0) root_.open = false;
      AtomicAdd(&launch_.finished_blocks, 1U);
    });
  }

  WARPSAN_HD Outcome Call(BlockState& block, const Record& record, CodeIndex call,
                          SignalTracker& signals) {
    // Only a function of the kernel's own is patched, and so records its return.
    const CodeIndex callee =
        pass_.code.CalleeOf(launch_, record.pc, static_cast<uint32_t>(record.address));
    if (callee == kNoCode) return Outcome::kDone;
    if (!CallStacks(pass_, block, record.warp).Push(owner_, record.lanes, call)) {
      return Outcome::kPoolEmpty;
    }
    if (kTracksSignals) signals.MoveTo(record.lanes, [&](int) { return callee; });
    return Outcome::kDone;
  }

  WARPSAN_HD void Return(BlockState& block, const Record& record, SignalTracker& signals) {
    const CallStacks stacks(pass_, block, record.warp);
    if (kTracksSignals) {
      signals.MoveTo(record.lanes, [&](int lane) {
        const CodeIndex call = stacks.InnermostCall(lane);
        return call == kNoCode ? kAnyCode : call;
      });
    }
    stacks.Pop(record.lanes);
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

  // An access that nothing races with may still be a signal, unless the sieve has muted it.
  WARPSAN_HD Outcome PassOver(BlockState& block, const Record& record, const Note& note,
                              CodeIndex code, Time time, SignalTracker& signals) {
    if (!kTracksSignals || (note.inert && record.shared != 0)) return Outcome::kDone;
    const Instruction& instruction = pass_.code.instructions[code];
    if (instruction.roles.signals) block.clock.Tick(time);
    const CallStacks stacks(pass_, block, record.warp);
    PerLane<Site> sites;
    ForLanes(record.lanes, [&](int lane) { sites[lane] = stacks.SiteOf(lane, code); });
    signals.Accessed(MakeAccessType(static_cast<Operation>(record.operation), record.size_log,
                                    instruction.traits),
                     sites);
    return Outcome::kDone;
  }

  WARPSAN_HD Outcome CheckAccess(BlockState& block, const ClusterPlace* place, const Record& record,
                                 LaneMask lanes, CodeIndex code, Time time,
                                 SignalTracker& signals) {
    if (code == kNoCode) {
      Once([&] { launch_.ran_unknown_code = true; });
      return Outcome::kDone;
    }
    const auto operation = static_cast<Operation>(record.operation);
    const bool is_store = operation == Operation::kStore;
    const Instruction& instruction = pass_.code.instructions[code];
    Access access{.time = time,
                  .stamp = time,
                  .warp = static_cast<int>(record.warp),
                  .type = MakeAccessType(operation, record.size_log, instruction.traits),
                  .used_bytes = UsedBytes(record, instruction.used_bytes),
                  .shared = record.shared != 0};
    ForLanes(lanes, [&](int lane) {
      const uint64_t address = pass_.batch.ring.AddressOf(record, lane);
      access.addresses[lane] =
          kPipelined && access.shared ? ResolveSharedAddress(address, place->rank()) : address;
      access.values[lane] = is_store ? pass_.batch.ring.FingerprintAt(record, lane) : 0;
    });
    if (kTracksSignals && instruction.roles.signals) block.clock.Tick(time);
    if (kPipelined && access.shared && !access.type.is_load() && !block.has_written_shared) {
      Once([&] { block.has_written_shared = true; });
    }
    PerLane<Site> sites;
    const Outcome outcome = runner_.Run(block, place, access, lanes, code, sites);
    if (kTracksSignals && outcome == Outcome::kDone) signals.Accessed(access.type, sites);
    return outcome;
  }

  const Pass& pass_;
  LaunchState& launch_;
  Owner owner_;
  BlockState& root_;
  AccessRunner<kTracking> runner_;
  uint32_t settled_ = 0;  // How far the SignalGate is known to have advanced.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_BLOCK_ANALYSIS_H_
