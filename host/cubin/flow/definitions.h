// Names the values in a function's places, as static single assignment does.

#ifndef WARPSAN_HOST_CUBIN_FLOW_DEFINITIONS_H_
#define WARPSAN_HOST_CUBIN_FLOW_DEFINITIONS_H_

#include <compare>
#include <cstddef>
#include <map>
#include <vector>

#include "host/cubin/decode/operands.h"
#include "host/cubin/flow/data_flow.h"

namespace warpsan {

// What a place held when an instruction last ran. Every path to a reader passes that instruction.
struct Definition {
  friend auto operator<=>(const Definition&, const Definition&) = default;

  Place place;
  int index;
  // Otherwise paths with different values meet before the instruction, or the function starts.
  // A write under a guard may leave the earlier value.
  bool is_written;
};

// A place is worked out when it is first asked about. The work is bounded in proportion to the
// code: past the bound, values seem to differ wherever paths meet.
class Definitions {
 public:
  // `flow` must outlive this.
  explicit Definitions(DataFlow& flow);

  const ControlFlow& control() const { return flow_.control(); }

  // Handwritten code holds instructions that no path leads to.
  bool IsReachable(int index) const { return is_reachable_[block_of_[index]]; }

  Definition Before(Place place, int index);
  Definition After(Place place, int index);

 private:
  struct History {
    std::vector<int> writers;  // Ascending.
    std::vector<Definition> at_block_start;
  };

  void FindBlocks();
  void OrderBlocks();
  void FindWriters();
  int EndOf(int block) const;
  const History& HistoryOf(Place place);
  // False if it added to `merges`.
  bool Propagate(Place place, History& history, std::vector<bool>& merges) const;
  // Counts the writers below `end`.
  Definition InBlock(Place place, const History& history, int block, int end) const;

  DataFlow& flow_;
  std::vector<int> block_starts_;
  std::vector<int> block_of_;
  std::vector<bool> is_reachable_;
  std::vector<int> order_;  // The reachable blocks, in reverse postorder.
  std::map<Place, History> histories_;
  std::vector<int> calls_;  // Into this section.
  int first_callee_;
  size_t steps_left_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_FLOW_DEFINITIONS_H_
