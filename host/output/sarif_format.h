// A run as SARIF 2.1.0, which code-scanning services and editors read.

#ifndef WARPSAN_HOST_OUTPUT_SARIF_FORMAT_H_
#define WARPSAN_HOST_OUTPUT_SARIF_FORMAT_H_

#include <filesystem>
#include <string>

#include "host/report/report.h"

namespace warpsan {

// Files under `base` get relative URIs, which those services need to find them in a repository.
std::string FormatSarif(const RunResult& result, const std::filesystem::path& base);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_SARIF_FORMAT_H_
