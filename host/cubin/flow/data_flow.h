// Where the values that an instruction reads were written. Worked out on demand, since only a few
// instructions are ever asked about.

#ifndef WARPSAN_HOST_CUBIN_FLOW_DATA_FLOW_H_
#define WARPSAN_HOST_CUBIN_FLOW_DATA_FLOW_H_

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "host/cubin/decode/operands.h"
#include "host/cubin/flow/control_flow.h"

namespace warpsan {

struct Writers {
  std::vector<int> inside;  // Ascending.
  bool outside = false;     // The value may come from before the loop, or the function.

  friend bool operator==(const Writers&, const Writers&) = default;
};

// The work of all queries together is bounded in proportion to the code. Past the bound, every
// value seems to come from outside.
class DataFlow {
 public:
  // `flow` must outlive this.
  explicit DataFlow(const ControlFlow& flow);

  const ControlFlow& control() const { return flow_; }
  const Operands& operands(int index);

  // The instructions whose result `reader` may find in `place`. Searches only `loop`, if given,
  // which is one of the ControlFlow's own.
  Writers WritersOf(Place place, int reader, const Loop* loop = nullptr);

  // The one instruction whose result `reader` is sure to find there.
  std::optional<int> OnlyWriterOf(Place place, int reader);

  // As WritersOf, but through moves between registers.
  std::set<int> OriginsOf(Place place, int reader);

  // The loop's instructions that decide whether it ends, directly or not.
  std::set<int> ExitSlice(const Loop& loop);

  // Whether the instruction's sources are the same on every turn, provided that memory is.
  bool HasInvariantSources(int index, const Loop& loop);

  // The register's value, if moves and left shifts of one immediate make it.
  std::optional<uint32_t> ConstantIn(Place place, int reader);

 private:
  // False once the bound is reached.
  bool Spend(size_t steps);
  // One that is close before the reader, and runs whenever that does.
  std::optional<int> WriterUnderSameGuard(Place place, int reader);
  // The loop's conditional branches that can pass over `index`.
  std::vector<int> BranchesOver(int index, const Loop& loop);
  bool IsInvariant(int index, const Loop& loop, std::set<int>& proven, int depth);
  Places SourcesOf(int index);

  const ControlFlow& flow_;
  std::vector<std::optional<Operands>> operands_;
  std::vector<int> visited_by_;
  std::vector<const Loop*> marked_by_;  // The instructions of `marked_loop_` have that.
  const Loop* marked_loop_ = nullptr;
  int query_ = 0;
  size_t steps_left_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_DATA_FLOW_H_
