#include "tests/order/random_host_program.h"

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <utility>
#include <vector>

namespace warpsan {
namespace {

constexpr uint64_t kSlotBytes = 256;
constexpr uint64_t kPoolSlots = 3;
constexpr uint64_t kPool = uint64_t{20} * kShadowPageBytes - kSlotBytes;
constexpr uint64_t kFlags = uint64_t{30} * kShadowPageBytes;
constexpr uint64_t kPageable = uint64_t{40} * kShadowPageBytes;
constexpr uint64_t kGreenContext = 3;  // Of context 1.

class Player {
 public:
  Player(uint32_t seed, const HostProgramShape& shape, OrderRun& run, HostOracle& oracle)
      : random_(seed), shape_(shape), run_(run), oracle_(oracle) {}

  void Play() {
    SetUp();
    const uint32_t lag = 1 + Below(8);
    const uint32_t ordering = 1 + Below(8);
    for (uint32_t steps = 1 + Below(shape_.max_steps); steps != 0; --steps) {
      Below(10) < ordering ? Order() : Work();
      while (!running_.empty() && Below(lag + 1) == 0) FinishOne();
      if (Below(3) == 0) run_.Advance();
    }
    while (!running_.empty()) FinishOne();
    run_.End();
  }

 private:
  enum class NodeKind : uint8_t { kKernel, kTransfer, kRecord, kWait, kEmpty };

  uint32_t Below(size_t limit) { return random_() % limit; }
  SyncObject AnyStream() { return SyncObject::Stream(streams_[Below(streams_.size())].stream); }
  SyncObject AnyEvent() { return SyncObject::Event(1 + Below(3)); }
  SyncObject AnyContext() { return SyncObject::Context(1 + Below(kGreenContext)); }

  void Tell(const HostStep& step) {
    run_.Apply(step);
    oracle_.Apply(step, run_.now());
  }

  void Allocate(const Allocation& allocation, SyncObject queue) {
    run_.Allocate(allocation, queue);
    oracle_.Allocate(allocation, queue, run_.now());
    memory_.push_back(allocation);
  }

  void SetUp() {
    uint64_t page = 0;
    for (const MemoryKind kind : {MemoryKind::kDevice, MemoryKind::kPinned, MemoryKind::kManaged}) {
      page += 2;
      Allocate({page * kShadowPageBytes - kSlotBytes / 2, kSlotBytes, kind}, {});
    }
    if (shape_.one_allocation) memory_.resize(1);
    kernels_.resize(shape_.kernels);
    for (TestKernel& kernel : kernels_) {
      kernel.traits.triggers_dependents = Below(2) == 0;
      kernel.traits.triggers_before_wait = kernel.traits.triggers_dependents && Below(2) == 0;
      for (uint32_t uses = 1 + Below(3); uses != 0; --uses) {
        const Operation operation = Below(2) == 0 ? Operation::kLoad : Operation::kStore;
        kernel.uses.push_back({run_.Place(operation, InstructionTraits(), Below(2) == 0)});
      }
    }
    for (uint32_t count = 1 + Below(shape_.max_streams); count != 0; --count) CreateStream();
    for (uint64_t graph = 0; graph < graphs_.size(); ++graph) Instantiate(graph);
  }

  void CreateStream() {
    const uint64_t context = Below(3) != 0 ? 1 : AnyContext().id;
    auto kind = static_cast<StreamKind>(Below(4));
    if (kind == StreamKind::kLegacy && !has_legacy_.insert(context).second) {
      kind = StreamKind::kBlocking;
    }
    if (context == kGreenContext) kind = StreamKind::kNonBlocking;
    Tell(streams_.emplace_back(
        StreamCreated{++last_stream_, kind, context, context == kGreenContext ? 1 : context}));
  }

  void ReplaceStream() {
    const auto old = streams_.begin() + Below(streams_.size());
    if (old->kind == StreamKind::kLegacy) return;
    Tell(Destroyed{SyncObject::Stream(old->stream)});
    streams_.erase(old);
    CreateStream();
  }

  void Instantiate(uint64_t graph) {
    std::vector<NodeKind>& nodes = graphs_.at(graph);
    nodes.resize(1 + Below(6));
    for (uint32_t to = 0; to < nodes.size(); ++to) {
      nodes[to] = Below(2) == 0 ? NodeKind::kKernel : static_cast<NodeKind>(Below(5));
      Tell(NodeAdded{.graph = graph, .number = to});
      for (uint32_t from = 0; from < to; ++from) {
        const bool kernels = nodes[from] == NodeKind::kKernel && nodes[to] == NodeKind::kKernel;
        if (Below(2) == 0) Tell(EdgeAdded{graph, from, to, kernels && Below(2) == 0});
      }
    }
  }

  void Replay(uint64_t graph) {
    Tell(ReplayBegan{graph, AnyStream().id});
    for (uint32_t index = 0; index < graphs_.at(graph).size(); ++index) {
      const SyncObject node = SyncObject::Node(graph, index);
      const NodeKind kind = graphs_.at(graph)[index];
      if (kind == NodeKind::kKernel) Launch(node, false);
      if (kind == NodeKind::kTransfer) Transfer(node);
      if (kind == NodeKind::kRecord) Tell(Ordered{node, AnyEvent()});
      if (kind == NodeKind::kWait) Tell(Ordered{AnyEvent(), node});
      if (Below(8) == 0) run_.Advance();
    }
    Tell(ReplayEnded{graph});
  }

