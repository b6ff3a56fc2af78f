#include "host/cli/options.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "absl/strings/str_split.h"
#include "host/base/text.h"
#include "host/cli/arguments.h"
#include "host/cli/completion.h"
#include "host/cli/environment.h"
#include "host/cli/option_kinds.h"
#include "host/cli/racecheck_options.h"
#include "host/engine/switches.h"

namespace warpsan {
namespace {

constexpr const char* kUsage = R"(Usage: warpsan [OPTIONS] [--] PROGRAM [ARGUMENTS...]
       warpsan provoke REPORT PROGRAM...    run each race's accesses in both orders
       warpsan replay [OPTIONS] FILE        check a recording, with no GPU
       warpsan merge [OPTIONS] FILE...      join the JSON reports of several runs
       warpsan inspect [OPTIONS] FILE       list a program's kernels
       warpsan doctor                       say what this machine lacks
       warpsan completion bash|zsh          print a script for the shell
)";

constexpr const char* kFooter =
    R"(In the name of an output, %p is the process id, %h the host and %q{NAME} a variable.

Examples:
  warpsan ./app input.dat                   build it with -lineinfo for source lines
  warpsan --html races.html pytest -n 4     check every CUDA process of a command
  warpsan --write-baseline known.txt ./app  accept today's races, then fail only on new ones:
  warpsan --baseline known.txt ./app
  warpsan --schedules 8 ./app               also try other orders of blocks, warps and streams
  mpirun -n 8 warpsan --json 'rank.%h.%p.json' ./app
  warpsan merge --shards 8 --sarif races.sarif rank.*.json
  warpsan --tool racecheck --kernel-name kns=reduce --error-exitcode 1 ./app

Exit status, first match first:
  2 bad usage; 126, 127 the program cannot be run; the program's own if it failed;
  66 a race was reported; 125 the check failed, or left something unchecked; otherwise 0.)";

// CLI11's own usage line cannot show a command that it does not parse.
class UsageFormatter : public CLI::Formatter {
 public:
  explicit UsageFormatter(std::string usage) : usage_(std::move(usage)) { column_width(32); }
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return usage_;
  }

 private:
  std::string usage_;
};

std::unique_ptr<CLI::App> MakeApp(const char* description, std::string usage) {
  auto app = std::make_unique<CLI::App>(description, "warpsan");
  app->formatter(std::make_shared<UsageFormatter>(std::move(usage)));
  app->option_defaults()->take_last();
  return app;
}

bool IsTerminal() { return isatty(STDERR_FILENO) != 0 && Variable("TERM") != "dumb"; }

void AddSize(CLI::App& app, const char* name, std::optional<size_t>& target, size_t least,
             const char* least_text, const char* help) {
  const auto take = [=, &target](const std::string& text) {
    std::string digits = text;
    try {
      CLI::AsSizeValue(false)(digits);
    } catch (const CLI::ValidationError&) {
      digits.clear();
    }
    // Signed, as CLI11 may wrap a negative number round.
    int64_t bytes = 0;
    if (!absl::SimpleAtoi(digits, &bytes)) {
      return absl::InvalidArgumentError("'" + text + "' is no whole size, such as 1536M or 4G");
    }
    if (std::cmp_less(bytes, least)) {
      return absl::InvalidArgumentError(std::string("the least is ") + least_text);
    }
    target = bytes;
    return absl::OkStatus();
  };
  AddValue(app, name, "SIZE", take, help);
}

void AddReadShadow(CLI::App& app, std::optional<size_t>& target) {
  AddSize(app, "--read-shadow", target, 0, "0",
          "Past this much shadow, only mark reads (default: near the memory limit)");
}

// These are for warpsan's own developers, so --help leaves them out.
void AddSwitches(CLI::App& app, DeveloperOptions& options) {
  app.add_flag("--timers", options.timers)->group("");
  const auto disable = [&target = options.optimizations](const std::string& list) {
    for (const std::string& name : std::vector<std::string>(absl::StrSplit(list, ','))) {
      const auto* found = std::ranges::find(kOptimizationNames, name);
      if (name == "all") {
        target = Optimizations::None();
      } else if (found != std::end(kOptimizationNames)) {
        target.Disable(static_cast<Optimization>(found - kOptimizationNames));
      } else {
        return absl::InvalidArgumentError("'" + name + "' is not among --list-optimizations");
      }
    }
    return absl::OkStatus();
  };
  AddValue(app, "--disable", "NAMES", disable, "")->group("");
  app.add_flag_callback("--list-optimizations",
                        [] {
                          for (const char* name : kOptimizationNames) std::cout << name << '\n';
                          throw CLI::Success();
                        })
      ->group("");
}

