#include "host/cubin/infer/repeated_polls.h"

#include <algorithm>
#include <iterator>

#include "absl/container/flat_hash_map.h"
#include "host/cubin/flow/callees.h"

namespace warpsan {

std::vector<RepeatedPoll> FindRepeatedPolls(const ControlFlow& control,
                                            absl::Span<const Instruction> instructions) {
  const auto is_poll = [&](int index) {
    return instructions[index].roles.observes &&
           (instructions[index].traits.polled ||
            control.code()[index].access() != AccessKind::kLoad);
  };
  const auto does_more = [&](int index) {
    const MachineInstruction& other = control.code()[index];
    return !is_poll(index) && (other.access() != AccessKind::kNone || StoresOrWaits(other) ||
                               other.IsCall() || other.opcode() == Opcode::kMembar);
  };
  std::vector<RepeatedPoll> polls;
  absl::flat_hash_map<const Loop*, std::vector<int>> copies_in;
  for (int i = 0; i < std::ssize(instructions); ++i) {
    const Loop* loop = control.LoopAround(i);
    if (loop == nullptr || !is_poll(i)) continue;
    const auto [entry, is_new] = copies_in.try_emplace(loop);
    std::vector<int>& copies = entry->second;
    if (is_new && std::ranges::none_of(*loop, does_more)) {
      std::ranges::copy_if(*loop, std::back_inserter(copies), [&](int index) {
        return is_poll(index) && control.LoopAround(index) == loop;
      });
    }
    polls.push_back({i, copies.empty() ? i : copies.front(), copies.size() > 1});
  }
  return polls;
}

}  // namespace warpsan
