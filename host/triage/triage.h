// The suppression files and the baseline of a run.

#ifndef WARPSAN_HOST_TRIAGE_TRIAGE_H_
#define WARPSAN_HOST_TRIAGE_TRIAGE_H_

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "host/report/arbiter.h"
#include "host/triage/baseline.h"
#include "host/triage/rule_set.h"

namespace warpsan {

class Triage final : public Arbiter {
 public:
  // A file's format is told by its content. An error reads "FILE: why" or "FILE:LINE: why".
  static absl::StatusOr<std::unique_ptr<Triage>> Load(
      const std::vector<std::filesystem::path>& suppressions,
      const std::optional<std::filesystem::path>& baseline, bool lists_library_races = true);

  // To be told to the user once. Like errors, they quote the files: pass them through Printable.
  const std::vector<std::string>& notes() const { return notes_; }

  bool Suppresses(const Report& instance) override { return rules_.Match(instance); }
  bool ListsInLibrary(const Report& instance) override { return library_rules_.Match(instance); }
  bool Knows(size_t pair, const Report& instance, Naming naming) override {
    return baseline_.Knows(pair, instance, naming);
  }
  std::vector<UnusedEntry> UnusedSuppressions() const override { return rules_.Unused(); }
  std::vector<UnusedEntry> Fixed() const override { return baseline_.Unclaimed(); }

 private:
  Triage() = default;

  RuleSet rules_;
  RuleSet library_rules_;
  Baseline baseline_;
  std::vector<std::string> notes_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_TRIAGE_H_
