// A rule that names lines or offsets is found by those. The others are tried once for each distinct
// set of names, and the ones that fit are remembered.

#include "host/triage/rule_set.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "host/base/kernel_name.h"
#include "host/report/fingerprint.h"

namespace warpsan {
namespace {

constexpr size_t kMaxNamedBytes = 16 << 20;

const HostStack* StackOf(const Report& report, const ReportedAccess& access) {
  const HostStack* stack = report.LaunchOf(access).stack.get();
  return stack == nullptr || stack->frames.empty() ? nullptr : stack;
}

// Calls `visit(function, file, is_python)`, innermost first.
template <typename Visit>
void ForEachFrame(const Report& report, const ReportedAccess& access, Visit visit) {
  for (const Frame& frame : access.path.library_frames) visit(frame.function, frame.file, false);
  for (const Frame& frame : access.path.frames) visit(frame.function, frame.file, false);
  const HostStack* stack = StackOf(report, access);
  if (stack == nullptr) return;
  for (const HostFrame* frame : stack->AllFrames()) {
    // Without lines, a host call's path has modules in the place of functions.
    if (stack->is_python() || (access.is_host_call() && frame->file.empty())) {
      visit(frame->function, frame->file, frame->is_python());
    }
  }
}

SiteNames::Scope ScopeOf(const std::string& function, const std::string& file) {
  return {function, PlainName(function), NormalPath(file)};
}

struct SitePlace {
  int64_t position;
  std::string file;
};

// Its location, and then the lines of its host call stack.
std::vector<SitePlace> PlacesOfSite(const Report& report, const ReportedAccess& access) {
  const Frame& location = access.path.location();
  std::vector<SitePlace> places = {{PositionOf(location), NormalPath(location.file)}};
  if (const HostStack* stack = StackOf(report, access)) {
    for (const HostFrame* frame : stack->AllFrames()) {
      if (!frame->file.empty()) places.push_back({frame->line, NormalPath(frame->file)});
    }
  }
  return places;
}

bool NamesFit(const SitePattern& pattern, const SiteNames& names) {
  return std::ranges::all_of(pattern.name_tests, [&](const auto& test) { return test(names); });
}

bool IsAtPosition(const SitePattern& pattern, const std::vector<SitePlace>& places) {
  if (!pattern.position.has_value()) return true;
  if (!pattern.file_of_line.has_value()) return places[0].position == pattern.position;
  return std::ranges::any_of(places, [&](const SitePlace& place) {
    return place.position == pattern.position && pattern.file_of_line->IsTailOf(place.file, "/");
  });
}

bool Fits(const SitePattern& pattern, const SiteNames& names, const std::vector<SitePlace>& places,
          const ReportedAccess& access) {
  if (!IsAtPosition(pattern, places)) return false;
  const auto passes = [&](const auto& test) { return test(names, access); };
  return std::ranges::all_of(pattern.access_tests, passes) && NamesFit(pattern, names);
}

}  // namespace

void RuleSet::Add(Rule rule) {
  const std::optional<int64_t>& first = rule.site.position;
  const std::optional<int64_t> second =
      rule.partners.size() == 1 ? rule.partners[0].position : std::nullopt;
  const std::string file_name = rule.site.file_of_line ? rule.site.file_of_line->FileName() : "";
  Indices& indices = first.has_value() ? by_position_[{*first, file_name}][second] : by_name_;
  indices.push_back(rules_.size());
  rules_.push_back(std::move(rule));
  used_.push_back(false);
  named_sites_.clear();
}

const RuleSet::NamedSite& RuleSet::Name(const Report& instance, const ReportedAccess& access) {
  const std::string& kernel = instance.KernelOf(access);
  const HostStack* stack = StackOf(instance, access);
  const std::string library = stack == nullptr ? "" : stack->issuer()->module;
  const bool is_shared = instance.memory.kind == MemoryKind::kShared;
  std::string key = absl::StrCat(is_shared ? "s" : "", access.path.library_frames.size());
  const auto append = [&](const std::string& a, const std::string& b, bool is_python) {
    absl::StrAppend(&key, is_python ? "p" : "", " ", a.size(), " ", b.size(), " ", a, b);
  };
  append(kernel, library, false);
  ForEachFrame(instance, access, append);

  const auto [entry, is_new] = named_sites_.try_emplace(std::move(key));
  NamedSite& site = entry->second;
  if (!is_new) return site;
  named_bytes_ += entry->first.size();
  site.names = {.toolkit_frames = access.path.library_frames.size(),
                .kernel = ScopeOf(ShortName(kernel), ""),
                .brief_kernel = BriefName(kernel),
                .mangled_kernel = kernel,
                .library = library,
                .is_shared = is_shared};
  ForEachFrame(instance, access,
               [&](const std::string& function, const std::string& file, bool is_python) {
                 site.names.frames.push_back(ScopeOf(function, file));
                 if (!is_python) site.names.first_python_frame = site.names.frames.size();
               });
  for (const size_t index : by_name_) {
    if (NamesFit(rules_[index].site, site.names)) site.rules.push_back(index);
  }
  return site;
}

bool RuleSet::Match(const Report& instance) {
  if (rules_.empty()) return false;
  if (named_bytes_ > kMaxNamedBytes) {
    named_sites_.clear();
    named_bytes_ = 0;
  }
  const auto& accesses = instance.accesses;
  const std::array sites = {&Name(instance, accesses[0]), &Name(instance, accesses[1])};
  const std::array places = {PlacesOfSite(instance, accesses[0]),
                             PlacesOfSite(instance, accesses[1])};
  bool matched = false;
  for (const int side : {0, 1}) {
    const auto fits_other = [&](const SitePattern& pattern) {
      return Fits(pattern, sites[1 - side]->names, places[1 - side], accesses[1 - side]);
    };
    const auto try_each = [&](const Indices& indices) {
      for (const size_t index : indices) {
        const Rule& rule = rules_[index];
        if ((matched && used_[index]) || !rule.covers(instance)) continue;
        if (!Fits(rule.site, sites[side]->names, places[side], accesses[side])) continue;
        if (!rule.partners.empty() && std::ranges::none_of(rule.partners, fits_other)) continue;
        used_[index] = matched = true;
      }
    };
    try_each(sites[side]->rules);
    for (const auto& [position, file] : places[side]) {
      for (const std::string& file_name : {file.substr(file.rfind('/') + 1), std::string()}) {
        const auto here = by_position_.find(std::pair(position, file_name));
        if (here == by_position_.end()) continue;
        const auto try_partner = [&](std::optional<int64_t> other) {
          if (const auto found = here->second.find(other); found != here->second.end()) {
            try_each(found->second);
          }
        };
        try_partner(std::nullopt);
        for (const SitePlace& other : places[1 - side]) try_partner(other.position);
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
