#include "host/report/fingerprint.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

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

std::string NodeSuffix(const ReportedAccess& access) {
  const std::string node = NodeOf(access);
  return node.empty() ? "" : " node " + node;
}

std::string IdentityOf(const ReportedAccess& access, const SourceFiles& sources) {
  const Frame& frame = access.path.location();
  if (!frame.has_line()) return StablePlace(access);
  // Namespaces are left out, as libraries put their version and architectures into them.
  const std::string function = PlainName(frame.function);
  const std::optional<LineIdentity> line =
      sources.Identify(frame.file, frame.line, function.substr(function.rfind(':') + 1));
  if (!line.has_value()) return StablePlace(access);
  return absl::StrCat(std::filesystem::path(frame.file).filename().string(), "\n", line->function,
                      "\n", line->code, "\n", line->earlier_twins, NodeSuffix(access));
}

}  // namespace

std::string FingerprintOf(const Report& report, const SourceFiles& sources) {
  const auto [first, second] = std::minmax(
      {IdentityOf(report.accesses[0], sources), IdentityOf(report.accesses[1], sources)});
  const uint64_t hash = Fnv1a(absl::StrCat(first.size(), " ", first, second));
  return absl::StrCat(absl::Hex(hash, absl::kZeroPad16));
}

std::string StablePlace(const ReportedAccess& access) {
  const Frame& frame = access.path.location();
  const std::string place =
      frame.has_line()
          ? absl::StrCat(frame.file.substr(frame.file.rfind('/') + 1), ":", frame.line)
          : absl::StrCat(WithoutBuildHashes(frame.function), "+0x", absl::Hex(frame.offset));
  return place + NodeSuffix(access);
}

std::string NodeOf(const ReportedAccess& access) {
  if (!access.is_host_call()) return "";
  const std::optional<ReportedQueue>& queue = access.operation->launch.queue;
  return queue.has_value() && queue->node.has_value() ? absl::StrJoin(queue->node->path, ".") : "";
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
