#include "host/report/provocation_text.h"

#include <bit>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "host/base/text.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

// The program's type is not known. Bits that would make a huge integer are more likely a float.
std::string DescribeValue(uint64_t bits, uint32_t bytes) {
  constexpr int64_t kLargestPlainInteger = 1 << 24;
  const uint32_t unused = 64 - 8 * bytes;
  const int64_t integer = static_cast<int64_t>(bits << unused) >> unused;
  if (integer > -kLargestPlainInteger && integer < kLargestPlainInteger)
    return absl::StrCat(integer);
  const double real = bytes == sizeof(float) ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                             : std::bit_cast<double>(bits);
  return absl::StrFormat("0x%x (%g as a float)", bits, real);
}

std::string DescribeOrder(const Report& report, int first) {
  const Provocation& provocation = *report.provocation;
  const ProvokedRun& run = provocation.runs.at(first);
  const ReportedAccess& access = report.accesses.at(first);
  std::vector<std::string> facts;
  if (run.value.has_value()) {
    facts.push_back((report.accesses[1].type.is_load() ? "the read saw " : "memory kept ") +
                    DescribeValue(*run.value, provocation.bytes));
  }
  facts.push_back(absl::StrCat("status ", run.status));
  if (run.output.has_value()) facts.push_back("output \"" + Printable(*run.output) + "\"");
  const bool are_alike = report.accesses[0].type.operation() == report.accesses[1].type.operation();
  const char* which = !are_alike ? "" : first == 0 ? "first " : "second ";
  return absl::StrCat("with the ", which, OperationName(access.type), " at ",
                      Printable(ShortLocation(access.path.location())),
                      " ahead: ", absl::StrJoin(facts, "; "));
}

const char* ConclusionOf(Provocation::Outcome outcome) {
  switch (outcome) {
    case Provocation::Outcome::kDiffered:
      return "the order matters, so this race can go wrong";
    case Provocation::Outcome::kSame:
      return "nothing differed, which proves nothing: other data may tell the orders apart";
    case Provocation::Outcome::kNeverMet:
      return "neither access came while the other was held, which proves nothing: they may keep "
             "their order in time, and still lack the fence or wait that memory needs";
    case Provocation::Outcome::kNotReached:
      return "an access was not made again, which proves nothing: give the command, the build and "
             "the input that made the report";
    case Provocation::Outcome::kCannotHold:
      break;
  }
  return "these two cannot be held apart, which proves nothing";
}

}  // namespace

std::vector<std::string> DescribeProvocation(const Report& report) {
  if (!report.provocation.has_value()) return {};
  std::vector<std::string> lines;
  if (!report.provocation->runs.empty())
    lines = {DescribeOrder(report, 0), DescribeOrder(report, 1)};
  lines.emplace_back(ConclusionOf(report.provocation->outcome));
  return lines;
}

}  // namespace warpsan
