// Names for a race and its sites that outlast a build. Stored baselines hold them, so no release
// may change what these functions return.

#ifndef WARPSAN_HOST_REPORT_FINGERPRINT_H_
#define WARPSAN_HOST_REPORT_FINGERPRINT_H_

#include <string>
#include <string_view>

#include "host/report/report.h"
#include "host/report/source_files.h"

namespace warpsan {

inline constexpr size_t kFingerprintDigits = 16;

// Depends on the pair of locations alone: not on their order, the kind, the kernel or the threads.
// A location is its file's name and its LineIdentity, or without its text, its StablePlace.
std::string FingerprintOf(const Report& report, const SourceFiles& sources);

// "file:line" without the directory, or "function+0x1a0"; then " node 4" where NodeOf gives one.
std::string StablePlace(const ReportedAccess& access);

// "4.1" for a graph's copy, memset or the like, which all have the line of the graph's launch.
// Otherwise empty.
std::string NodeOf(const ReportedAccess& access);

// "ns::Tile<4>::Load(int) const" gives "ns::Tile::Load".
std::string PlainName(std::string_view function);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_FINGERPRINT_H_
