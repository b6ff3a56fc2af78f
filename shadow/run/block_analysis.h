// Applies the records of one block, or of one cluster, to its state, in time order.

#ifndef WARPSAN_SHADOW_RUN_BLOCK_ANALYSIS_H_
#define WARPSAN_SHADOW_RUN_BLOCK_ANALYSIS_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/access_runner.h"
#include "shadow/check/check_view.h"
#include "shadow/check/lifetime_check.h"
#include "shadow/check/pipeline_analysis.h"
#include "shadow/order/block_clock.h"
#include "shadow/order/block_state.h"
#include "shadow/order/events/call_stacks.h"
#include "shadow/order/events/pipeline_events.h"
#include "shadow/order/events/signal_tracker.h"
#include "shadow/order/pipeline/pipeline_clocks.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/order/signal_state.h"
#include "shadow/rule/access_type.h"
#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/protocols.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"
#include "shadow/witness/heap_reuse.h"

namespace warpsan {

// All methods are collective.
template <Variant kVariant>
class BlockAnalysis {
  static constexpr bool kFollowsSignals = kVariant != Variant::kBarriers;
  static constexpr bool kPipelined = kVariant == Variant::kPipelines;

 public:
  WARPSAN_HD BlockAnalysis(const CheckView& view, uint32_t worker, LaunchState& launch, Node root)
      : view_(view),
        launch_(launch),
        owner_(Owner::Block(root)),
        root_(*view.pool.At<BlockState>(root)),
        runner_(view, worker, launch, root) {}

  // Starts a block, or the cluster that it is the first of, in a state that is new or done with.
  WARPSAN_HD void Open(uint32_t block) {
    Once([&] {
      launch_.progress.started = true;
      root_.open = true;
      root_.launch = launch_.tag;
      root_.pipeline = kNoNode;
    });
    Reset(root_, block);
    runner_.shared().Clear();
  }

  WARPSAN_HD bool is_open() const { return root_.open; }

  // Applies at once the segment's records from the current one on, at most `limit`, for as long as
  // they change nothing but the clock of a warp. Returns how many. A cluster has none of those.
  WARPSAN_HD int ApplyIdle(const SummarizedSegment& segment, int limit) {
    if (!MayBeIdle(segment.summary()) || !launch_.plan.Uses(Optimization::kIdleSkipping)) return 0;
    PerLane<RecordSummary> summaries;
    LaneMask busy = LanesWhere(kAllLanes, [&](int lane) {
      if (lane < limit) summaries[lane] = segment.summary(lane);
      return lane >= limit || !IsIdle(summaries[lane]);
    });
    const auto idle = [&] { return ~busy & (busy - 1); };
    const auto idle_of = [&](RecordSummary::Kind kind) {
      return LanesWhere(idle(), [&](int lane) { return summaries[lane].kind == kind; });
    };
    const auto warp_of = [&](int lane) -> uint32_t { return summaries[lane].warp; };
    if (const LaneMask barriers = idle_of(RecordSummary::Kind::kBarrier); barriers != 0) {
      // A warp's second may be the first of the next barrier.
      busy |= barriers & ~Leaders(barriers, GroupBy(barriers, warp_of));
      ForLanes(barriers & idle(), [&](int lane) {
        root_.clock.FollowBarrier(summaries[lane].warp, summaries[lane].lanes);
        NotePairing(root_, segment.batch().RecordAt(segment.position() + lane).pc);
      });
    }
    if constexpr (kVariant == Variant::kSignals) {
      if (const LaneMask syncs = idle_of(RecordSummary::Kind::kWarpSync); syncs != 0) {
        root_.clock.PassWholeWarpSyncs(syncs, warp_of, [&](int lane) {
          return launch_.progress.batch_time + segment.index_in_batch(lane);
        });
      }
    }
    return CountLanes(idle());
  }

  // Applies the segment's current record.
  WARPSAN_HD Outcome Apply(const SummarizedSegment& segment) {
    const Record record = segment.record();
    if constexpr (kPipelined) {
      if (root_.pipeline == 0 && !SetUpCluster()) return Outcome::kPoolEmpty;
      const uint32_t rank = launch_.cluster.NumberOf(record.block) - root_.block;
      const ClusterPlace place(view_.pool, launch_, root_, rank, record.warp);
      if (place.state().running_threads != 0 && record.warp < place.clocks().warps()) {
        return Apply(segment, record, place.state(), &place);
      }
      Once([&] { AtomicAdd(&view_.batch.status->strays, 1U); });
      return Outcome::kDone;
    } else {
      return Apply(segment, record, root_, nullptr);
    }
  }