void AddOutputs(CLI::App& app, ReportOptions& options) {
  const auto add = [&](const char* name, OutputFormat format, const char* help) {
    AddOutput(
        app, name, [&options, format](const auto& path) { options.outputs[format] = path; }, help);
  };
  add("--json", OutputFormat::kJson, "Also write the reports and the summary as JSON");
  add("--sarif", OutputFormat::kSarif, "... as SARIF 2.1.0, for code scanning");
  add("--junit", OutputFormat::kJunit, "... as JUnit XML, for a CI service's list of tests");
  add("--html", OutputFormat::kHtml, "... as one page, with source and timelines");
  add("--write-suppressions", OutputFormat::kSuppressions, "Write a suppression for each new race");
  add("--write-baseline", OutputFormat::kBaseline, "Write a baseline of all races");
}

void AddReportOptions(CLI::App& app, ReportOptions& options) {
  AddOutputs(app, options);
  const auto suppress = [&options](const std::string& path) {
    options.suppressions.emplace_back(path);
    return absl::OkStatus();
  };
  AddValue(app, "--suppressions", "FILE", suppress,
           "Ignore the races that it names: text or racecheck's XML; repeatable");
  app.add_option_function<std::string>(
         "--baseline", [&options](const std::string& path) { options.baseline = path; },
         "Fail only on races that it lacks")
      ->option_text("FILE");
  app.add_flag("--report-library-races", options.reports_library_races,
               "Also report the races that warpsan lists as a library's own");
  AddChoice<Level>(
      app, "--level", {{"info", Level::kInfo}, {"warning", Level::kWarning}},
      [&options](Level level) { options.print.level = level; },
      "Show reports from this level up (default: warning)");
  AddCount(app, "--error-exitcode", options.exit.race_status, "Exit with N, not 66, after a race",
           255);
  CLI::Option* allow = app.add_flag("--allow-incomplete", options.allows_incomplete,
                                    "Pass though something was unseen or undecided");
  app.add_flag("--require-complete", options.exit.require_complete,
               "Exit with 125 even for what was excused or left out")
      ->excludes(allow);
  AddChoice<std::optional<bool>>(
      app, "--color", {{"auto", std::nullopt}, {"always", true}, {"never", false}},
      [&options](std::optional<bool> colour) { options.colour = colour; },
      "Colour the reports (default: auto, on a terminal)");
  AddRacecheckOptions(app, options);
  app.final_callback([&options] {
    options.print.colour = options.colour.value_or(IsTerminal() && Variable("NO_COLOR").empty() &&
                                                   !options.log.has_value());
    // A CI service may keep what goes to its terminal as a log.
    options.progress &= IsTerminal() && Variable("CI").empty() && !options.print.quiet;
  });
}

// A merge has neither launches nor sources to read.
void AddCheckOptions(CLI::App& app, ReportOptions& options) {
  AddReportOptions(app, options);
  app.add_flag("--verbose", options.verbose,
               "List every launch, with its stream and whether it was checked");
  app.add_option("--source-root", options.source_roots,
                 "Look for source files here first; repeatable")
      ->check(CLI::ExistingDirectory)
      ->allow_extra_args(false)
      ->take_all()
      ->option_text("DIR");
}

void AddLimits(CLI::App& app, RunOptions& options) {
  const auto timeout = [&options](const std::string& text) {
    double seconds = 0;
    if (!absl::SimpleAtod(text, &seconds) || !(seconds > 0)) {
      return absl::InvalidArgumentError("'" + text + "' is no number of seconds above 0");
    }
    options.timeout.emplace(seconds);
    return absl::OkStatus();
  };
  AddValue(app, "--timeout", "SECONDS", timeout, "Then stop the program, report, and fail");
  AddSize(app, "--memory-limit", options.memory.limit, kMinMemoryLimit, "64M",
          "GPU memory to use at most, such as 4G (default: a quarter)");
}

void AddSchedules(CLI::App& app, RunOptions& options) {
  const auto add = [&](const char* name, const char* value_name, uint32_t& target, uint32_t most,
                       const char* help) {
    const auto take = [&options, &target, most](const std::string& text) {
      if (!absl::SimpleAtoi(text, &target) || target == 0 || target > most) {
        return absl::InvalidArgumentError("'" + text + "' is no whole number from 1 to " +
                                          Grouped(most));
      }
      options.first_seed = std::max<uint32_t>(options.first_seed, 1);
      return absl::OkStatus();
    };
    AddValue(app, name, value_name, take, help);
  };
  add("--schedules", "N", options.runs, 10'000,
      "Run N times with different delays, and merge the reports");
  add("--schedule", "SEED", options.first_seed, 1'000'000'000,
      "Run with the delays of this seed, or start from it");
}

