// The command line.

#ifndef WARPSAN_HOST_CLI_OPTIONS_H_
#define WARPSAN_HOST_CLI_OPTIONS_H_

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "host/collector/gpu_set.h"
#include "host/collector/selection.h"
#include "host/report/exit_status.h"
#include "host/report/printer.h"
#include "shadow/trace/optimizations.h"

namespace warpsan {

enum class OutputFormat : uint8_t { kJson, kSarif, kJunit, kHtml, kSuppressions, kBaseline };

struct ReportOptions {
  // The log and the outputs.
  std::vector<std::filesystem::path> WrittenFiles() const;

  PrintOptions print;
  Level detect_level = Level::kInfo;  // Lesser races are not even counted.
  bool verbose = false;
  bool progress = true;
  std::optional<bool> colour;  // As asked for. `print` has the outcome.
  std::optional<std::filesystem::path> log;
  std::map<OutputFormat, std::filesystem::path> outputs;
  std::vector<std::filesystem::path> suppressions;
  std::optional<std::filesystem::path> baseline;
  bool reports_library_races = false;
  bool allows_incomplete = false;
  std::vector<std::filesystem::path> source_roots;
  ExitPolicy exit;
  std::vector<std::string> ignored;  // Options of racecheck that the user may miss the effect of.
};

// These are outside --help.
struct DeveloperOptions {
  Optimizations optimizations;
  bool timers = false;
};

struct RunOptions {
  ReportOptions report;
  MemoryOptions memory;
  Selection selection;
  DeveloperOptions developer;
  std::optional<std::chrono::duration<double>> timeout;
  std::optional<std::filesystem::path> record;
  uint32_t runs = 1;
  uint32_t first_seed = 0;           // Of the schedules. 0 for none.
  std::vector<std::string> command;  // Not empty.
};

struct ProvokeOptions {
  RunOptions run;
  std::filesystem::path report;
  std::string race;  // Its number or fingerprint. Empty for all.
};

struct ReplayOptions {
  ReportOptions report;
  std::optional<size_t> memory_limit;
  std::optional<size_t> read_shadow_bytes;
  DeveloperOptions developer;
  std::filesystem::path recording;
};

struct MergeOptions {
  ReportOptions report;
  std::vector<std::filesystem::path> shards;  // Not empty.
  size_t expected_shards = 0;                 // 0 for any number.
};

struct InspectOptions {
  std::optional<std::filesystem::path> json;
  std::filesystem::path file;
};

struct DoctorOptions {
  std::optional<int> trial_gpu;  // Set in the process that the doctor has checked.
};

// Help, the version, a completion script or a usage error has been printed.
struct EarlyExit {
  int status;
};

using Parsed = std::variant<RunOptions, ProvokeOptions, ReplayOptions, MergeOptions, InspectOptions,
                            DoctorOptions, EarlyExit>;

// `arguments` leaves out the program's name.
Parsed ParseOptions(std::vector<std::string> arguments);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_OPTIONS_H_
