#include "host/triage/suppression_writer.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <system_error>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "host/base/kernel_name.h"
#include "host/base/text.h"
#include "host/report/call_sites.h"
#include "host/report/fingerprint.h"
#include "host/report/grouping.h"
#include "host/report/wording.h"
#include "host/triage/pattern.h"

namespace warpsan {
namespace {

constexpr char kHeader[] =
    "# Suppressions for warpsan. Each entry hides one kind of race between two sites.\n"
    "# Say above each entry that you keep why its race is harmless.\n";

// From the root of its repository, which every checkout shares. Outside one, only its name.
std::string PortablePath(const std::string& file) {
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  for (auto root = path.parent_path(); root.is_absolute() && root.has_relative_path();
       root = root.parent_path()) {
    std::error_code ignored;
    if (exists(root / ".git", ignored)) return path.lexically_relative(root);
  }
  return path.has_filename() ? path.filename() : path;
}

class SiteWriter {
 public:
  std::string Site(const ReportedAccess& access) {
    std::string site = LineOf(access).is_call ? Call(access) : Place(access.path.location());
    const std::string node = NodeOf(access);
    return node.empty() ? site : absl::StrCat(site, kTermSeparator, "node=", node);
  }

 private:
  std::string Place(const Frame& frame) {
    if (!frame.has_line()) {
      return absl::StrCat(Escape(frame.function.empty() ? kUnnamedCode : frame.function), "+0x",
                          absl::Hex(frame.offset));
    }
    std::string& path = paths_[frame.file];
    if (path.empty()) path = Escape(PortablePath(frame.file));
    return absl::StrCat(path, ":", frame.line);
  }

  std::string Call(const ReportedAccess& access) {
    const CallSite& call = *CallLineOf(access);
    std::string site = "call=" + Place(FrameOf(call.frame));
    if (const auto& other = call.inner.has_value() ? call.inner : call.caller) {
      absl::StrAppend(&site, kTermSeparator, Place(FrameOf(*other)));
    }
    if (access.is_graph_kernel()) {
      absl::StrAppend(&site, kTermSeparator,
                      "kernel=", Escape(BriefName(access.operation->kernel)));
    }
    return site;
  }

  absl::flat_hash_map<std::string, std::string> paths_;
};

std::string CommentFor(const Report& report, HazardKind kind) {
  std::string comment = "# " + std::string(NameOf(LevelOf(kind)));
  if (!report.kernel.empty()) comment += " in " + Printable(BriefName(report.kernel));
  for (const ReportedAccess& access : report.accesses) {
    absl::StrAppend(&comment, "\n#   ", DescribeOperation(access.type), " at ",
                    Printable(PlaceOf(access)));
    const std::optional<std::string>& source = LineOf(access).source;
    if (!source.has_value()) continue;
    const size_t indent = std::min(source->size(), source->find_first_not_of(" \t"));
    absl::StrAppend(&comment, ": ", Printable(source->substr(indent)));
  }
  return comment;
}

}  // namespace

std::string FormatSuppressions(const RunResult& result) {
  SiteWriter writer;
  std::map<std::pair<std::string, std::string>, std::string> comments;  // By sites, then kind.
  for (const Report* pair : PairsOf(result.reports)) {
    const Report& report = *pair;
    if (report.standing != Standing::kNew || report.level() == Level::kInfo) continue;
    const auto [a, b] =
        std::minmax({writer.Site(report.accesses[0]), writer.Site(report.accesses[1])});
    std::vector<HazardKind> kinds = report.other_kinds;
    kinds.push_back(report.kind);
    for (const HazardKind kind : kinds) {
      comments.try_emplace({absl::StrCat(a, kPairSeparator, b), std::string(NameOf(kind))},
                           CommentFor(report, kind));
    }
  }
  std::string text = kHeader;
  for (const auto& [entry, comment] : comments) {
    absl::StrAppend(&text, "\n", comment, "\n", entry.second, ": ", entry.first, "\n");
  }
  return text;
}

}  // namespace warpsan