  // How many of the batch's records precede the latest observation of global memory.
  WARPSAN_HD uint32_t needs() const {
    const Time observed = root_.signals.last_observed_global;
    return observed < launch_.progress.batch_time ? 0 : observed - launch_.progress.batch_time + 1;
  }

 private:
  WARPSAN_HD static bool MayBeIdle(const RecordSummary& summary) {
    if (summary.kind == RecordSummary::Kind::kWarpSync) return kVariant == Variant::kSignals;
    if (summary.kind == RecordSummary::Kind::kBarrier) return true;
    return summary.is_cleared() && summary.is_access() && summary.kind != RecordSummary::Kind::kMma;
  }

  WARPSAN_HD bool IsIdle(const RecordSummary& summary) const {
    if (!MayBeIdle(summary) || root_.clock.AwaitsRecords(summary.warp)) return false;
    if (summary.kind == RecordSummary::Kind::kBarrier &&
        root_.clock.IsNewBarrier(summary.warp, summary.lanes)) {
      return false;
    }
    if (!kFollowsSignals) return true;
    const BlockSignals::Warp& warp = root_.signals.warps[summary.warp];
    const bool awaits_fence =
        summary.kind == RecordSummary::Kind::kGlobal && launch_.protocols.order_blocks;
    return summary.inert && warp.IsQuiet(summary.lanes) &&
           (!awaits_fence || (summary.lanes & ~warp.unfenced) == 0);
  }

  WARPSAN_HD void Reset(BlockState& state, uint32_t block) {
    Once([&] {
      state.block = block;
      state.running_threads = launch_.threads_per_block;
      state.has_written_shared = false;
      if (kFollowsSignals) state.block_x = launch_.cluster.LinearOf(block) % launch_.cluster.grid_x;
    });
    ForLanes(kAllLanes, [&](int warp) { state.lanes_in_calls[warp] = 0; });
    state.clock.Reset();
    if (kFollowsSignals) state.signals.Reset();
  }

  // False if the pool is empty. It then starts anew the next time.
  WARPSAN_HD_CALLED bool SetUpCluster() {
    runner_.shared().Clear();
    if (!runner_.shared().StartArena()) return false;
    const uint32_t ranks = launch_.cluster.size();
    Once([&] {
      root_.shared.members[0] = owner_.state();
      root_.running_blocks = ranks;
    });
    for (uint32_t rank = ranks; rank-- > 0;) {
      const Node member =
          root_.shared.members[rank] != 0 ? root_.shared.members[rank] : view_.pool.Take(owner_);
      if (member == 0) return false;
      Once([&] { root_.shared.members[rank] = member; });
      BlockState& state = *view_.pool.At<BlockState>(member);
      if (rank != 0) Reset(state, root_.block + rank);
      const Node pipeline = MakeBlockPipeline(view_.pool, launch_, runner_.shared().arena(), rank);
      if (pipeline == 0) return false;
      Once([&] { state.pipeline = pipeline; });
    }
    return true;
  }

