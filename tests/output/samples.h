// Results for the tests of the output formats, and the programs that judge those formats.

#ifndef WARPSAN_TESTS_OUTPUT_SAMPLES_H_
#define WARPSAN_TESTS_OUTPUT_SAMPLES_H_

#include <string>
#include <vector>

#include "host/report/report.h"
#include "tests/support/process.h"

namespace warpsan {

// Debian's, which has the packages that scripts/setup-checks installs.
inline constexpr const char* kPython = "/usr/bin/python3";

// Markup, quotes, an escape code, NUL, U+FFFE, invalid UTF-8 and an encoded surrogate.
std::string HostileText();

// A missing barrier between lines 41 and 18 of /src/sum.cu, with `text` in every name and line.
Report SampleRace(const std::string& text = "");

// A run with one checked launch and these reports.
RunResult RunWith(std::vector<Report> reports);

// A race, one with a weak link and one between operations, with `text` wherever a result has any.
RunResult FullRun(const std::string& text);

// What `warpsan replay --level info --json` writes for one recording, by name, or for every racy
// one.
std::string ReplayedJson(const std::string& recording);
std::vector<std::string> RacyRecordings();

// Runs a Python program, whose argument is a file that holds `input`.
Finished RunPython(const std::string& program, const std::string& input);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_OUTPUT_SAMPLES_H_