  uint64_t AnyAddress(uint64_t bytes) {
    const Allocation& allocation = memory_[Below(memory_.size())];
    return allocation.address + Below(allocation.size - bytes + 1);
  }

  void Launch(SyncObject queue, bool programmatic) {
    TestKernel kernel = kernels_[Below(kernels_.size())];
    kernel.programmatic = programmatic;
    for (Use& use : kernel.uses) {
      use.bytes = 1 + Below(shape_.max_bytes);
      use.address = AnyAddress(use.bytes);
    }
    running_.push_back(run_.Launch(queue, kernel));
    oracle_.Launch(queue, kernel, run_.now());
  }

  // In any order at all, as each context is analysed at its own pace.
  void FinishOne() {
    const auto launch = running_.begin() + Below(running_.size());
    run_.Finish(*launch);
    running_.erase(launch);
    if (Below(2) == 0) run_.Advance();
  }

  Region AnyRegion(const Transferred& transfer, bool may_be_pageable) {
    const uint64_t pitch = transfer.width + Below(3) * 4;
    const uint64_t slice_pitch = pitch * (transfer.height + Below(2));
    if (may_be_pageable && Below(5) == 0) return {kPageable, pitch, slice_pitch};
    return {AnyAddress(slice_pitch * transfer.depth), pitch, slice_pitch};
  }

  void Transfer(SyncObject queue) {
    Transferred transfer = {.queue = queue,
                            .stack = Below(3),
                            .width = 1 + Below(20),
                            .height = 1 + Below(3),
                            .depth = 1 + Below(2),
                            .synchronous = shape_.host_waits && Below(4) == 0};
    const bool copies = Below(2) == 0;
    transfer.destination = AnyRegion(transfer, copies && shape_.host_waits);
    if (copies) {
      transfer.source = AnyRegion(transfer, shape_.host_waits);
    } else {
      transfer.kind = OperationKind::kMemset;
      transfer.pattern = transfer.stack % 2;
    }
    Tell(transfer);
  }

  // Frees what is in the way of a new allocation, or else makes that.
  void UsePool() {
    const uint64_t slot = Below(kPoolSlots);
    const Allocation wanted = {.address = kPool + slot * kSlotBytes,
                               .size = (1 + Below(kPoolSlots - slot)) * kSlotBytes,
                               .kind = MemoryKind::kPool,
                               .stack = Below(2)};
    const auto old = std::ranges::find_if(memory_, [&](const Allocation& live) {
      return live.address < wanted.address + wanted.size &&
             wanted.address < live.address + live.size;
    });
    const SyncObject queue = AnyStream();
    if (old == memory_.end()) return Allocate(wanted, queue);
    run_.Free(old->address, queue, wanted.stack);
    oracle_.Free(old->address, queue, wanted.stack, run_.now());
    memory_.erase(old);
  }

  void Work() {
    const uint32_t choice = Below(12);
    if (choice < 6 || shape_.one_allocation) return Launch(AnyStream(), Below(2) == 0);
    if (choice < 8) return Transfer(AnyStream());
    choice < 11 ? UsePool() : Replay(Below(graphs_.size()));
  }

  // Each flag is written once, so it is plain which write a wait is for.
  void UseFlag() {
    const bool writes = flags_ == 0 || Below(2) == 0;
    Transferred transfer = {.queue = AnyStream(),
                            .kind = writes ? OperationKind::kWriteValue : OperationKind::kWaitValue,
                            .width = 4};
    const uint64_t flag = writes ? flags_++ : Below(flags_);
    (writes ? transfer.destination : transfer.source) = {kFlags + 4 * flag, 0, 0, true};
    Tell(transfer);
  }

  void Order() {
    const uint32_t choice = Below(shape_.host_waits ? 20 : 17);
    if (choice < 5) return Tell(Ordered{AnyStream(), AnyEvent()});
    if (choice < 11) return Tell(Ordered{AnyEvent(), AnyStream()});
    if (choice < 13) return UseFlag();
    if (choice == 13) return Tell(Ordered{AnyContext(), AnyEvent()});
    if (choice == 14) return Tell(Ordered{AnyEvent(), AnyContext()});
    if (choice == 15) return Tell(Destroyed{AnyEvent()});
    if (choice == 16) return ReplaceStream();
    const std::array awaited = {AnyStream(), AnyEvent(), AnyContext()};
    Tell(Ordered{awaited.at(choice - 17), SyncObject::Host()});
  }

  std::mt19937 random_;
  HostProgramShape shape_;
  OrderRun& run_;
  HostOracle& oracle_;
  std::vector<StreamCreated> streams_;
  uint64_t last_stream_ = 0;
  std::set<uint64_t> has_legacy_;
  std::vector<Allocation> memory_;
  std::vector<TestKernel> kernels_;
  std::array<std::vector<NodeKind>, 2> graphs_;
  std::vector<HostMoment> running_;
  uint64_t flags_ = 0;
};

}  // namespace

void PlayRandomProgram(uint32_t seed, const HostProgramShape& shape, OrderRun& run,
                       HostOracle& oracle) {
  Player(seed, shape, run, oracle).Play();
}

}  // namespace warpsan