  // `place` is null unless the launch is pipelined.
  WARPSAN_HD Outcome Apply(const SummarizedSegment& segment, const Record& record,
                           BlockState& block, const ClusterPlace* place) {
    const auto operation = static_cast<Operation>(record.operation);
    if (kFollowsSignals ? launch_.progress.clock_overflowed : block.clock.exhausted()) {
      if (operation == Operation::kExit) {
        Leave(block, CountLanes(record.lanes));
      } else {
        Once([&] { launch_.progress.clock_overflowed = true; });
      }
      return Outcome::kDone;
    }
    const CodeIndex code = view_.code.Find(launch_, record.pc);
    const Time time = kFollowsSignals ? launch_.progress.batch_time + segment.index_in_batch()
                                      : block.clock.now() + (IsAccess(operation) ? 0 : 1);
    if (operation == Operation::kBarrier && view_.code.RolesOf(code).only_arrives)
      return Outcome::kDone;
    if (operation == Operation::kUnknown) {
      Once([&] { launch_.progress.ran_unknown_operation = true; });
      return Outcome::kDone;
    }
    if (operation == Operation::kAllocate) return Allocate(record, time);
    if (operation == Operation::kNote && static_cast<Note>(record.address) != Note::kReached) {
      TakeNote(block, record);
      return Outcome::kDone;
    }
    const bool syncs_warp = SyncsWarp(record, view_.code.RolesOf(code));
    SignalTracker signals(view_, launch_, block, place, record, code, time);
    if (kFollowsSignals && block.signals.prepared != time) {
      if (!signals.StartWarp(owner_)) return Outcome::kPoolEmpty;
      if (launch_.plan.Uses(Optimization::kPollSkipping) && signals.IsSpinning()) {
        signals.Spin();
        return Outcome::kDone;
      }
      Prepare(signals, block.clock, place, record, code, segment, syncs_warp);
      Once([&] { block.signals.prepared = time; });
    }

    if (syncs_warp) {
      const auto mask = static_cast<LaneMask>(record.address);
      const bool done =
          block.clock.PassWarpSync(view_.pool, owner_, record.warp, record.lanes, mask, time);
      return done ? Outcome::kDone : Outcome::kPoolEmpty;
    }
    block.clock.NoteProgress(record.warp, record.lanes);
    if (operation == Operation::kNote) return Outcome::kDone;
    if (kFollowsSignals && TouchesMemory(operation) && MustWait()) {
      return Outcome::kWaiting;
    }
    if (IsAccess(operation)) {
      if (segment.summary().is_cleared())
        return PassOver(block, record, segment.summary(), code, time, signals);
      return CheckAccess(block, place, record, code, time, signals);
    }
    if (operation == Operation::kCall) return Call(block, record, code, signals);
    if (operation == Operation::kExit) return Exit(block, place, record, code, time);
    if (operation == Operation::kReturn) Return(block, record, signals);
    if constexpr (kPipelined) {
      if (HasAddresses(operation) && segment.summary().is_cleared()) return Outcome::kDone;
      if (operation > Operation::kReturn) {
        return PipelineAnalysis(view_, launch_, *place, runner_, record, code, time)
            .Apply(segment.summary().is_cleared());
      }
    }
    if (EndsEpoch(record, code)) PassBarrier(block, record, time);
    return Outcome::kDone;
  }

  WARPSAN_HD void TakeNote(BlockState& block, const Record& record) {
    Once([&] {
      if (static_cast<Note>(record.address) == Note::kUnknownImage) {
        launch_.progress.used_unknown_image = true;
      } else {
        block.signals.warps[record.warp].repeating |= record.lanes;
      }
    });
  }

  // It waits at the SignalGate for the frees before it, as one of those may be of this memory.
  WARPSAN_HD Outcome Allocate(const Record& record, Time time) {
    if (!kFollowsSignals || !launch_.protocols.reuses_heap || record.address == 0)
      return Outcome::kDone;
    Once([&] { root_.signals.last_observed_global = time - 1; });
    if (MustWait()) return Outcome::kWaiting;
    ForgetEarlierUse(view_.pool, launch_, BitCast<HeapBlock>(record.address), time);
    return Outcome::kDone;
  }

  WARPSAN_HD void PassBarrier(BlockState& block, const Record& record, Time time) {
    if (!block.clock.PassBarrier(record.warp, record.lanes, time)) {
      return Once([&] { NotePairing(block, record.pc); });
    }
    if (!kPipelined) runner_.shared().Clear();
    Once([&] {
      block.barrier_pc = record.pc;
      uint32_t& after_exit = launch_.progress.barrier_signs.after_exit;
      if (block.running_threads < launch_.threads_per_block && after_exit == 0)
        after_exit = record.pc;
    });
  }

  // The block's latest barrier has another record at `pc`. Run by one lane.
  WARPSAN_HD void NotePairing(const BlockState& block, uint32_t pc) const {
    AtomicWord& paired = launch_.progress.barrier_signs.paired;
    if (pc != block.barrier_pc && paired == 0) paired = AtomicWord{pc} << 32 | block.barrier_pc;
  }

  WARPSAN_HD bool EndsEpoch(const Record& record, CodeIndex code) const {
    return launch_.protocols.EndsEpoch(record, view_.code.RolesOf(code));
  }

  // Applies what lies before the record, or is no more than a signal. This cannot stall.
  WARPSAN_HD void Prepare(SignalTracker& signals, const BlockClock& clock,
                          const ClusterPlace* place, const Record& record, CodeIndex code,
                          const SummarizedSegment& segment, bool syncs_warp) {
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
    settled_ = view_.signals.gate.Advance(kVariant, needs());
    return settled_ < needs();
  }

