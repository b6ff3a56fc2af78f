#include "host/cli/racecheck_options.h"

#include <algorithm>
#include <array>

#include "host/cli/option_kinds.h"

namespace warpsan {
namespace {

constexpr const char* kGroup = "Options from racecheck (its others are accepted and ignored)";
constexpr const char* kHidden = "";

// They tune racecheck's own machinery or its wording, or belong to another tool.
constexpr auto kIdleFlags = std::to_array<const char*>(
    {"--check-cache-control", "--check-optix", "--check-optix-leaks",
     "--detect-missing-module-unload", "--ignore-getprocaddress-notfound",
     "--print-session-details", "--save-session-details", "--support-32bit",
     "--track-unused-memory"});
constexpr auto kIdleOptions = std::to_array<const char*>({"--backtrace-short",
                                                          "--check-api-memory-access",
                                                          "--check-device-heap",
                                                          "--check-tensor-ops",
                                                          "--coredump-behavior",
                                                          "--coredump-name",
                                                          "--destroy-on-device-error",
                                                          "--force-synchronization-limit",
                                                          "--initcheck-address-space",
                                                          "--injection-path",
                                                          "--injection-path32",
                                                          "--launch-timeout",
                                                          "--leak-check",
                                                          "--max-connections",
                                                          "--missing-barrier-init-is-fatal",
                                                          "--num-callers-device",
                                                          "--num-callers-host",
                                                          "--num-cuda-barriers",
                                                          "--nvtx",
                                                          "--padding",
                                                          "--port",
                                                          "--racecheck-continue-on-deadlock",
                                                          "--racecheck-indirect-barrier-dependency",
                                                          "--racecheck-num-workers",
                                                          "--racecheck-report",
                                                          "--report-api-errors",
                                                          "--report-device-side-allocation-failure",
                                                          "--show-backtrace",
                                                          "--strip-paths",
                                                          "--track-stream-ordered-races",
                                                          "--unused-memory-threshold",
                                                          "--unused-shared-memory-report-limit"});

// A script may rely on these.
constexpr auto kMissedFlags = std::to_array<const char*>(
    {"--force-blocking-launches", "--generate-coredump", "--kill", "--xml"});

struct MissedOption {
  const char* name;
  const char* unless;  // The value that asks for what warpsan does anyway.
};
constexpr auto kMissedOptions = std::to_array<MissedOption>({
    {"--check-bulk-copy", "yes"},
    {"--check-warpgroup-mma", "yes"},
    {"--language", "c"},
    {"--mode", "launch-and-attach"},
    {"--prefix", "========="},
    {"--preload-library", ""},
    {"--print-level", "warn"},
    {"--racecheck-deadlock-timeout", "0"},
    {"--racecheck-memcpy-async", "yes"},
    {"--racecheck-trace-sync", "no"},
    {"--read", ""},
    {"--save", ""},
});

bool MeanTheSame(const std::string& a, const std::string& b) {
  bool first = false;
  bool second = false;
  return a == b || (absl::SimpleAtob(a, &first) && absl::SimpleAtob(b, &second) && first == second);
}

void AddIgnored(CLI::App& app, std::vector<std::string>& missed) {
  const auto miss = [&missed](const std::string& text) {
    if (std::ranges::count(missed, text) == 0) missed.push_back(text);
  };
  for (const char* name : kIdleFlags) app.add_flag(name)->take_last()->group(kHidden);
  for (const char* name : kIdleOptions) app.add_option(name)->take_last()->group(kHidden);
  for (const char* name : kMissedFlags) {
    app.add_flag_callback(name, [=] { miss(name); })->group(kHidden);
  }
  for (const MissedOption& option : kMissedOptions) {
    const auto take = [=](const std::string& value) {
      if (!MeanTheSame(value, option.unless)) miss(option.name + (" " + value));
      return absl::OkStatus();
    };
    AddValue(app, option.name, "", take, "")->group(kHidden);
  }
}

}  // namespace

void AddRacecheckOptions(CLI::App& app, ReportOptions& options) {
  PrintOptions& print = options.print;
  const auto tool = [&print](const std::string& name) {
    print.racecheck = true;
    if (CLI::detail::to_lower(name) == "racecheck") return absl::OkStatus();
    return absl::InvalidArgumentError("warpsan stands in for racecheck only; for '" + name +
                                      "', run compute-sanitizer");
  };
  const auto detect = [&options](Level level) {
    options.print.level = level;
    options.detect_level = level == Level::kError ? level : Level::kInfo;
  };
  for (CLI::Option* option : {
           AddValue(app, "--tool", "racecheck", tool,
                    "Also print the lines that scripts look for in racecheck's output"),
           AddOutput(
               app, "--log-file", [&options](const auto& path) { options.log = path; },
               "Write the text here, not to standard error", UnsetVariable::kIsEmpty),
           AddCount(app, "--print-limit", print.limit,
                    "Print at most N reports (default: 100; 0 for all)"),
           app.add_flag("-q,--quiet", print.quiet,
                        "Print nothing unless there is a race or the check fails"),
           AddChoice<NameStyle>(
               app, "--demangle",
               {{"full", NameStyle::kFull},
                {"simple", NameStyle::kSimple},
                {"no", NameStyle::kMangled}},
               [&print](NameStyle style) { print.names = style; },
               "How kernels are named (default: in full, unless long)"),
           AddChoice<Level>(
               app, "--racecheck-detect-level",
               {{"info", Level::kInfo}, {"warn", Level::kWarning}, {"error", Level::kError}},
               detect, "Like --level; with error, warnings do not count"),
           AddYesNo(app, "--require-cuda-init", options.exit.require_launch,
                    "With no, a run with nothing to check may pass"),
           AddYesNo(app, "--check-exit-code", print.tell_program_status,
                    "With no, --tool adds no error line if the program fails"),
       }) {
    option->group(kGroup);
  }
  AddIgnored(app, options.ignored);
}

void AddRacecheckOptions(CLI::App& app, Selection& selection) {
  for (CLI::Option* option : {
           AddValue(app, "--kernel-name", "FILTER",
                    std::bind_front(&NameFilter::AddKernels, &selection.kernels),
                    "Check only these kernels: kne=NAME, kns=PART or regex=..., mangled"),
           AddValue(app, "--kernel-name-exclude", "FILTER",
                    std::bind_front(&NameFilter::AddKernels, &selection.excluded_kernels),
                    "Do not check these kernels"),
           AddCount(app, "-s,--launch-skip", selection.launch_skip,
                    "Do not check the first N launches of those kernels"),
           AddCount(app, "-c,--launch-count", selection.launch_count,
                    "Then check only N launches (default: 0, all)"),
           AddChoice<bool>(
               app, "--target-processes", {{"all", false}, {"application-only", true}},
               [&selection](bool only) { selection.root_only = only; },
               "Whether the program's children are checked (default: all)"),
           AddValue(app, "--target-processes-filter", "LIST",
                    std::bind_front(&NameFilter::AddProcesses, &selection.processes),
                    "Check only these programs: NAME or regex:..."),
       }) {
    option->group(kGroup);
  }
}

}  // namespace warpsan
