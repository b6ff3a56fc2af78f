// The slow, obvious twin of ProgramOrder: a DAG with an edge for each of CUDA's rules, a set of
// bytes for each access, and a look at every pair.

#ifndef WARPSAN_TESTS_ORDER_HOST_ORACLE_H_
#define WARPSAN_TESTS_ORDER_HOST_ORACLE_H_

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "tests/order/order_run.h"

namespace warpsan {

class HostOracle {
 public:
  void Apply(const HostStep& step, HostMoment now);
  void Launch(SyncObject queue, const TestKernel& kernel, HostMoment now);
  void Allocate(const Allocation& allocation, SyncObject queue, HostMoment now);
  void Free(uint64_t address, SyncObject queue, uint64_t stack, HostMoment now);

  // Each gives a line for what is wrong.
  std::string Inventions(const std::vector<Conflict>& conflicts) const;
  std::string Misses(const std::vector<Conflict>& conflicts) const;

 private:
  using Vertex = size_t;  // Number 0 precedes everything.
  using Vertices = std::vector<Vertex>;
  // A kernel's place, or a call's stack and whether it writes.
  using PlaceId = std::tuple<OperationKind, const AccessPlace*, uint64_t, bool>;

  struct Issued {
    Vertex start;
    Vertex waited;  // Its dependency wait is over.
    Vertex done;
    Vertex implicit;  // As implicit_ was.
  };
  struct Line {       // A stream or a node.
    Vertex tail = 0;  // All of it is done.
    Vertex gate = 0;  // A programmatic dependent may start.
  };
  struct Stream : Line {
    StreamCreated identity;
  };
  struct Graph {
    std::vector<EdgeAdded> edges;
    std::map<uint32_t, Line> nodes;
    uint64_t stream = 0;
    Vertex boundary = 0;  // The start or the end of the latest replay.
  };
  struct Access {
    HostMoment moment;
    PlaceId place;
    Issued issued;
    bool writes;
    std::map<uint64_t, HostMoment> bytes;  // Each with the moment of its allocation.
    std::optional<uint32_t> pattern;
    bool early = false;
    bool triggers = false;
  };

  Vertex After(const Vertices& earlier);
  bool Precedes(Vertex a, Vertex b) const { return ancestors_[b][a]; }
  Vertices Implied(SyncObject queue) const;
  Line& LineOf(SyncObject queue);
  Vertex Mark(SyncObject queue, Vertex awaited);
  Issued Enqueue(SyncObject queue, const TestKernel* kernel);
  Vertex WorkOf(uint64_t context);
  void Order(const Ordered& step);
  void Transfer(const Transferred& transfer, HostMoment now);
  MemoryKind KindAt(uint64_t address) const;
  void Touch(Access& access, uint64_t address, uint64_t bytes) const;

  bool Unordered(const Access& a, const Access& b) const;
  bool AreOrderedImplicitly(const Access& a, const Access& b) const;
  std::set<uint64_t> RacingBytes(const Access& a, const Access& b) const;
  bool Confirms(const Conflict& conflict) const;
  bool MayBeDisplaced(const Access& access, uint64_t address) const;
  static PlaceId IdOf(const Conflict::Side& side);

  std::vector<std::bitset<8192>> ancestors_ = {1};  // Each vertex is one of its own.
  Vertex host_ = 0;
  Vertex implicit_ = 0;  // What the host has waited for, with no promise that it would.
  std::map<uint64_t, Stream> streams_;  // Destroyed ones too: their work goes on.
  std::map<uint64_t, Vertex> events_;
  std::map<uint64_t, Vertex> context_waits_;
  std::map<uint64_t, Graph> graphs_;
  std::map<uint64_t, Vertex> written_values_;  // By address.
  std::map<uint64_t, Vertex> frees_;           // By byte.
  std::map<HostMoment, Allocation> live_;
  std::vector<Access> accesses_;
};

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ORDER_HOST_ORACLE_H_
