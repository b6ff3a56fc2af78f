#include "tests/order/host_oracle.h"

#include <algorithm>
#include <sstream>
#include <utility>

namespace warpsan {

using Kind = SyncObject::Kind;

HostOracle::Vertex HostOracle::After(const Vertices& earlier) {
  auto& ancestors = ancestors_.emplace_back(1);
  for (const Vertex vertex : earlier) ancestors |= ancestors_[vertex];
  ancestors.set(ancestors_.size() - 1);
  return ancestors_.size() - 1;
}

HostOracle::Vertices HostOracle::Implied(SyncObject queue) const {
  if (queue.kind == Kind::kNode) return {};
  const StreamCreated& own = streams_.at(queue.id).identity;
  Vertices implied = {host_};
  for (const auto& [context, wait] : context_waits_) {
    if (context == own.context || context == own.root_context) implied.push_back(wait);
  }
  for (const auto& [id, stream] : streams_) {
    const std::set<StreamKind> kinds = {own.kind, stream.identity.kind};
    if (id != queue.id && stream.identity.context == own.context &&
        kinds.contains(StreamKind::kLegacy) && !kinds.contains(StreamKind::kNonBlocking)) {
      implied.push_back(stream.tail);
    }
  }
  return implied;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a graph is.
HostOracle::Line& HostOracle::LineOf(SyncObject queue) {
  if (queue.kind == Kind::kStream) return streams_.at(queue.id);
  Graph& graph = graphs_.at(queue.id);
  if (graph.nodes.contains(queue.node)) return graph.nodes[queue.node];
  Vertices tails = {graph.boundary};
  Vertices gates = tails;
  for (const EdgeAdded& edge : graph.edges) {
    if (edge.to != queue.node) continue;
    const Line from = LineOf(SyncObject::Node(queue.id, edge.from));
    tails.push_back(from.tail);
    gates.push_back(edge.programmatic ? from.gate : from.tail);
  }
  return graph.nodes[queue.node] = {After(tails), After(gates)};
}

HostOracle::Vertex HostOracle::Mark(SyncObject queue, Vertex awaited) {
  const Vertex outside = After({awaited, After(Implied(queue))});
  Line& line = LineOf(queue);
  line = {After({line.tail, outside}), After({line.gate, outside})};
  return line.tail;
}

HostOracle::Issued HostOracle::Enqueue(SyncObject queue, const TestKernel* kernel) {
  const Vertex waited = Mark(queue, 0);
  Line& line = LineOf(queue);
  const bool overlaps = kernel != nullptr && (kernel->programmatic || queue.kind == Kind::kNode);
  const Issued issued = {overlaps ? line.gate : waited, waited, After({waited}), implicit_};
  line = {issued.done, issued.done};
  if (kernel != nullptr) line.gate = kernel->traits.triggers_before_wait ? issued.start : waited;
  return issued;
}

HostOracle::Vertex HostOracle::WorkOf(uint64_t context) {
  Vertices work = {context_waits_[context]};
  for (const auto& [id, stream] : streams_) {
    if (stream.identity.context == context || stream.identity.root_context == context) {
      work.push_back(stream.tail);
    }
  }
  return After(work);
}

void HostOracle::Order(const Ordered& step) {
  const auto [earlier, later, kind] = step;
  Vertex awaited = 0;
  if (earlier.kind == Kind::kEvent) {
    awaited = events_[earlier.id];
  } else if (earlier.kind == Kind::kContext) {
    awaited = WorkOf(earlier.id);
  } else if (later.kind == Kind::kEvent) {
    awaited = Mark(earlier, 0);
  } else {
    awaited = After({LineOf(earlier).tail, After(Implied(earlier))});
  }
  if (later.kind == Kind::kEvent) {
    events_[later.id] = awaited;
  } else if (later.kind == Kind::kHost) {
    host_ = After({host_, awaited});
  } else if (later.kind == Kind::kContext) {
    context_waits_[later.id] = After({context_waits_[later.id], awaited});
  } else {
    Mark(later, awaited);
  }
}

void HostOracle::Apply(const HostStep& step, HostMoment now) {
  if (const auto* created = std::get_if<StreamCreated>(&step)) {
    streams_[created->stream].identity = *created;
  } else if (const auto* ordered = std::get_if<Ordered>(&step)) {
    Order(*ordered);
  } else if (const auto* destroyed = std::get_if<Destroyed>(&step)) {
    if (destroyed->object.kind == Kind::kEvent) events_.erase(destroyed->object.id);
  } else if (const auto* edge = std::get_if<EdgeAdded>(&step)) {
    graphs_[edge->graph].edges.push_back(*edge);
  } else if (const auto* began = std::get_if<ReplayBegan>(&step)) {
    Graph& graph = graphs_[began->graph];
    graph.stream = began->stream;
    graph.boundary = Mark(SyncObject::Stream(graph.stream), graph.boundary);
  } else if (const auto* ended = std::get_if<ReplayEnded>(&step)) {
    Graph& graph = graphs_[ended->graph];
    for (const auto& [number, node] : std::exchange(graph.nodes, {})) {
      graph.boundary = After({graph.boundary, node.tail});
    }
    Mark(SyncObject::Stream(graph.stream), graph.boundary);
  } else if (const auto* transfer = std::get_if<Transferred>(&step)) {
    Transfer(*transfer, now);
  }
}

MemoryKind HostOracle::KindAt(uint64_t address) const {
  for (const auto& [moment, allocation] : live_) {
    if (address - allocation.address < allocation.size) return allocation.kind;
  }
  return MemoryKind::kUnknown;
}

// Pageable memory has no allocation, and so is left out.
void HostOracle::Touch(Access& access, uint64_t address, uint64_t bytes) const {
  for (const auto& [moment, allocation] : live_) {
    for (uint64_t byte = address; byte < address + bytes; ++byte) {
      if (byte - allocation.address < allocation.size) access.bytes[byte] = moment;
    }
  }
}

void HostOracle::Transfer(const Transferred& transfer, HostMoment now) {
  if (transfer.kind == OperationKind::kWaitValue) {
    Mark(transfer.queue, written_values_.at(transfer.source.address));
  }
  const Issued issued = Enqueue(transfer.queue, nullptr);
  if (transfer.kind == OperationKind::kWriteValue) {
    written_values_[transfer.destination.address] = issued.done;
  }
  if (transfer.kind != OperationKind::kCopy && transfer.kind != OperationKind::kMemset) return;

  std::vector<MemoryKind> ends;
  for (const bool writes : {false, true}) {
    const Region& region = writes ? transfer.destination : transfer.source;
    if (region.address == 0) continue;
    ends.push_back(KindAt(region.address));
    Access access = {now, {transfer.kind, nullptr, transfer.stack, writes}, issued, writes};
    if (transfer.kind == OperationKind::kMemset) access.pattern = transfer.pattern;
    for (uint64_t row = 0; row < transfer.height * transfer.depth; ++row) {
      Touch(access,
            region.address + row / transfer.height * region.slice_pitch +
                row % transfer.height * region.pitch,
            transfer.width);
    }
    accesses_.push_back(std::move(access));
  }
  const auto count = [&](MemoryKind kind) { return std::ranges::count(ends, kind); };
  const auto on_host = count(MemoryKind::kUnknown) + count(MemoryKind::kPinned);
  if (transfer.queue.kind != Kind::kStream) return;
  const bool is_staged = on_host == 1 && ends.size() == 2 && ends.front() == MemoryKind::kUnknown;
  if (transfer.synchronous && is_staged) host_ = After({host_, issued.waited});
  if (on_host == 2 || (transfer.synchronous && on_host == 1 && !is_staged)) {
    host_ = After({host_, issued.done});
  } else if (transfer.synchronous ? count(MemoryKind::kManaged) != 0
                                  : ends.back() == MemoryKind::kUnknown) {
    implicit_ = After({implicit_, issued.done});
  }
}

void HostOracle::Launch(SyncObject queue, const TestKernel& kernel, HostMoment now) {
  const Issued issued = Enqueue(queue, &kernel);
  for (const Use& use : kernel.uses) {
    Access access = {.moment = now,
                     .place = {OperationKind::kKernel, use.place, 0, false},
                     .issued = issued,
                     .writes = !use.place->type.is_load(),
                     .early = use.place->precedes_dependency_wait,
                     .triggers = kernel.traits.triggers_dependents};
    Touch(access, use.address, use.bytes);
    accesses_.push_back(std::move(access));
  }
}

void HostOracle::Allocate(const Allocation& allocation, SyncObject queue, HostMoment now) {
  live_[now] = allocation;
  if (!queue.exists()) return;
  Vertices frees;
  for (uint64_t i = 0; i < allocation.size; ++i) frees.push_back(frees_[allocation.address + i]);
  Mark(queue, After(frees));
  const PlaceId place = {OperationKind::kAllocation, nullptr, allocation.stack, true};
  Touch(accesses_.emplace_back(Access{now, place, Enqueue(queue, nullptr), true}),
        allocation.address, allocation.size);
}

void HostOracle::Free(uint64_t address, SyncObject queue, uint64_t stack, HostMoment now) {
  const auto freed = std::ranges::find(live_, address, [](auto& at) { return at.second.address; });
  Access access = {
      now, {OperationKind::kFree, nullptr, stack, true}, Enqueue(queue, nullptr), true};
  Touch(access, address, freed->second.size);
  for (const auto& [byte, moment] : access.bytes) frees_[byte] = access.issued.done;
  accesses_.push_back(std::move(access));
  live_.erase(freed);
}

bool HostOracle::Unordered(const Access& a, const Access& b) const {
  const auto precedes = [&](const Access& first, const Access& second) {
    // With no trigger, its blocks have exited before a dependent starts, so its reads are over.
    const bool may_overlap = second.early && (first.writes || first.triggers);
    return Precedes(first.issued.done, may_overlap ? second.issued.start : second.issued.waited);
  };
  return a.moment != b.moment && !precedes(a, b) && !precedes(b, a);
}

bool HostOracle::AreOrderedImplicitly(const Access& a, const Access& b) const {
  return Precedes(a.issued.done, b.issued.implicit) || Precedes(b.issued.done, a.issued.implicit);
}

std::set<uint64_t> HostOracle::RacingBytes(const Access& a, const Access& b) const {
  std::set<uint64_t> bytes;
  if ((!a.writes && !b.writes) || !Unordered(a, b)) return bytes;
  for (const auto& [byte, allocation] : a.bytes) {
    const auto other = b.bytes.find(byte);
    if (other != b.bytes.end() && other->second == allocation) bytes.insert(byte);
  }
  return bytes;
}

HostOracle::PlaceId HostOracle::IdOf(const Conflict::Side& side) {
  const OperationKind kind = side.operation->kind;
  if (kind == OperationKind::kKernel) return {kind, side.place, 0, false};
  return {kind, nullptr, side.operation->stack, !side.place->type.is_load()};
}

bool HostOracle::Confirms(const Conflict& conflict) const {
  const auto is = [](const Access& access, const Conflict::Side& side) {
    const HostMoment moment = side.operation->stamp.moment;
    return access.place == IdOf(side) &&
           (access.moment == moment || (side.or_later && access.moment > moment));
  };
  const bool merged = conflict.sides[0].or_later || conflict.sides[1].or_later;
  if (conflict.kind == HazardKind::kUndecided && merged) return true;
  for (const Access& a : accesses_) {
    if (!is(a, conflict.sides[0])) continue;
    for (const Access& b : accesses_) {
      if (!is(b, conflict.sides[1]) || !RacingBytes(a, b).contains(conflict.memory.address)) {
        continue;
      }
      const bool same_value = a.pattern.has_value() && a.pattern == b.pattern;
      if (same_value == (conflict.kind == HazardKind::kSameValue) &&
          AreOrderedImplicitly(a, b) == (conflict.kind == HazardKind::kImplicitWait))
        return true;
    }
  }
  return false;
}

std::string HostOracle::Inventions(const std::vector<Conflict>& conflicts) const {
  std::ostringstream out;
  for (const Conflict& conflict : conflicts) {
    if (Confirms(conflict)) continue;
    out << NameOf(conflict.kind) << " between " << conflict.sides[0].operation->stamp.moment
        << " and " << conflict.sides[1].operation->stamp.moment << " at " << conflict.memory.address
        << "\n";
  }
  return out.str();
}

// By accesses of other places in a crowded page, or by those to the memory that took its address.
bool HostOracle::MayBeDisplaced(const Access& access, uint64_t address) const {
  constexpr int kCrowd = 64;
  int in_page = 0;
  for (const Access& other : accesses_) {
    const auto byte = other.bytes.find(address);
    if (byte != other.bytes.end() && byte->second > access.bytes.at(address)) return true;
    const auto next = other.bytes.lower_bound(address / kShadowPageBytes * kShadowPageBytes);
    if (next == other.bytes.end()) continue;
    in_page += next->first / kShadowPageBytes == address / kShadowPageBytes ? 1 : 0;
  }
  return in_page > kCrowd;
}

std::string HostOracle::Misses(const std::vector<Conflict>& conflicts) const {
  std::set<std::set<PlaceId>> reported;
  for (const Conflict& conflict : conflicts) {
    reported.insert({IdOf(conflict.sides[0]), IdOf(conflict.sides[1])});
  }
  std::set<uint64_t> covered;  // The bytes on which some reported pair races.
  std::vector<std::pair<const Access*, const Access*>> unreported;
  for (const Access& b : accesses_) {
    for (const Access* a = accesses_.data(); a != &b; ++a) {
      std::set<uint64_t> bytes = RacingBytes(*a, b);
      if (bytes.empty()) continue;
      if (reported.contains({a->place, b.place})) {
        covered.merge(bytes);
      } else {
        unreported.emplace_back(a, &b);
      }
    }
  }
  std::ostringstream out;
  for (const auto& [a, b] : unreported) {
    if ((a->pattern.has_value() && a->pattern == b->pattern) || AreOrderedImplicitly(*a, *b))
      continue;
    for (const uint64_t byte : RacingBytes(*a, *b)) {
      if (covered.contains(byte) && MayBeDisplaced(*a, byte)) continue;
      out << NameOf(std::get<0>(a->place)) << " " << a->moment << " and "
          << NameOf(std::get<0>(b->place)) << " " << b->moment << " at " << byte << "\n";
      break;
    }
  }
  return out.str();
}

}  // namespace warpsan
