#include "host/cli/options.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string_view>

namespace warpsan {
namespace {

constexpr const char* kFooter = R"(Examples:
  warpsan ./app input.dat             check a program; build it with -lineinfo for source lines
  warpsan --json races.json pytest    check every CUDA process that a command starts
  warpsan --record run.wsr ./app      keep the accesses, then check them again with no GPU:
  warpsan replay run.wsr
  warpsan inspect ./app               list its kernels, and what a check would not see in them

Exit status, first match first:
  2 bad usage; 126, 127 the program cannot be run; the program's own if it failed;
  66 a race was reported; 125 the check failed or checked nothing; otherwise 0.)";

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

bool IsColourTerminal() {
  const auto variable = [](const char* name) -> std::string_view {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  return isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

template <typename T>
void AddChoice(CLI::App& app, const char* name, T& target, const std::map<std::string, T>& choices,
               const char* help) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  const auto choose = [&target, choices](const std::string& word) { target = choices.at(word); };
  app.add_option_function<std::string>(name, choose, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->option_text(CLI::detail::join(names, "|"));
}

void AddSize(CLI::App& app, const char* name, std::optional<size_t>& target, size_t least,
             const char* least_text, const char* help) {
  const auto set = [=, &target](size_t bytes) {
    if (bytes < least) throw CLI::ValidationError(name, std::string("the least is ") + least_text);
    // CLI11 wraps a negative number round.
    if (static_cast<ptrdiff_t>(bytes) < 0) throw CLI::ValidationError(name, "it is out of range");
    target = bytes;
  };
  app.add_option_function<size_t>(name, set, help)
      ->transform(CLI::AsSizeValue(false))
      ->option_text("SIZE");
}

void AddOutput(CLI::App& app, const char* name, std::optional<std::filesystem::path>& target,
               const char* help) {
  const auto set = [=, &target](const std::string& path) {
    if (path.empty()) throw CLI::ValidationError(name, "the file name is empty");
    target = path;
  };
  app.add_option_function<std::string>(name, set, help)->option_text("FILE");
}

void AddReportOptions(CLI::App& app, ReportOptions& options) {
  app.option_defaults()->take_last();
  options.colour = IsColourTerminal();
  AddOutput(app, "--json", options.json, "Also write the reports and the summary as JSON");
  AddChoice<Level>(app, "--level", options.level,
                   {{"info", Level::kInfo}, {"warning", Level::kWarning}},
                   "Show reports from this level up (default: warning)");
  app.add_option("--error-exitcode", options.exit.race_status, "Exit with N, not 66, after a race")
      ->check(CLI::Range(0, 255))
      ->option_text("N");
  app.add_flag("--require-complete", options.exit.require_complete,
               "Exit with 125 unless every launch was checked in full");
  app.add_flag("--verbose", options.verbose,
               "List every launch, with its stream and whether it was checked");
  app.add_option("--source-root", options.source_roots,
                 "Look for source files here first; repeatable")
      ->check(CLI::ExistingDirectory)
      ->allow_extra_args(false)
      ->take_all()
      ->option_text("DIR");
  AddChoice<bool>(app, "--color", options.colour,
                  {{"auto", options.colour}, {"always", true}, {"never", false}},
                  "Colour the reports (default: auto, on a terminal)");
}

EarlyExit UsageError(const std::string& message) {
  std::cerr << "warpsan: " << message << "\nRun warpsan --help for the options.\n";
  return {kExitUsage};
}

std::optional<EarlyExit> Parse(CLI::App& app, std::vector<std::string> arguments) {
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    return EarlyExit{app.exit(request)};
  } catch (const CLI::ParseError& error) {
    return UsageError(error.what());
  }
  return std::nullopt;
}

// Takes the command off the end of `arguments`: what follows "--", or starts at the first word that
// is no option and no option's value. So the program's own options are never read as ours.
std::vector<std::string> TakeCommand(const CLI::App& app, std::vector<std::string>& arguments) {
  auto word = arguments.begin();
  while (word != arguments.end() && word->starts_with('-') && *word != "--") {
    const CLI::Option* option = app.get_option_no_throw(*word++);
    if (option != nullptr && option->get_items_expected_min() > 0 && word != arguments.end())
      ++word;
  }
  std::vector<std::string> command(word + (word != arguments.end() && *word == "--" ? 1 : 0),
                                   arguments.end());
  arguments.erase(word, arguments.end());
  return command;
}

Parsed ParseReplay(std::vector<std::string> arguments) {
  ReplayOptions options;
  CLI::App app("Checks a recording on the CPU.", "warpsan replay");
  app.formatter(std::make_shared<UsageFormatter>("Usage: warpsan replay [OPTIONS] FILE\n"));
  AddReportOptions(app, options.report);
  AddSize(app, "--memory-limit", options.memory_limit, kMinMemoryLimit, "64M",
          "Memory for each recorded context (default: half of this machine's)");
  app.add_option("FILE", options.recording, "A file that --record wrote")
      ->required()
      ->type_name("");
  if (const std::optional<EarlyExit> exit = Parse(app, std::move(arguments))) return *exit;
  return options;
}

Parsed ParseInspect(std::vector<std::string> arguments) {
  InspectOptions options;
  CLI::App app("Lists the kernels in a file, and what a check would not see in them.",
               "warpsan inspect");
  app.formatter(std::make_shared<UsageFormatter>("Usage: warpsan inspect [OPTIONS] FILE\n"));
  AddOutput(app, "--json", options.json, "Also write the list as JSON");
  app.add_option("FILE", options.file,
                 "A program, shared library, object, fat binary, cubin or recording")
      ->required()
      ->type_name("");
  if (const std::optional<EarlyExit> exit = Parse(app, std::move(arguments))) return *exit;
  return options;
}

}  // namespace

Parsed ParseOptions(std::vector<std::string> arguments) {
  RunOptions options;
  CLI::App app("Finds data races in the shared and global memory of a CUDA program.", "warpsan");
  app.formatter(
      std::make_shared<UsageFormatter>("Usage: warpsan [OPTIONS] [--] PROGRAM [ARGUMENTS...]\n"
                                       "       warpsan replay [OPTIONS] FILE\n"
                                       "       warpsan inspect [OPTIONS] FILE\n"));
  app.footer(kFooter);
  app.set_version_flag("--version", "warpsan " WARPSAN_VERSION);
  AddReportOptions(app, options.report);
  AddOutput(app, "--record", options.record, "Also write every access, for warpsan replay");
  AddSize(app, "--memory-limit", options.memory.limit, kMinMemoryLimit, "64M",
          "GPU memory to use at most, such as 4G (default: a quarter)");
  AddSize(app, "--buffer-size", options.memory.buffer_bytes, kMinBufferBytes, "96K",
          "Size of each context's record buffer (default: up to 384M)");

  const size_t words = arguments.size();
  options.command = TakeCommand(app, arguments);
  const bool after_dashes = arguments.size() + options.command.size() < words;
  const std::string word = options.command.empty() || after_dashes ? "" : options.command.front();
  if (word == "replay" || word == "inspect") {
    arguments.insert(arguments.end(), options.command.begin() + 1, options.command.end());
    return (word == "replay" ? ParseReplay : ParseInspect)(std::move(arguments));
  }
  if (const std::optional<EarlyExit> exit = Parse(app, std::move(arguments))) return *exit;
  if (options.command.empty()) return UsageError("name a program to check, as in: warpsan ./app");
  return options;
}

}  // namespace warpsan
