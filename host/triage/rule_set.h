// Finds the suppressions that match a race, without trying each.

#ifndef WARPSAN_HOST_TRIAGE_RULE_SET_H_
#define WARPSAN_HOST_TRIAGE_RULE_SET_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "host/report/report.h"
#include "host/triage/rule.h"

namespace warpsan {

class RuleSet {
 public:
  void Add(Rule rule);

  // Marks every rule that matches as used.
  bool Match(const Report& instance);

  std::vector<UnusedEntry> Unused() const;

 private:
  using Indices = std::vector<size_t>;

  struct NamedSite {
    SiteNames names;
    Indices rules;  // Those of `by_name_` whose first site's names fit.
  };

  const NamedSite& Name(const Report& instance, const ReportedAccess& access);

  std::vector<Rule> rules_;
  std::vector<bool> used_;
  // By the first site's position and file name, and then by its partner's position.
  absl::flat_hash_map<std::pair<int64_t, std::string>,
                      absl::flat_hash_map<std::optional<int64_t>, Indices>>
      by_position_;
  Indices by_name_;  // The rules whose first site has no position.
  absl::node_hash_map<std::string, NamedSite> named_sites_;  // A cache.
  size_t named_bytes_ = 0;                                   // Of its keys.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_RULE_SET_H_
