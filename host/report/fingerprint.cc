#include "host/report/fingerprint.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "host/base/kernel_name.h"
#include "host/base/source_origin.h"
#include "host/report/call_sites.h"

namespace warpsan {
namespace {

constexpr size_t kNone = std::string_view::npos;

uint64_t Fnv1a(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : bytes) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return hash;
}

// nvcc puts hashes that differ between builds into the namespaces that it invents. Demangling drops
// them, but a name may be too long for that.
std::string WithoutBuildHashes(const std::string& function) {
  if (function.find("_GLOBAL__N_") == kNone && function.find("_INTERNAL_") == kNone) {
    return function;
  }
  constexpr ptrdiff_t kHashDigits = 8;
  std::vector<std::string> parts = absl::StrSplit(function, '_');
  for (std::string& part : parts) {
    const auto end = std::ranges::find_if_not(part, absl::ascii_isxdigit);
    if (end - part.begin() >= kHashDigits) part.erase(part.begin(), part.begin() + kHashDigits);
  }
  return absl::StrJoin(parts, "_");
}

// Inductor numbers its kernels in the order in which it writes them.
std::string WithoutNumber(const std::string& function) {
  return function.substr(0, function.find_last_not_of("0123456789") + 1);
}

// Which parts of an access name its site.
struct SiteParts {
  SiteParts(const ReportedAccess& access, Naming naming)
      : call(naming == Naming::kByCalls ? CallLineOf(access) : nullptr),
        has_location(call == nullptr ||
                     (!access.is_host_call() && HasWrittenLine(access.path.location()))) {}

  const CallSite* call;  // May be null.
  bool has_location;
};

// Both sites, sorted. `name` gives the text for a frame.
template <typename NameFrame>
PairKey NameSites(const Report& report, Naming naming, NameFrame name) {
  const auto name_site = [&](const ReportedAccess& access) {
    const SiteParts parts(access, naming);
    std::vector<std::string> names;
    if (parts.has_location) {
      names.push_back(name(access.path.location()));
    } else if (access.is_graph_kernel()) {
      // All kernels of a graph have one call.
      names.push_back(WithoutNumber(WithoutBuildHashes(Demangle(access.operation->kernel))));
    }
    if (const CallSite* call = parts.call) {
      if (call->inner.has_value()) names.push_back(name(FrameOf(*call->inner)));
      names.push_back(name(FrameOf(call->frame)));
      if (call->caller.has_value()) names.push_back(name(FrameOf(*call->caller)));
    }
    const std::string node = NodeOf(access);
    return absl::StrJoin(names, " from ") + (node.empty() ? "" : " node " + node);
  };
  return std::minmax({name_site(report.accesses[0]), name_site(report.accesses[1])});
}

bool IsNameless(const Frame& frame, Naming naming) {
  return naming == Naming::kByCalls && OriginOfSource(frame.file) == SourceOrigin::kGenerated;
}

std::string StableFileName(const Frame& frame, Naming naming) {
  if (IsNameless(frame, naming)) return "<generated " + WithoutNumber(frame.function) + ">";
  return frame.file.substr(frame.file.rfind('/') + 1);
}

std::string StablePlace(const Frame& frame, Naming naming) {
  return frame.has_line()
             ? absl::StrCat(StableFileName(frame, naming), ":", frame.line)
             : absl::StrCat(WithoutBuildHashes(frame.function), "+0x", absl::Hex(frame.offset));
}

std::string IdentityOf(const Frame& frame, const SourceFiles& sources, Naming naming) {
  if (!frame.has_line()) return StablePlace(frame, naming);
  // Namespaces are left out, as libraries put their version and architectures into them.
  const std::string function = PlainName(frame.function);
  const std::optional<LineIdentity> line =
      sources.Identify(frame.file, frame.line, function.substr(function.rfind(':') + 1));
  if (!line.has_value()) return StablePlace(frame, naming);
  return absl::StrCat(StableFileName(frame, naming), "\n",
                      IsNameless(frame, naming) ? "" : line->function, "\n", line->code, "\n",
                      line->earlier_twins);
}

}  // namespace

PairKey KeyOf(const CallPath& a, const CallPath& b) {
  return std::minmax({FullLocation(a.location()), FullLocation(b.location())});
}

PairKey KeyOf(const Report& report, Naming naming) {
  return NameSites(report, naming, [&](const Frame& frame) {
    return IsNameless(frame, naming) ? StablePlace(frame, naming) : FullLocation(frame);
  });
}

std::string FingerprintOf(const Report& report, const SourceFiles& sources, Naming naming) {
  const auto [first, second] = NameSites(
      report, naming, [&](const Frame& frame) { return IdentityOf(frame, sources, naming); });
  const uint64_t hash = Fnv1a(absl::StrCat(first.size(), " ", first, second));
  return absl::StrCat(absl::Hex(hash, absl::kZeroPad16));
}

bool LacksSource(const Report& report, Naming naming) {
  return report.fingerprint.empty() ||
         std::ranges::any_of(report.accesses, [&](const ReportedAccess& access) {
           const SiteParts parts(access, naming);
           return (parts.has_location && !access.source.has_value()) ||
                  (parts.call != nullptr && !parts.call->source.has_value());
         });
}

std::array<std::string, 2> StablePlaces(const Report& report, Naming naming) {
  const auto [first, second] =
      NameSites(report, naming, [&](const Frame& frame) { return StablePlace(frame, naming); });
  return {first, second};
}

std::string NodeOf(const ReportedAccess& access) {
  if (!access.is_host_call() || !access.operation->launch.is_graph_node()) return "";
  return absl::StrJoin(access.operation->launch.queue->node->path, ".");
}

std::string PlainName(std::string_view function) {
  std::string name;
  int angles = 0;
  int brackets = 0;  // Between these, `<` and `>` may be comparisons.
  for (size_t at = 0; at < function.size(); ++at) {
    const char c = function[at];
    if (angles + brackets == 0 && (name == "operator" || name.ends_with("::operator")) &&
        absl::ascii_ispunct(c) && c != '_' && c != ':') {
      const std::string_view rest = function.substr(at);
      const size_t length = rest.starts_with("()") ? 2 : rest.find_first_of("( ", 1);
      name += rest.substr(0, length);
      at += std::min(length, rest.size()) - 1;
    } else if (c == '(' || c == '{' || c == '[') {
      ++brackets;
    } else if (brackets > 0) {
      if (c == ')' || c == '}' || c == ']') --brackets;
    } else if (c == '<') {
      ++angles;
    } else if (angles > 0) {
      if (c == '>') --angles;
    } else {
      name += c;
    }
  }
  std::vector<std::string> parts = absl::StrSplit(name, "::", absl::SkipEmpty());
  for (std::string& part : parts) part.resize(std::min(part.size(), part.find(' ')));
  return absl::StrJoin(parts, "::");
}

}  // namespace warpsan