  WARPSAN_HD Outcome Exit(BlockState& block, const ClusterPlace* place, const Record& record,
                          CodeIndex code, Time time) {
    const auto threads = static_cast<uint32_t>(CountLanes(record.lanes));
    if constexpr (kPipelined) {
      PipelineEvents(view_, launch_, *place, time).Exit(record.lanes);
      if (threads >= block.running_threads && place->block().exit_clock != 0 &&
          !LifetimeCheck(view_.hazards, launch_, *place)
               .CheckExit(SiteWithoutCaller(code != kNoCode ? code : launch_.entry), record.lanes,
                          time)) {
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
      AtomicAdd(&launch_.progress.finished_blocks, 1U);
    });
  }

  WARPSAN_HD Outcome Call(BlockState& block, const Record& record, CodeIndex call,
                          SignalTracker& signals) {
    // Only a function of the kernel's own is patched, and so records its return.
    const CodeIndex callee =
        view_.code.CalleeOf(launch_, record.pc, static_cast<uint32_t>(record.address));
    if (callee == kNoCode) return Outcome::kDone;
    if (!CallStacks(view_, block, record.warp).Push(owner_, record.lanes, call)) {
      return Outcome::kPoolEmpty;
    }
    if (kFollowsSignals) signals.MoveTo(record.lanes, [&](int) { return callee; });
    return Outcome::kDone;
  }

  WARPSAN_HD void Return(BlockState& block, const Record& record, SignalTracker& signals) {
    const CallStacks stacks(view_, block, record.warp);
    if (kFollowsSignals) {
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
          view_.batch.ring.AddressOf(record, FirstLane(record.lanes)) & kMaxAccessBytes;
    }
    return of_instruction & AllBytes(record.size());
  }

  // An access that nothing races with may still be a signal, unless the sieve has muted it.
  WARPSAN_HD Outcome PassOver(BlockState& block, const Record& record, const RecordSummary& summary,
                              CodeIndex code, Time time, SignalTracker& signals) {
    if (!kFollowsSignals || (summary.inert && record.shared != 0)) return Outcome::kDone;
    const Instruction& instruction = view_.code.instructions[code];
    if (instruction.roles.signals) block.clock.Tick(time);
    const CallStacks stacks(view_, block, record.warp);
    PerLane<Site> sites;
    ForLanes(record.lanes, [&](int lane) { sites[lane] = stacks.SiteOf(lane, code); });
    signals.Accessed(MakeAccessType(static_cast<Operation>(record.operation), record.size_log,
                                    instruction.traits),
                     sites);
    return Outcome::kDone;
  }

  WARPSAN_HD Outcome CheckAccess(BlockState& block, const ClusterPlace* place, const Record& record,
                                 CodeIndex code, Time time, SignalTracker& signals) {
    if (code == kNoCode) {
      Once([&] { launch_.progress.ran_unknown_code = true; });
      return Outcome::kDone;
    }
    const auto operation = static_cast<Operation>(record.operation);
    const bool is_store = operation == Operation::kStore;
    const Instruction& instruction = view_.code.instructions[code];
    Access access{.time = time,
                  .stamp = time,
                  .warp = static_cast<int>(record.warp),
                  .type = MakeAccessType(operation, record.size_log, instruction.traits),
                  .used_bytes = UsedBytes(record, instruction.used_bytes),
                  .shared = record.shared != 0,
                  .is_read_only = instruction.is_read_only};
    ForLanes(record.lanes, [&](int lane) {
      const uint64_t address = view_.batch.ring.AddressOf(record, lane);
      access.addresses[lane] =
          kPipelined && access.shared ? ResolveSharedAddress(address, place->rank()) : address;
      access.values[lane] = is_store ? view_.batch.ring.ValueHashAt(record, lane) : 0;
    });
    if (kFollowsSignals && instruction.roles.signals) block.clock.Tick(time);
    if (kPipelined && access.shared && !access.type.is_load() && !block.has_written_shared) {
      Once([&] { block.has_written_shared = true; });
    }
    PerLane<Site> sites;
    const Outcome outcome = runner_.Run(block, place, access, record.lanes, code, sites);
    if (kFollowsSignals && outcome == Outcome::kDone) signals.Accessed(access.type, sites);
    return outcome;
  }

  const CheckView& view_;
  LaunchState& launch_;
  Owner owner_;
  BlockState& root_;
  AccessRunner<kVariant> runner_;
  uint32_t settled_ = 0;  // How far the SignalGate is known to have advanced.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RUN_BLOCK_ANALYSIS_H_
