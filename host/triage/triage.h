// The suppression files and the baseline of a run.

#ifndef WARPSAN_HOST_TRIAGE_TRIAGE_H_
#define WARPSAN_HOST_TRIAGE_TRIAGE_H_

#include <filesystem>
#include <map>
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

  bool Suppresses(const Report& instance) override { return own_.races.Match(instance); }
  bool ListsInLibrary(const Report& instance) override { return shipped_.races.Match(instance); }
  bool Excuses(Gap gap, const Report& subject) override {
    return own_.Excuses(gap, subject) || shipped_.Excuses(gap, subject);
  }
  bool Knows(size_t pair, const Report& instance, Naming naming) override {
    return baseline_.Knows(pair, instance, naming);
  }
  std::vector<UnusedEntry> UnusedSuppressions() const override;
  std::vector<UnusedEntry> Fixed() const override { return baseline_.Unclaimed(); }

 private:
  struct Entries {
    void Add(ParsedRules parsed);
    bool Excuses(Gap gap, const Report& subject);

    RuleSet races;
    std::map<std::optional<Gap>, RuleSet> excuses;
  };

  Triage() = default;

  Entries own_;
  Entries shipped_;
  Baseline baseline_;
  std::vector<std::string> notes_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_TRIAGE_H_
