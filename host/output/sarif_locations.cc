#include "host/output/sarif_locations.h"

#include <algorithm>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace warpsan {
namespace {

using Json = JsonText;

constexpr const char* kBaseId = "SRCROOT";
constexpr const char* kStandIn = "no-line-information";

std::string PercentEncoded(const std::string& path) {
  std::string uri;
  for (const char c : path) {
    if (absl::ascii_isalnum(c) || std::string_view("/-._~").find(c) != std::string_view::npos) {
      uri += c;
    } else {
      absl::StrAppendFormat(&uri, "%%%02X", static_cast<uint8_t>(c));
    }
  }
  return uri;
}

Json Snippet(const std::string& text) { return Json::Object({{"text", text}}); }

Json Region(int line, const ShownLine* shown) {
  const bool has_source = shown != nullptr && shown->source.has_value();
  return Json::Object({{"startLine", std::max(line, 1)},
                       {"snippet", has_source ? Snippet(*shown->source) : Json::Absent()}});
}

// It must hold the region, and more.
Json ContextRegion(int line, const ShownLine* shown) {
  if (shown == nullptr || shown->excerpt.lines.size() < 2) return Json::Absent();
  const int64_t first = shown->excerpt.first_line;
  const int64_t last = first + std::ssize(shown->excerpt.lines) - 1;
  if (first < 1 || line < first || line > last) return Json::Absent();
  return Json::Object({{"startLine", first},
                       {"endLine", last},
                       {"snippet", Snippet(absl::StrJoin(shown->excerpt.lines, "\n"))}});
}

Json LocationOf(const Frame& frame, const Json& physical, const std::string& message, int id) {
  const std::string name = frame.has_line() ? frame.function : FullLocation(frame);
  const Json logical =
      name.empty()
          ? Json::Absent()
          : Json::Array({Json::Object({{"fullyQualifiedName", name}, {"kind", "function"}})});
  return Json::Object({{"id", id == 0 ? Json::Absent() : Json(id)},
                       {"physicalLocation", physical},
                       {"logicalLocations", logical},
                       {"message", message.empty() ? Json::Absent() : SarifMessage(message)}});
}

}  // namespace

std::string SarifText(const std::string& text) {
  std::string escaped;
  escaped.reserve(text.size());
  for (const char c : text) {
    if (c == '{' || c == '}') escaped += c;
    if (c == '[' || c == ']' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

Json SarifMessage(const std::string& text) { return Json::Object({{"text", SarifText(text)}}); }

SarifLocations::SarifLocations(const std::filesystem::path& base) {
  std::error_code ignored;
  if (!base.empty()) base_ = (std::filesystem::absolute(base, ignored) / "").lexically_normal();
}

Json SarifLocations::Bases() const {
  if (base_.empty()) return Json::Absent();
  return Json::Object({{kBaseId, Json::Object({{"uri", "file://" + PercentEncoded(base_)}})}});
}

const Json& SarifLocations::Artifact(const std::string& file) {
  const auto [entry, is_new] = artifacts_.try_emplace(file);
  if (!is_new) return entry->second;
  const std::string path = (base_ / file).lexically_normal();
  if (!base_.empty() && path.starts_with(base_.native())) {
    return entry->second =
               Json::Object({{"uri", PercentEncoded(path.substr(base_.native().size()))},
                             {"uriBaseId", kBaseId}});
  }
  return entry->second = Json::Object(
             {{"uri", (path.starts_with('/') ? "file://" : "") + PercentEncoded(path)}});
}

Json SarifLocations::Physical(const std::string& file, int line, const ShownLine* shown) {
  return Json::Object({{"artifactLocation", Artifact(file)},
                       {"region", Region(line, shown)},
                       {"contextRegion", ContextRegion(line, shown)}});
}

Json SarifLocations::Location(const Frame& frame, const std::string& message, int id,
                              const ShownLine* shown, const std::vector<HostFrame>& hosts) {
  if (frame.has_line())
    return LocationOf(frame, Physical(frame.file, frame.line, shown), message, id);
  const auto host =
      std::ranges::find_if(hosts, [](const HostFrame& one) { return !one.file.empty(); });
  return LocationOf(frame,
                    host != hosts.end() ? Physical(host->file, host->line, nullptr)
                                        : Physical(kStandIn, 1, nullptr),
                    message, id);
}

Json SarifLocations::Stack(const std::string& message, const std::vector<Frame>& frames) {
  if (frames.empty()) return Json::Absent();
  const auto stack_frame = [&](const Frame& frame) {
    return Json::Object(
        {{"location",
          LocationOf(frame,
                     frame.has_line() ? Physical(frame.file, frame.line, nullptr) : Json::Absent(),
                     "", 0)}});
  };
  return Json::Object(
      {{"message", SarifMessage(message)}, {"frames", Json::Array(frames, stack_frame)}});
}

}  // namespace warpsan
