#include "host/cubin/elf/line_table.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <mutex>
#include <optional>
#include <utility>

#include "host/cubin/elf/debug_reader.h"

namespace warpsan {
namespace {

SourceFrame Frame(const char* function, const char* file, int line) {
  return {function, std::filesystem::path(file).lexically_normal().string(), line};
}

uint32_t SectionOf(const InlinedCall& call) { return call.begin.section; }

template <typename T, typename Projection>
absl::Span<const T> InSection(const std::vector<T>& sorted, uint32_t section,
                              Projection section_of) {
  const auto first = std::ranges::lower_bound(sorted, section, {}, section_of);
  const auto last = std::ranges::upper_bound(sorted, section, {}, section_of);
  return absl::MakeConstSpan(sorted).subspan(first - sorted.begin(), last - first);
}

}  // namespace

class LineTable::Index {
 public:
  explicit Index(const Cubin& cubin) : cubin_(cubin) {}

  std::vector<SourceFrame> FramesAt(const CubinFunction& function, uint32_t offset) {
    std::call_once(once_, [this] { Read(); });
    std::vector<SourceFrame> frames = FramesInLineTable({function.section, offset});
    if (frames.empty()) return frames;
    if (frames.size() == 1) AddInlinedCallers({function.section, offset}, frames);
    frames.back().function = cubin_.SymbolAt(function, offset);
    return frames;
  }

 private:
  void Read() {
    DebugReader& reader = reader_.emplace(cubin_.elf(), ".debug_line");
    sequences_ = reader.ReadLines();
    calls_ = reader.ReadInlinedCalls();
    std::ranges::stable_sort(sequences_, {}, &LineSequence::section);
    std::ranges::stable_sort(calls_, {}, [](const InlinedCall& call) {
      return std::pair(call.begin.section, -call.depth);
    });
  }

  std::vector<SourceFrame> FramesInLineTable(CodeAddress address) const {
    std::vector<SourceFrame> frames;
    for (const LineSequence& sequence :
         InSection(sequences_, address.section, &LineSequence::section)) {
      if (address.offset < sequence.rows.front().offset || address.offset >= sequence.end) continue;
      const LineRow* row = &*std::prev(
          std::ranges::upper_bound(sequence.rows, address.offset, {}, &LineRow::offset));
      while (row != nullptr) {
        frames.push_back(Frame(row->function, row->file, row->line));
        row = row->caller < 0 ? nullptr : &sequence.rows[row->caller];
      }
      break;
    }
    return frames;
  }

  // With -G the line table gives only the innermost line.
  void AddInlinedCallers(CodeAddress address, std::vector<SourceFrame>& frames) const {
    int inner_depth = 0;
    for (const InlinedCall& call : InSection(calls_, address.section, SectionOf)) {
      if (address.offset < call.begin.offset || address.offset >= call.end) continue;
      // Each unit that was linked may describe the same function.
      if (std::exchange(inner_depth, call.depth) == call.depth) continue;
      frames.back().function = call.function;
      frames.push_back(Frame("", call.call_file, call.call_line));
    }
  }

  const Cubin& cubin_;
  std::once_flag once_;
  std::optional<DebugReader> reader_;    // Owns the strings below.
  std::vector<LineSequence> sequences_;  // By section.
  std::vector<InlinedCall> calls_;       // By section, then innermost first.
};

LineTable::LineTable(const Cubin& cubin) : index_(std::make_unique<Index>(cubin)) {}
LineTable::LineTable(LineTable&& other) noexcept = default;
LineTable& LineTable::operator=(LineTable&& other) noexcept = default;
LineTable::~LineTable() = default;

std::vector<SourceFrame> LineTable::FramesAt(const CubinFunction& function, uint32_t offset) const {
  return index_->FramesAt(function, offset);
}

}  // namespace warpsan
