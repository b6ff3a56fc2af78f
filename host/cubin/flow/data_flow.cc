#include "host/cubin/flow/data_flow.h"

#include <algorithm>
#include <utility>

namespace warpsan {
namespace {

constexpr size_t kBaseSteps = 1 << 20;
constexpr size_t kStepsPerInstruction = 256;
constexpr int kMaxChain = 128;
constexpr int kMaxGuardedDistance = 16;

// Unoptimized code is full of these.
bool MovesToItself(const MachineInstruction& instruction) {
  return instruction.opcode() == Opcode::kMov && instruction.form() == 1 &&
         instruction.Field(16, 8) == instruction.Field(32, 8);
}

bool ReadsClock(const MachineInstruction& instruction) {
  return instruction.opcode() == Opcode::kCs2r && instruction.Field(72, 8) != kZeroRegister;
}

// The compiler spreads moves over its pipelines: IMAD and HFMA2 add their source to 0 * 0.
bool IsMove(const MachineInstruction& instruction) {
  const Opcode opcode = instruction.opcode();
  if (opcode == Opcode::kMov) return true;
  if (instruction.Field(24, 8) != kZeroRegister) return false;
  if (instruction.form() == 2) {
    return opcode == Opcode::kImad || opcode == Opcode::kHfma2 ||
           (opcode == Opcode::kIadd && instruction.architecture() < 100);
  }
  return opcode == Opcode::kImad && instruction.form() == 1 &&
         !instruction.Bit(75);  // Not negated.
}

// `word` is 1 for the upper half of a 64-bit result.
std::optional<uint64_t> ConstantWrittenBy(const MachineInstruction& instruction, int word) {
  if (instruction.opcode() == Opcode::kCs2r && !ReadsClock(instruction)) return 0;
  if (!IsMove(instruction)) return std::nullopt;
  const int form = instruction.form();
  if (instruction.opcode() == Opcode::kMov && form == 2) {  // MOV.64
    return instruction.Field(word == 0 ? 24 : 56, 32);
  }
  if (form == 2 || form == 4) return instruction.Field(32, 32);
  const int source = instruction.opcode() == Opcode::kMov ? 32 : 64;
  if (form == 1 && instruction.Field(source, 8) == kZeroRegister) return 0;
  return std::nullopt;
}

// SHF.L.U32 by an immediate.
bool IsLeftShift(const MachineInstruction& instruction) {
  return instruction.opcode() == Opcode::kShf && instruction.form() == 4 &&
         instruction.Field(72, 9) == 6 && instruction.Field(32, 32) < 32;
}

}  // namespace

DataFlow::DataFlow(const ControlFlow& flow)
    : flow_(flow),
      operands_(flow.code().size()),
      visited_by_(flow.code().size()),
      marked_by_(flow.code().size()),
      steps_left_(kBaseSteps + kStepsPerInstruction * flow.code().size()) {}

const Operands& DataFlow::operands(int index) {
  std::optional<Operands>& known = operands_[index];
  if (known) return *known;
  const MachineInstruction& instruction = flow_.code()[index];
  return known.emplace(MovesToItself(instruction) ? Operands() : OperandsOf(instruction));
}

bool DataFlow::Spend(size_t steps) {
  steps_left_ -= std::min(steps, steps_left_);
  return steps_left_ > 0;
}

Places DataFlow::SourcesOf(int index) {
  const Operands& all = operands(index);
  Places sources = all.values;
  sources.insert(sources.end(), all.selectors.begin(), all.selectors.end());
  return sources;
}

std::optional<int> DataFlow::WriterUnderSameGuard(Place place, int reader) {
  const MachineInstruction& instruction = flow_.code()[reader];
  if (!instruction.guarded() || instruction.HasUniformGuard()) return std::nullopt;
  const Place predicate = {Place::Kind::kPredicate, static_cast<int>(instruction.Field(kGuard, 3))};
  for (int step = 0; step < kMaxGuardedDistance && flow_.predecessors(reader).size() == 1; ++step) {
    reader = flow_.predecessors(reader).front();
    const Places& writes = operands(reader).writes;
    if (std::ranges::count(writes, predicate) != 0) break;
    if (std::ranges::count(writes, place) == 0) continue;
    const MachineInstruction& writer = flow_.code()[reader];
    if (writer.Field(kGuard, 4) == instruction.Field(kGuard, 4) && !writer.HasUniformGuard())
      return reader;
    break;
  }
  return std::nullopt;
}

Writers DataFlow::WritersOf(Place place, int reader, const Loop* loop) {
  if (const std::optional<int> writer = WriterUnderSameGuard(place, reader)) {
    if (loop == nullptr || Contains(*loop, *writer)) return {{*writer}};
  }
  if (loop != nullptr && std::exchange(marked_loop_, loop) != loop) {
    for (const int index : *loop) marked_by_[index] = loop;
  }
  Writers writers;
  ++query_;
  std::vector<int> pending = {reader};
  while (!pending.empty()) {
    const absl::Span<const int> before = flow_.predecessors(pending.back());
    pending.pop_back();
    if (!Spend(before.size())) return {.outside = true};
    writers.outside |= before.empty();
    for (const int index : before) {
      if (visited_by_[index] == query_) continue;
      visited_by_[index] = query_;
      if (loop != nullptr && marked_by_[index] != loop) {
        writers.outside = true;
        continue;
      }
      const Places& writes = operands(index).writes;
      const bool written = std::ranges::find(writes, place) != writes.end();
      if (written) writers.inside.push_back(index);
      if (!written || flow_.code()[index].guarded()) pending.push_back(index);
    }
  }
  std::ranges::sort(writers.inside);
  return writers;
}

std::optional<int> DataFlow::OnlyWriterOf(Place place, int reader) {
  const Writers writers = WritersOf(place, reader);
  if (writers.outside || writers.inside.size() != 1) return std::nullopt;
  const int writer = writers.inside.front();
  return flow_.code()[writer].guarded() ? std::nullopt : std::optional(writer);
}

std::vector<int> DataFlow::BranchesOver(int index, const Loop& loop) {
  std::vector<int> branches;
  if (!Spend(loop.size())) return branches;
  for (const int branch : loop) {
    if (branch >= index) break;
    const absl::Span<const int> next = flow_.successors(branch);
    const auto skips = [&](int to) { return to > index || to < branch; };
    if (next.size() > 1 && std::ranges::any_of(next, skips)) branches.push_back(branch);
  }
  return branches;
}

std::set<int> DataFlow::OriginsOf(Place place, int reader) {
  std::set<int> origins;
  std::set<int> moves;
  std::vector<int> pending = WritersOf(place, reader).inside;
  while (!pending.empty()) {
    const int writer = pending.back();
    pending.pop_back();
    if (!IsMove(flow_.code()[writer])) {
      origins.insert(writer);
    } else if (moves.insert(writer).second) {
      for (const Place source : operands(writer).values) {
        std::ranges::copy(WritersOf(source, writer).inside, std::back_inserter(pending));
      }
    }
  }
  return origins;
}

std::set<int> DataFlow::ExitSlice(const Loop& loop) {
  if (!Spend(loop.size())) return {};
  const std::vector<int> exits = flow_.ExitsOf(loop);
  std::vector<int> pending = exits;
  std::set<int> slice(pending.begin(), pending.end());
  const auto add = [&](int index) {
    if (slice.insert(index).second) pending.push_back(index);
  };
  // A branch decides too if it can skip an exit, or one of several writers: so `a || b` is
  // compiled.
  const auto add_branches_over = [&](int index) {
    for (const int branch : BranchesOver(index, loop)) add(branch);
  };
  for (const int exit : exits) add_branches_over(exit);
  while (!pending.empty()) {
    const int index = pending.back();
    pending.pop_back();
    for (const Place source : SourcesOf(index)) {
      const Writers writers = WritersOf(source, index, &loop);
      for (const int writer : writers.inside) {
        add(writer);
        if (writers.inside.size() > 1) add_branches_over(writer);
      }
    }
  }
  return slice;
}

bool DataFlow::HasInvariantSources(int index, const Loop& loop) {
  std::set<int> proven;
  return IsInvariant(index, loop, proven, 0);
}

// A value that is carried from one turn to the next has a writer outside the loop and one inside.
bool DataFlow::IsInvariant(int index, const Loop& loop, std::set<int>& proven, int depth) {
  if (proven.contains(index)) return true;
  if (depth == kMaxChain || ReadsClock(flow_.code()[index])) return false;
  const bool is_load = flow_.code()[index].access() == AccessKind::kLoad;
  for (const Place source : SourcesOf(index)) {
    // A load's guard says whether this turn reads, not where.
    if (is_load && source.kind == Place::Kind::kPredicate) continue;
    const Writers writers = WritersOf(source, index, &loop);
    if (writers.inside.empty()) continue;
    if (writers.outside || writers.inside.size() > 1) return false;
    if (!IsInvariant(writers.inside.front(), loop, proven, depth + 1)) return false;
  }
  proven.insert(index);
  return steps_left_ > 0;
}

std::optional<uint32_t> DataFlow::ConstantIn(Place place, int reader) {
  uint64_t shift = 0;
  for (int step = 0; step < kMaxChain && shift < 32; ++step) {
    const Writers writers = WritersOf(place, reader);
    if (writers.outside || writers.inside.size() != 1) break;
    reader = writers.inside.front();
    const MachineInstruction& writer = flow_.code()[reader];
    const int word = place.index - operands(reader).writes.front().index;
    if (const std::optional<uint64_t> constant = ConstantWrittenBy(writer, word)) {
      return static_cast<uint32_t>(*constant << shift);
    }
    const Places& values = operands(reader).values;
    if (values.size() != 1 || !(IsMove(writer) || IsLeftShift(writer))) break;
    if (IsLeftShift(writer)) shift += writer.Field(32, 32);
    place = {values.front().kind, values.front().index + word};
  }
  return std::nullopt;
}

}  // namespace warpsan
