// A rule that names lines or offsets is found by those. The others are tried once for each distinct
// set of names, and the ones that fit are remembered.

#include "host/triage/rule_set.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "host/base/kernel_name.h"
#include "host/report/fingerprint.h"

namespace warpsan {
namespace {

constexpr size_t kMaxNamedSites = 1 << 15;

const std::string& KernelOf(const Report& report, const ReportedAccess& access) {
  return access.operation.has_value() ? access.operation->kernel : report.kernel;
}

const HostStack* StackOf(const Report& report, const ReportedAccess& access) {
  const HostStack* stack =
      (access.operation.has_value() ? access.operation->launch : report.launch).stack.get();
  return stack == nullptr || stack->frames.empty() ? nullptr : stack;
}

// Calls `visit(function, file)`, innermost first.
template <typename Visit>
void ForEachFrame(const Report& report, const ReportedAccess& access, Visit visit) {
  for (const Frame& frame : access.path.library_frames) visit(frame.function, frame.file);
  for (const Frame& frame : access.path.frames) visit(frame.function, frame.file);
  // Without lines, a host call's path has modules in the place of functions.
  const HostStack* stack = StackOf(report, access);
  if (!access.is_host_call() || stack == nullptr) return;
  for (const HostFrame& frame : stack->frames) {
    if (frame.file.empty()) visit(frame.function, frame.file);
  }
}

SiteNames::Scope ScopeOf(const std::string& function, const std::string& file) {
  const bool is_normal = file.find("./") == std::string::npos;
  return {function, PlainName(function),
          is_normal ? file : std::filesystem::path(file).lexically_normal().string()};
}

bool NamesFit(const SitePattern& pattern, const SiteNames& names) {
  return std::ranges::all_of(pattern.name_tests, [&](const auto& test) { return test(names); });
}

bool Fits(const SitePattern& pattern, const SiteNames& names, const ReportedAccess& access) {
  if (pattern.position.has_value() && pattern.position != PositionOf(access.path.location())) {
    return false;
  }
  const auto passes = [&](const auto& test) { return test(names, access); };
  return std::ranges::all_of(pattern.access_tests, passes) && NamesFit(pattern, names);
}

}  // namespace

void RuleSet::Add(Rule rule) {
  const std::optional<int64_t>& first = rule.site.position;
  const std::optional<int64_t> second =
      rule.partners.size() == 1 ? rule.partners[0].position : std::nullopt;
  Indices& indices =
      first.has_value() ? by_position_[{*first, rule.site.file_name, second}] : by_name_;
  indices.push_back(rules_.size());
  rules_.push_back(std::move(rule));
  used_.push_back(false);
  named_sites_.clear();
}

const RuleSet::NamedSite& RuleSet::Name(const Report& instance, const ReportedAccess& access) {
  const std::string& kernel = KernelOf(instance, access);
  const HostStack* stack = StackOf(instance, access);
  const std::string library = stack == nullptr ? "" : stack->frames.front().module;
  std::string key = absl::StrCat(access.path.library_frames.size());
  const auto append = [&](const std::string& a, const std::string& b) {
    absl::StrAppend(&key, " ", a.size(), " ", b.size(), " ", a, b);
  };
  append(kernel, library);
  ForEachFrame(instance, access, append);

  const auto [entry, is_new] = named_sites_.try_emplace(std::move(key));
  NamedSite& site = entry->second;
  if (!is_new) return site;
  site.names = {.toolkit_frames = access.path.library_frames.size(),
                .kernel = ScopeOf(ShortName(kernel), ""),
                .mangled_kernel = kernel,
                .library = library};
  ForEachFrame(instance, access, [&](const std::string& function, const std::string& file) {
    site.names.frames.push_back(ScopeOf(function, file));
  });
  for (const size_t index : by_name_) {
    if (NamesFit(rules_[index].site, site.names)) site.rules.push_back(index);
  }
  return site;
}

bool RuleSet::Match(const Report& instance) {
  if (rules_.empty()) return false;
  if (named_sites_.size() > kMaxNamedSites) named_sites_.clear();
  const auto& accesses = instance.accesses;
  const std::array sites = {&Name(instance, accesses[0]), &Name(instance, accesses[1])};
  const std::array positions = {PositionOf(accesses[0].path.location()),
                                PositionOf(accesses[1].path.location())};
  bool matched = false;
  for (const int side : {0, 1}) {
    const auto fits_other = [&](const SitePattern& pattern) {
      return Fits(pattern, sites[1 - side]->names, accesses[1 - side]);
    };
    const auto try_each = [&](const Indices& indices) {
      for (const size_t index : indices) {
        const Rule& rule = rules_[index];
        if ((matched && used_[index]) || !rule.covers(instance)) continue;
        if (!Fits(rule.site, sites[side]->names, accesses[side])) continue;
        if (!rule.partners.empty() && std::ranges::none_of(rule.partners, fits_other)) continue;
        used_[index] = matched = true;
      }
    };
    try_each(sites[side]->rules);
    const std::string& file = sites[side]->names.location().file;
    for (const std::string& file_name : {file.substr(file.rfind('/') + 1), std::string()}) {
      for (const auto& other : {std::optional(positions[1 - side]), std::optional<int64_t>()}) {
        const auto found = by_position_.find(std::tuple(positions[side], file_name, other));
        if (found != by_position_.end()) try_each(found->second);
      }
    }
  }
  return matched;
}

std::vector<UnusedEntry> RuleSet::Unused() const {
  std::vector<UnusedEntry> unused;
  for (size_t index = 0; index < rules_.size(); ++index) {
    if (!used_[index]) unused.push_back(rules_[index].origin);
  }
  return unused;
}

}  // namespace warpsan
