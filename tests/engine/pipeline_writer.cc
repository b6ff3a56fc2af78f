#include "tests/engine/pipeline_writer.h"

#include <algorithm>
#include <utility>

namespace warpsan {
namespace {

using enum Act;

constexpr uint32_t kMbarriersPerPipeline = 3;
constexpr uint32_t kFirstMbarrier = 16 << 10;
constexpr uint32_t kSitesPerPipeline = 1000;
constexpr uint32_t kGranule = 16;
constexpr uint32_t kMaxTeam = kTileBytes / 4 / kLanes;

struct Team {
  friend bool operator==(const Team&, const Team&) = default;

  uint32_t block;
  uint32_t first;
  uint32_t warps;
};
using Teams = std::vector<Team>;

class Writer {
 public:
  Writer(const PipelineProgram& launch, uint32_t number, bool flags, Dice& dice)
      : launch_(launch), number_(number), flags_(flags), dice_(dice) {}

  WrittenPipeline Write() && {
    WrittenPipeline pipeline;
    SetMbarriers(1);
    SyncAll();
    pipeline.before = std::exchange(statements_, {});

    const Team first = SomeTeam(dice_.Below(launch_.blocks()));
    Teams holders = Use(first);
    for (uint32_t stages = 1 + dice_.Below(3); stages > 0; --stages) {
      const Team next = dice_.Percent(15) ? holders.front() : SomeTeam(SomeBlock(first.block));
      HandOver(holders, next);
      holders = Use(next);
    }
    HandOver(holders, first);
    pipeline.turn = std::exchange(statements_, {});

    SyncAll();
    if (dice_.Percent(30)) SetMbarriers(2);
    pipeline.after = std::move(statements_);
    return pipeline;
  }

 private:
  uint32_t SomePeer(uint32_t block) { return launch_.Peer(block, dice_.Below(launch_.ranks())); }
  uint32_t SomeBlock(uint32_t near) {
    return flags_ && dice_.Percent(50) ? dice_.Below(launch_.blocks()) : SomePeer(near);
  }

  Team SomeTeam(uint32_t block) {
    if (launch_.warps >= 4 && dice_.Percent(50))
      return {block, 4 * dice_.Below(launch_.warps / 4), 4};
    const uint32_t first = dice_.Below(launch_.warps);
    return {block, first,
            dice_.Percent(60) ? 1 : 1 + dice_.Below(std::min(launch_.warps - first, kMaxTeam))};
  }

  Teams WholeBlocks(uint32_t first, uint32_t count) const {
    Teams teams;
    for (uint32_t block = first; block < first + count; ++block) {
      teams.push_back({block, 0, launch_.warps});
    }
    return teams;
  }

  Spot Tile(uint32_t block, uint32_t which) const {
    return {block, (2 * number_ + which) * kTileBytes};
  }
  Spot SomeTile(uint32_t block) { return Tile(block, dice_.Percent(80) ? 0 : 1); }
  uint32_t SomeMbarrier() {
    return kFirstMbarrier +
           8 * (number_ * kMbarriersPerPipeline + dice_.Below(kMbarriersPerPipeline));
  }

  // Adds `step` for each warp of the teams, to the last statement if `goes_on`.
  void Add(const Teams& teams, PipelineStep step, bool goes_on = false) {
    if (!goes_on) statements_.emplace_back();
    step.site = number_ * kSitesPerPipeline + sites_++;
    for (const Team& team : teams) {
      step.block = team.block;
      for (step.warp = team.first; step.warp < team.first + team.warps; ++step.warp) {
        statements_.back().push_back(step);
        step.first += kLanes;
      }
    }
  }

  // Kernels initialize all mbarriers, and invalidate them, in one thread.
  void SetMbarriers(ValueHash value) {
    for (uint32_t index = 0; index < kMaxPipelines * kMbarriersPerPipeline; ++index) {
      Add(WholeBlocks(0, launch_.blocks()), {.act = kInit, .lanes = kLeader, .value = value});
      std::erase_if(statements_.back(), [](const PipelineStep& step) { return step.warp != 0; });
      for (PipelineStep& step : statements_.back())
        step.at = {step.block, kFirstMbarrier + 8 * index};
    }
  }

  void SyncThreads(const Teams& blocks) {
    Add(blocks, {kReachBarrier});
    Add(blocks, {kPassBarrier}, true);
  }

  void SyncCluster(const Teams& blocks, const Teams& fencers) {
    Add(fencers, {.after = kThreadfence});
    Add(blocks, {kClusterArrive});
    Add(blocks, {kClusterWait});
  }

