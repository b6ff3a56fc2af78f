// The options of compute-sanitizer --tool racecheck, with the meanings that its manual gives them.

#ifndef WARPSAN_HOST_CLI_RACECHECK_OPTIONS_H_
#define WARPSAN_HOST_CLI_RACECHECK_OPTIONS_H_

#include "host/cli/options.h"

namespace CLI {
class App;
}

namespace warpsan {

// Those on reports and the exit status, and those that are accepted and ignored.
void AddRacecheckOptions(CLI::App& app, ReportOptions& options);

// Those on what to check.
void AddRacecheckOptions(CLI::App& app, Selection& selection);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_RACECHECK_OPTIONS_H_
