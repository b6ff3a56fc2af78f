// Frames as the locations and stacks of SARIF.

#ifndef WARPSAN_HOST_OUTPUT_SARIF_LOCATIONS_H_
#define WARPSAN_HOST_OUTPUT_SARIF_LOCATIONS_H_

#include <filesystem>
#include <string>
#include <unordered_map>
#include <vector>

#include "host/output/json_text.h"
#include "host/report/call_sites.h"
#include "host/report/report.h"

namespace warpsan {

// `text` with what SARIF would take for a placeholder or a link escaped.
std::string SarifText(const std::string& text);
JsonText SarifMessage(const std::string& text);

class SarifLocations {
 public:
  // Files under `base` are named relative to it. It may be empty.
  explicit SarifLocations(const std::filesystem::path& base);

  // The run's originalUriBaseIds.
  JsonText Bases() const;

  // `id` is what a message's link refers to, or 0. `shown` gives the snippets, and may be null.
  //
  // Code scanning refuses a file in which a result or a related location names no line. So this
  // gives a frame without one the place of the first of `hosts` that has one, or else a stand-in.
  JsonText Location(const Frame& frame, const std::string& message, int id, const ShownLine* shown,
                    const std::vector<HostFrame>& hosts);

  JsonText Stack(const std::string& message, const std::vector<Frame>& frames);

 private:
  const JsonText& Artifact(const std::string& file);
  JsonText Physical(const std::string& file, int line, const ShownLine* shown);

  std::filesystem::path base_;
  std::unordered_map<std::string, JsonText> artifacts_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_SARIF_LOCATIONS_H_