  void SyncAll() {
    const Teams all = WholeBlocks(0, launch_.blocks());
    launch_.ranks() == 1 ? SyncThreads(all) : SyncCluster(all, all);
  }

  // The lanes that release for a team, or acquire for it: all, or leaders and a __syncwarp.
  LaneMask Releasers(const Teams& teams) {
    if (dice_.Percent(50)) return kAllLanes;
    Add(teams, {kSyncWarp});
    return kLeader;
  }
  void Acquire(const Team& team, PipelineStep step) {
    step.lanes = dice_.Pick({kAllLanes, kLeader});
    Add({team}, step);
    if (step.act == kObserve) Add({team}, {.lanes = step.lanes}, true);
    if (step.lanes == kLeader) Add({team}, {kSyncWarp});
  }

  void HandOver(const Teams& from, const Team& to) {
    const bool one_block =
        std::ranges::all_of(from, [&](const Team& team) { return team.block == to.block; });
    const uint32_t first_peer = launch_.Peer(to.block, 0);
    if (launch_.Peer(from.front().block, 0) != first_peer || (flags_ && dice_.Percent(40))) {
      const Spot flag = {kGlobalMemory, kFirstFlag + 4 * dice_.Below(kFlags)};
      const LaneMask lanes = Releasers(from);
      Add(from, {.lanes = lanes, .after = kThreadfence});
      Add(from, {.act = kSignal, .lanes = lanes, .at = flag});
      Acquire(to, {.act = kObserve, .at = flag, .after = kThreadfence});
    } else if (from == Teams{to} && to.warps == 1 && dice_.Percent(70)) {
      Add(from, {kSyncWarp});
    } else if (one_block && dice_.Percent(30)) {
      SyncThreads(WholeBlocks(to.block, 1));
    } else if (one_block && dice_.Percent(30)) {
      const uint32_t barrier = 1 + dice_.Below(2);
      const PipelineStep arrive = {.after = {.arrivals = static_cast<uint16_t>(1 << barrier)}};
      Add(from, arrive);
      Add({to}, arrive);
      Add({to}, {.act = kPassNamedBarrier, .count = barrier}, true);
    } else if (number_ == 0 && dice_.Percent(launch_.ranks() > 1 ? 50 : 10)) {
      SyncCluster(WholeBlocks(first_peer, launch_.ranks()), from);
    } else {
      const Spot mbarrier = {to.block, SomeMbarrier()};
      Add(from, {.act = kArrive, .lanes = Releasers(from), .at = mbarrier});
      Acquire(to, {.act = kWait, .at = mbarrier});
    }
  }

  PipelineStep Elements(Act act, const Team& team, Spot at) {
    return {.act = act,
            .at = at,
            .size = team.warps == 1 ? dice_.Pick({4U, 8U, 16U}) : 4,
            .first = dice_.Pick({0U, 0U, 1U, 32U, 77U})};
  }

  PipelineStep Bulk(Spot from, Spot to) {
    const uint32_t skipped = dice_.Percent(70) ? 0 : kGranule * dice_.Below(kTileBytes / kGranule);
    return {.act = dice_.Pick({kBulkCopy, kBulkCopy, kBulkReduce}),
            .lanes = kLeader,
            .at = {to.block, to.offset + skipped},
            .from = from,
            .size = kTileBytes - skipped};
  }

  // Waits for a group that `commit` ends, after some empty ones.
  void CommitAndWait(const Team& team, const PipelineStep& commit, PipelineStep wait) {
    wait.count = dice_.Pick({0U, 0U, 1U, 2U});
    for (uint32_t i = 0; i <= wait.count; ++i) Add({team}, commit);
    Add({team}, wait);
    if (wait.act == kStartMmaWait) Add({team}, {.act = kEndMmaWait, .count = wait.count}, true);
  }

  // The end of a copy releases nothing else, so its issuers arrive as well.
  void Expect(PipelineStep copy, const Team& issuers) {
    copy.block = issuers.block;
    for (const uint32_t block : launch_.DestinationsOf(copy))
      Add({issuers}, {.act = kArrive, .lanes = copy.lanes, .at = {block, copy.mbarrier}});
  }

