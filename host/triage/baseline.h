// The races that an earlier run had.

#ifndef WARPSAN_HOST_TRIAGE_BASELINE_H_
#define WARPSAN_HOST_TRIAGE_BASELINE_H_

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "host/report/fingerprint.h"
#include "host/report/report.h"
#include "host/triage/input_file.h"

namespace warpsan {

// The new and known errors and warnings.
std::string FormatBaseline(const RunResult& result);

class Baseline {
 public:
  // Takes what FormatBaseline wrote, or a JSON report.
  static absl::StatusOr<Baseline> Parse(const InputFile& file);

  // As Arbiter::Knows. An entry vouches for one pair only, so that a copy of a racy file is new.
  bool Knows(size_t pair, const Report& instance, Naming naming);

  std::vector<UnusedEntry> Unclaimed() const;

 private:
  struct Entry {
    std::string fingerprint;
    Level level = Level::kError;
    std::array<std::string, 2> places;
    bool lacked_source = false;
    UnusedEntry origin;
    bool claimed = false;
  };

  // Indices of entries, by level. The claimed ones leave when they are next met.
  using Candidates = std::array<std::vector<size_t>, 2>;

  static absl::StatusOr<Entry> ParseEntry(std::string_view text);
  absl::Status AddLines(const InputFile& file);
  absl::Status AddReports(const InputFile& file);
  void Add(Entry entry);
  const Entry* Claim(const Report& instance, Naming naming);

  std::vector<Entry> entries_;
  absl::flat_hash_map<std::string, Candidates> by_fingerprint_;
  absl::flat_hash_map<std::array<std::string, 2>, Candidates> by_places_;
  absl::flat_hash_map<std::array<std::string, 2>, Candidates> sourceless_by_places_;
  absl::flat_hash_map<size_t, Level> known_levels_;  // By pair.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_BASELINE_H_
