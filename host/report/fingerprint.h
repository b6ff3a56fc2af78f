// Names for a race and its sites. Stored baselines hold the fingerprints and the stable places, so
// no release may change what those functions return for a naming.

#ifndef WARPSAN_HOST_REPORT_FINGERPRINT_H_
#define WARPSAN_HOST_REPORT_FINGERPRINT_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "host/report/report.h"
#include "host/report/source_files.h"

namespace warpsan {

inline constexpr size_t kFingerprintDigits = 16;

enum class Naming : uint8_t {
  // A site is the location of its access. Between operations it is the user's call, if that has a
  // line, together with the access's line, if it has one. A generated file has no name.
  kByCalls,
  // A site is always the location of its access, as in the baselines of release 0.1.0.
  kByAccesses,
};

// Tells a pair of sites from the others of its run. The two are sorted.
using PairKey = std::pair<std::string, std::string>;
PairKey KeyOf(const CallPath& a, const CallPath& b);
PairKey KeyOf(const Report& report, Naming naming = Naming::kByCalls);

// Outlasts a build. It depends on the pair of sites alone: not on their order, the kind or the
// threads. A line is its file's name and its LineIdentity, or without its text, its stable place.
std::string FingerprintOf(const Report& report, const SourceFiles& sources,
                          Naming naming = Naming::kByCalls);

// Whether its fingerprint lacks the text of some line.
bool LacksSource(const Report& report, Naming naming = Naming::kByCalls);

// Sorted. Each is "file:line" without the directory, "function+0x1a0", or "a.cu:4 from b.py:7";
// then " node 4" where NodeOf gives one.
std::array<std::string, 2> StablePlaces(const Report& report, Naming naming = Naming::kByCalls);

// "4.1" for a graph's copy, memset or the like, which all have the line of the graph's launch.
// Otherwise empty.
std::string NodeOf(const ReportedAccess& access);

// "ns::Tile<4>::Load(int) const" gives "ns::Tile::Load".
std::string PlainName(std::string_view function);

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_FINGERPRINT_H_
