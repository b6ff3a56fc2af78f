// What decides a report's standing.

#ifndef WARPSAN_HOST_REPORT_ARBITER_H_
#define WARPSAN_HOST_REPORT_ARBITER_H_

#include <cstddef>
#include <vector>

#include "host/report/fingerprint.h"
#include "host/report/report.h"

namespace warpsan {

// Each question marks the entries that answer it as used.
class Arbiter {
 public:
  virtual ~Arbiter() = default;

  // For one instance of a race: its own kind, kernel, callers and launch.
  virtual bool Suppresses(const Report& instance) = 0;

  // The same for the list of races inside libraries.
  virtual bool ListsInLibrary(const Report& instance) = 0;

  // Whether the user or that list excuses a gap. `subject` has only the accesses, and for a launch
  // the kernel and the launch.
  virtual bool Excuses(Gap gap, const Report& subject) = 0;

  // For an error or a warning that has its source text and fingerprints. `pair` is a number that
  // the instances of one pair of sites by that naming share, and no others.
  virtual bool Knows(size_t pair, const Report& instance, Naming naming) = 0;

  virtual std::vector<UnusedEntry> UnusedSuppressions() const = 0;
  virtual std::vector<UnusedEntry> Fixed() const = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_ARBITER_H_
