#include "tests/engine/footprint_oracle.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <utility>
#include <vector>

#include "shadow/trace/tensor_copy.h"

namespace warpsan {
namespace {

struct PageTruth {
  PageBytes::Dense bytes;
  std::set<ValueHash> values;
  bool writes = false;
};
using Truth = std::map<std::pair<uint32_t, uint64_t>, PageTruth>;  // By site and page.

// Added to the site of a tensor-map copy, for its read of the map.
constexpr uint32_t kOfMap = 1U << 30;

Truth TruthOf(const Program& program, uint32_t launch) {
  Truth truth;
  for (const WarpEvent& event : program.records) {
    if (event.launch != launch) continue;
    const auto touch = [&](uint64_t address, bool writes, uint32_t part = 0) -> PageTruth& {
      PageTruth& page = truth[{event.pc + part, address / kShadowPageBytes}];
      const auto offset = static_cast<uint32_t>(address % kShadowPageBytes);
      page.bytes.Add(offset, offset + 1);
      page.writes = writes;
      return page;
    };
    for (int side = 0; side < 2 && HasTransfer(event.operation); ++side) {
      const Transfer::End& end = event.transfer.ends[side];
      for (uint32_t i = 0; i < end.bytes && !end.shared; ++i) touch(end.address + i, side == 1);
    }
    if (HasTensorMap(event.operation)) {
      const bool loads = event.operation == Operation::kTensorLoad;
      const TensorCopy copy(event.map, event.tensor, loads);
      for (uint32_t i = 0; i < kTensorMapBytes; ++i)
        touch(event.tensor.map_address + i, false, kOfMap);
      for (uint32_t row = 0; row < copy.rows(); ++row) {
        const Span span = copy.GlobalRow(row);
        for (uint32_t i = 0; i < span.bytes; ++i) touch(span.address + i, !loads);
      }
    }
    if (!HasAddresses(event.operation) || event.shared) continue;
    const ProgramInstruction& instruction = program.instructions[event.pc];
    const bool loads =
        event.operation == Operation::kLoad || event.operation == Operation::kCopyLoad;
    const bool is_widened = loads && instruction.used_bytes != AllBytes(instruction.size);
    ForLanes(event.lanes, [&](int lane) {
      for (uint32_t i = 0; i < event.size; ++i) {
        if (is_widened && (instruction.used_bytes >> i & 1) == 0) continue;
        PageTruth& page = touch(event.addresses[lane] + i, !loads);
        if (HasValues(event.operation)) page.values.insert(event.values[lane]);
      }
    });
  }
  return truth;
}

bool Includes(const PageBytes& whole, PageBytes part) {
  part.Remove(whole);
  return part.empty();
}

// The shadow does not keep every value, so it may show one where there were several.
bool HasItsValue(const TouchedPage& page, const PageTruth& truth) {
  return page.value.has_value() ? truth.values.contains(*page.value) : truth.values.size() != 1;
}

// The whole lines of the page's loads.
PageBytes LinesRead(const Truth& truth, uint64_t page) {
  PageBytes::Dense lines;
  for (const auto& [key, use] : truth) {
    for (uint32_t line = 0; line < kLinesPerChunk && key.second == page && !use.writes; ++line) {
      if (use.bytes.lines[line].any()) lines.Add(line * kLineBytes, (line + 1) * kLineBytes);
    }
  }
  return PageBytes(lines);
}

void Compare(const Program& program, const EndedLaunch& launch, bool crowded, std::ostream& out) {
  const auto complain = [&](Truth::key_type key, const char* what) {
    out << "launch " << launch.tag << " site " << key.first << " page " << key.second << ": "
        << what << "\n";
  };
  const auto kin_of = [&](Truth::key_type key) {
    const std::vector<ProgramInstruction>& code = program.instructions;
    if (crowded) key.first = std::ranges::find(code, code.at(key.first)) - code.begin();
    return key;
  };
  Truth truth = TruthOf(program, launch.tag);
  std::map<Truth::key_type, PageBytes> found;
  std::map<uint64_t, PageBytes> marked;
  for (const SiteFootprint& site : launch.footprint) {
    for (const TouchedPage& page : site.pages) {
      const Truth::key_type key = {site.site + (site.type.traits.reads_map ? kOfMap : 0),
                                   page.page};
      if (site.site == kMarkedSite) {
        if (!Includes(LinesRead(truth, page.page), page.bytes)) complain(key, "has too many lines");
        marked[page.page] = page.bytes;
        continue;
      }
      const PageTruth& expected = truth[key];
      if (!Includes(PageBytes(expected.bytes), page.bytes)) complain(key, "has too many bytes");
      if (site.type.is_load() == expected.writes) complain(key, "has the wrong type");
      if (!HasItsValue(page, expected)) complain(key, "has the wrong value");
      found[kin_of(key)].Add(page.bytes);
    }
  }
  if (launch.forgot_accesses) return;
  for (const auto& [key, page] : truth) {
    PageBytes bytes(page.bytes);
    if (!page.writes) bytes.Remove(marked[key.second]);
    if (!Includes(found[kin_of(key)], bytes)) complain(key, "lacks bytes");
  }
}

}  // namespace

std::string FootprintDifferences(const Program& program, const EngineRun& run,
                                 const FootprintLeeway& leeway) {
  std::ostringstream out;
  for (const EndedLaunch& launch : run.ended) {
    if (!launch.lost_footprint) {
      Compare(program, launch, leeway.crowded, out);
    } else if (!leeway.may_lose || !launch.footprint.empty()) {
      out << "launch " << launch.tag << " lost its footprint\n";
    }
  }
  return out.str();
}

}  // namespace warpsan