std::unique_ptr<CLI::App> MakeApp(RunOptions& options) {
  auto app = MakeApp("Finds data races in the shared and global memory of a CUDA program.", kUsage);
  app->footer(kFooter);
  app->set_version_flag("-v,--version", "warpsan " WARPSAN_VERSION);
  AddCheckOptions(*app, options.report);
  AddSchedules(*app, options);
  AddLimits(*app, options);
  app->add_flag_callback(
      "--no-progress", [&options] { options.report.progress = false; },
      "Show no progress line on the terminal");
  AddOutput(
      *app, "--record", [&options](const auto& path) { options.record = path; },
      "Also write every access, for warpsan replay");
  AddSize(*app, "--buffer-size", options.memory.buffer_bytes, kMinBufferBytes, "96K",
          "Size of each context's record buffer (default: up to 384M)");
  AddReadShadow(*app, options.memory.read_shadow_bytes);
  AddSwitches(*app, options.developer);
  app->add_flag_callback(
      "--ignore-host-accesses", [&options] { options.selection.host_accesses = false; },
      "Do not watch the host's use of pinned and managed memory");
  AddRacecheckOptions(*app, options.selection);
  return app;
}

std::unique_ptr<CLI::App> MakeApp(ProvokeOptions& options) {
  auto app =
      MakeApp("Runs a program with the accesses of a race in each order, and says what differs.",
              "Usage: warpsan provoke [OPTIONS] REPORT [--] PROGRAM [ARGUMENTS...]\n");
  app->footer(R"(REPORT is a file that --json wrote for the same program and arguments.

Exit status: 66 if the order mattered for a race; 125 if a run failed; otherwise 0, which proves
nothing.)");
  app->add_option("--race", options.race, "Only this one: its number in REPORT, or its fingerprint")
      ->option_text("RACE");
  AddOutput(
      *app, "--json",
      [&options](const auto& path) { options.run.report.outputs[OutputFormat::kJson] = path; },
      "Write the report again, with the results");
  AddOutput(
      *app, "--html",
      [&options](const auto& path) { options.run.report.outputs[OutputFormat::kHtml] = path; },
      "... as one page");
  AddLimits(*app, options.run);
  return app;
}

std::unique_ptr<CLI::App> MakeApp(ReplayOptions& options) {
  auto app = MakeApp("Checks a recording on the CPU.", "Usage: warpsan replay [OPTIONS] FILE\n");
  AddCheckOptions(*app, options.report);
  AddSize(*app, "--memory-limit", options.memory_limit, kMinMemoryLimit, "64M",
          "Memory for each recorded context (default: half of this machine's)");
  AddReadShadow(*app, options.read_shadow_bytes);
  AddSwitches(*app, options.developer);
  app->add_option("FILE", options.recording, "A file that --record wrote")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->type_name("");
  return app;
}

std::unique_ptr<CLI::App> MakeApp(MergeOptions& options) {
  auto app = MakeApp("Joins the JSON reports of several runs, and ends as one run would.",
                     "Usage: warpsan merge [OPTIONS] FILE...\n");
  AddReportOptions(*app, options.report);
  AddCount(*app, "--shards", options.expected_shards, "Fail unless there are N files");
  app->add_option("FILE", options.shards, "Files that --json wrote")
      ->required()
      ->take_all()
      ->type_name("");
  return app;
}

std::unique_ptr<CLI::App> MakeApp(InspectOptions& options) {
  auto app = MakeApp("Lists the kernels in a file, and what a check would not see in them.",
                     "Usage: warpsan inspect [OPTIONS] FILE\n");
  AddOutput(
      *app, "--json", [&options](const auto& path) { options.json = path; },
      "Also write the list as JSON");
  app->add_option("FILE", options.file,
                  "A program, shared library, object, fat binary, cubin or recording")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
      ->type_name("");
  return app;
}

std::unique_ptr<CLI::App> MakeApp(DoctorOptions& options) {
  auto app = MakeApp("Says what this machine lacks for a check, and how to mend it.",
                     "Usage: warpsan doctor\n");
  app->add_option("--trial-gpu", options.trial_gpu)->group("");
  return app;
}

EarlyExit UsageError(const std::string& message) {
  std::cerr << "warpsan: " << Printable(message) << "\nRun warpsan --help for the options.\n";
  return {kExitUsage};
}

