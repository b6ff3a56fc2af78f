#include "host/cli/provoke_command.h"

#include <sys/mman.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "host/base/text.h"
#include "host/cli/file_names.h"
#include "host/cli/live_runs.h"
#include "host/cli/output_set.h"
#include "host/output/json_reader.h"
#include "host/report/provocation_text.h"
#include "host/report/wording.h"
#include "host/steering/provocation.h"

namespace warpsan {
namespace {

absl::StatusOr<std::vector<Report*>> ChooseRaces(RunResult& result, const ProvokeOptions& options) {
  std::vector<Report*> races;
  for (size_t number = 1; Report & report : result.reports) {
    const bool is_named = options.race == absl::StrCat(number++) ||
                          absl::EqualsIgnoreCase(options.race, report.fingerprint);
    const bool is_new = report.standing == Standing::kNew && FailsRun(report.kind);
    if (!(options.race.empty() ? is_new : is_named)) continue;
    if (const absl::Status status = CheckProvokable(report); !status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(options.report.string(), ": race ", number - 1, ": ", status.message()));
    }
    report.provocation.reset();
    races.push_back(&report);
  }
  if (!races.empty()) return races;
  return absl::InvalidArgumentError(
      absl::StrCat(options.report.string(),
                   options.race.empty() ? " has no new error or warning"
                                        : " has no race with the number or fingerprint ",
                   options.race));
}

absl::Status OpenOutputs(const ProvokeOptions& options, OutputSet& outputs) {
  const ReportOptions& wanted = options.run.report;
  WARPSAN_RETURN_IF_ERROR(CheckDistinct(wanted.WrittenFiles(), {options.run.command.front()}));
  for (const auto& [format, path] : wanted.outputs) {
    // The report may be brought up to date in place.
    if (format != OutputFormat::kJson)
      WARPSAN_RETURN_IF_ERROR(CheckDistinct({path}, {options.report}));
    WARPSAN_RETURN_IF_ERROR(outputs.Add(format, path));
  }
  return absl::OkStatus();
}

// Each run is checked as any other, but its reports are not wanted.
class HeldRuns {
 public:
  explicit HeldRuns(const RunOptions& options) : runs_(options, nullptr, /*repeats=*/true) {}

  absl::StatusOr<HeldRun> Run(const Steering& steering, const Report& race) {
    const UniqueFd output(memfd_create("output", MFD_CLOEXEC));
    if (!output.valid()) return ErrnoStatus("memfd_create");
    steered_ = SteeredRun(steering, &race);
    const size_t earlier_failures = findings_.failures().size();
    const absl::StatusOr<int> status = runs_.Run(findings_, printer_, steered_, output.get());
    if (!status.ok()) {
      has_started_ = false;
      return status.status();
    }
    // A fault of the program, once the accesses have met, is a result.
    const Meeting meeting = steered_.FindMeeting();
    const bool has_met = meeting.sides[steering.hold.first].state == Meeting::kGone;
    const std::vector<std::string>& failures = findings_.failures();
    if (!runs_.may_go_on() || (!has_met && failures.size() > earlier_failures))
      return absl::AbortedError(failures.back());
    if (!steered_.has_pages()) {
      return absl::AbortedError(
          absl::StrCat("the command made no use of a GPU, and ended with status ", *status));
    }
    std::ostringstream text;
    text << std::ifstream(absl::StrCat("/proc/self/fd/", output.get())).rdbuf();
    return HeldRun{meeting, *status, std::move(text).str()};
  }

  bool has_started() const { return has_started_; }
  // The status is not the program's, even after a signal.
  int End(int status) {
    runs_.End(status);
    return status;
  }

 private:
  Findings findings_{SourceFiles({})};
  std::ostream nowhere_{nullptr};
  Printer printer_{findings_, nowhere_, {.quiet = true}};
  SteeredRun steered_;
  LiveRuns runs_;
  bool has_started_ = true;
};

}  // namespace

absl::StatusOr<int> Execute(const ProvokeOptions& options) {
  WARPSAN_ASSIGN_OR_RETURN(RunResult result, ReadJsonReport(options.report));
  WARPSAN_ASSIGN_OR_RETURN(const std::vector<Report*> races, ChooseRaces(result, options));
  OutputSet outputs;
  WARPSAN_RETURN_IF_ERROR(OpenOutputs(options, outputs));

  bool has_failed = false;
  const auto fail = [&](const absl::Status& status) {
    std::cerr << TextFormat(/*colour=*/false).Failure(std::string(status.message()));
    has_failed = true;
  };
  HeldRuns runs(options.run);
  size_t shown = 0;
  for (Report* race : races) {
    std::cerr << "warpsan: race " << race - result.reports.data() + 1 << ": " << PairOf(*race)
              << "  [" << NameOf(race->kind) << "]\n";
    const absl::StatusOr<Provocation> provocation =
        Provoke(*race, [&](const Steering& steering) { return runs.Run(steering, *race); });
    if (!runs.has_started()) return LiveRuns::Refuse(provocation.status());
    if (!provocation.ok()) {
      fail(provocation.status());
      break;
    }
    race->provocation = *provocation;
    shown += provocation->outcome == Provocation::Outcome::kDiffered ? 1 : 0;
    for (const std::string& line : DescribeProvocation(*race)) std::cerr << "  " << line << "\n";
  }
  outputs.Write([&] { return result; }, fail);
  std::cerr << "warpsan: the order mattered for " << shown << " of "
            << Counted(races.size(), "race") << "\n";
  return runs.End(shown != 0 ? kExitRace : has_failed ? kExitCheckFailed : 0);
}

}  // namespace warpsan