  // Some warps of each block wait for its copy, and may read it.
  Teams Receive(const PipelineStep& copy, const Team& sender) {
    PipelineStep sent = copy;
    sent.block = sender.block;
    Teams receivers;
    for (const uint32_t block : launch_.DestinationsOf(sent)) {
      const Team team = receivers.emplace_back(SomeTeam(block));
      Acquire(team, {.act = kWait, .at = {block, copy.mbarrier}});
      const Spot tile = {block, copy.at.offset - copy.at.offset % kTileBytes};
      if (dice_.Percent(60)) Add({team}, Elements(kLoad, team, tile));
    }
    return receivers;
  }

  // The team uses the tiles. Returns the teams that together know this to be over.
  Teams Use(const Team& team) {
    const Team leader = {team.block, team.first + dice_.Below(team.warps), 1};
    if (team.warps == 4 && team.first % 4 == 0 && dice_.Percent(60)) return Multiply(team);
    switch (dice_.Below(9)) {
      case 0:
        return CopyIn(team);
      case 1:
        return BulkIn(leader);
      case 2:
        return BulkOut(leader);
      case 3:
        return Send(team, leader);
      default:
        break;
    }
    const uint32_t block =
        dice_.Pick({team.block, team.block, SomePeer(team.block), kGlobalMemory});
    const Act act = dice_.Pick({kLoad, kLoad, kLoad, kStore, kStore, kStore, kAtomic});
    Add({team}, Elements(act, team, SomeTile(block)));
    if (act != kLoad) Add({team}, {.after = {.proxy_fence = true}});
    return {team};
  }

  Teams CopyIn(const Team& team) {
    PipelineStep copy = Elements(kCopy, team, SomeTile(team.block));
    copy.from = SomeTile(kGlobalMemory);
    Add({team}, copy);
    if (dice_.Percent(60)) {
      CommitAndWait(team, {kCommitCopies}, {kWaitForCopies});
      return {team};
    }
    copy.mbarrier = SomeMbarrier();
    Add({team}, {.act = kArriveOnCopies, .at = {team.block, copy.mbarrier}});
    return Receive(copy, team);
  }

  Teams BulkIn(const Team& leader) {
    const Spot source = SomeTile(kGlobalMemory);
    PipelineStep copy = Bulk(source, SomeTile(dice_.Pick({leader.block, SomePeer(leader.block)})));
    copy.act = kBulkCopy;
    copy.mbarrier = SomeMbarrier();
    if (dice_.Percent(40)) copy.multicast = 1 + dice_.Below((1U << launch_.ranks()) - 1);
    Expect(copy, leader);
    Add({leader}, copy);
    return Receive(copy, leader);
  }

  Teams BulkOut(const Team& leader) {
    const Spot source = SomeTile(leader.block);
    Add({leader}, Bulk(source, SomeTile(kGlobalMemory)));
    CommitAndWait(leader, {.lanes = kLeader, .after = {.commits = 1}},
                  {.act = kWaitForBulk, .lanes = dice_.Pick({kLeader, kAllLanes})});
    return {leader};
  }

  Teams Send(const Team& team, const Team& leader) {
    const Spot to = Tile(SomePeer(team.block), dice_.Below(2));
    const bool in_bulk = dice_.Percent(50);
    PipelineStep send = in_bulk ? Bulk(Tile(team.block, to == Tile(to.block, 0) ? 1 : 0), to)
                                : Elements(dice_.Pick({kAsyncStore, kAsyncReduce}), team, to);
    send.mbarrier = SomeMbarrier();
    Expect(send, in_bulk ? leader : team);
    Add({in_bulk ? leader : team}, send);
    return Receive(send, team);
  }

  Teams Multiply(const Team& team) {
    for (uint32_t count = 1 + dice_.Below(2); count > 0; --count) {
      Add({team}, {.act = kMma,
                   .at = SomeTile(team.block),
                   .from = SomeTile(team.block),
                   .size = dice_.Pick({128U, 256U, kTileBytes}),
                   .count = dice_.Below(2)});
    }
    const Spot nowhere = {team.block, 0};
    CommitAndWait(team, {.act = kMma, .at = nowhere, .from = nowhere, .size = 0, .count = 1},
                  {kStartMmaWait});
    if (dice_.Percent(50)) return {team};
    return {{team.block, team.first + dice_.Below(4), 1}};
  }

  const PipelineProgram& launch_;
  uint32_t number_;
  bool flags_;
  Dice& dice_;
  uint32_t sites_ = 0;
  std::vector<Statement> statements_;
};

}  // namespace

WrittenPipeline WritePipeline(const PipelineProgram& launch, uint32_t number, bool flags,
                              Dice& dice) {
  return Writer(launch, number, flags, dice).Write();
}

}  // namespace warpsan