std::optional<EarlyExit> Parse(CLI::App& app, const std::vector<std::string>& arguments) {
  absl::StatusOr<std::vector<std::string>> words = SeparateValues(app, arguments);
  if (!words.ok()) return UsageError(std::string(words.status().message()));
  std::ranges::reverse(*words);
  try {
    app.parse(*words);
  } catch (const CLI::Success& request) {
    return EarlyExit{app.exit(request)};
  } catch (const CLI::ParseError& error) {
    return UsageError(error.what());
  }
  return std::nullopt;
}

template <typename Options>
Parsed ParseAs(const std::vector<std::string>& arguments) {
  Options options;
  if (const std::optional<EarlyExit> exit = Parse(*MakeApp(options), arguments)) return *exit;
  return options;
}

// Options may stand on either side of the report.
Parsed ParseProvoke(const std::vector<std::string>& arguments) {
  ProvokeOptions options;
  options.run.report.progress = false;
  const std::unique_ptr<CLI::App> app = MakeApp(options);
  std::vector<std::string> own = arguments;
  std::vector<std::string> rest = TakeCommand(*app, own);
  if (!rest.empty()) {
    options.report = rest.front();
    rest.erase(rest.begin());
    options.run.command = TakeCommand(*app, rest);
    own.insert(own.end(), rest.begin(), rest.end());
  }
  if (const std::optional<EarlyExit> exit = Parse(*app, own)) return *exit;
  if (options.run.command.empty())
    return UsageError("name a report and its program, as in: warpsan provoke races.json ./app");
  return options;
}

template <typename Options>
std::vector<OptionSyntax> SyntaxOf() {
  Options options;
  const std::unique_ptr<CLI::App> app = MakeApp(options);
  std::vector<OptionSyntax> syntax;
  for (const CLI::Option* option : app->get_options()) {
    if (option->get_group().empty()) continue;
    for (const std::string& name : option->get_lnames())
      syntax.push_back({"--" + name, option->get_option_text()});
  }
  return syntax;
}

Parsed PrintCompletion(const std::vector<std::string>& arguments) {
  const auto app =
      MakeApp("Prints the shell's completion. To load it: source <(warpsan completion bash)",
              "Usage: warpsan completion bash|zsh\n");
  std::string shell;
  app->add_option("SHELL", shell)->required()->check(CLI::IsMember({"bash", "zsh"}));
  if (const std::optional<EarlyExit> exit = Parse(*app, arguments)) return *exit;
  std::cout << CompletionScript(shell == "zsh", {{"", SyntaxOf<RunOptions>()},
                                                 {"provoke", SyntaxOf<ProvokeOptions>()},
                                                 {"replay", SyntaxOf<ReplayOptions>()},
                                                 {"merge", SyntaxOf<MergeOptions>()},
                                                 {"inspect", SyntaxOf<InspectOptions>()},
                                                 {"doctor", {}},
                                                 {"completion", {}}});
  return EarlyExit{0};
}

}  // namespace

std::vector<std::filesystem::path> ReportOptions::WrittenFiles() const {
  std::vector<std::filesystem::path> files;
  if (log.has_value()) files.push_back(*log);
  for (const auto& [format, path] : outputs) files.push_back(path);
  return files;
}

Parsed ParseOptions(std::vector<std::string> arguments) {
  const std::map<std::string, Parsed (*)(const std::vector<std::string>&)> subcommands = {
      {"provoke", ParseProvoke},          {"replay", ParseAs<ReplayOptions>},
      {"merge", ParseAs<MergeOptions>},   {"inspect", ParseAs<InspectOptions>},
      {"doctor", ParseAs<DoctorOptions>}, {"completion", PrintCompletion}};
  RunOptions options;
  const std::unique_ptr<CLI::App> app = MakeApp(options);
  const size_t words = arguments.size();
  options.command = TakeCommand(*app, arguments);
  const bool after_dashes = arguments.size() + options.command.size() < words;
  const std::string word = options.command.empty() || after_dashes ? "" : options.command.front();
  if (const auto subcommand = subcommands.find(word); subcommand != subcommands.end()) {
    arguments.insert(arguments.end(), options.command.begin() + 1, options.command.end());
    return subcommand->second(arguments);
  }
  if (const std::optional<EarlyExit> exit = Parse(*app, arguments)) return *exit;
  if (options.command.empty()) return UsageError("name a program to check, as in: warpsan ./app");
  if (options.runs > 1 && options.record.has_value())
    return UsageError("--record takes one run: give it with --schedule, not --schedules");
  options.selection.host_threads = options.report.print.level == Level::kInfo;
  return options;
}

}  // namespace warpsan
