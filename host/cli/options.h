// The command line.

#ifndef WARPSAN_HOST_CLI_OPTIONS_H_
#define WARPSAN_HOST_CLI_OPTIONS_H_

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "host/collector/gpu_set.h"
#include "host/report/exit_status.h"
#include "host/report/vocabulary.h"

namespace warpsan {

struct ReportOptions {
  Level level = Level::kWarning;
  bool colour = false;
  bool verbose = false;
  std::optional<std::filesystem::path> json;
  std::vector<std::filesystem::path> source_roots;
  ExitPolicy exit;
};

struct RunOptions {
  ReportOptions report;
  MemoryOptions memory;
  std::optional<std::filesystem::path> record;
  std::vector<std::string> command;  // Not empty.
};

struct ReplayOptions {
  ReportOptions report;
  std::optional<size_t> memory_limit;
  std::filesystem::path recording;
};

struct InspectOptions {
  std::optional<std::filesystem::path> json;
  std::filesystem::path file;
};

// Help, the version or a usage error has been printed.
struct EarlyExit {
  int status;
};

using Parsed = std::variant<RunOptions, ReplayOptions, InspectOptions, EarlyExit>;

// `arguments` leaves out the program's name.
Parsed ParseOptions(std::vector<std::string> arguments);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_OPTIONS_H_
