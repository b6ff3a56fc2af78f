#include "host/report/findings.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "absl/strings/strip.h"
#include "host/report/call_sites.h"
#include "host/report/diagnosis.h"
#include "host/report/grouping.h"
#include "host/report/text_format.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

std::string TestOfPhase(const std::string& phase) {
  return std::string(absl::StripSuffix(absl::StripSuffix(phase, " (setup)"), " (teardown)"));
}

uint64_t BitOf(HazardKind kind) { return uint64_t{1} << static_cast<int>(kind); }

uint64_t& CounterFor(const Report& report, Summary& summary) {
  if (report.is_library_race) return summary.library_races;
  if (report.standing == Standing::kKnown) return summary.known;
  if (report.standing == Standing::kSuppressed) return summary.suppressed;
  if (report.level() == Level::kError) return summary.errors;
  return report.level() == Level::kWarning ? summary.warnings : summary.infos;
}

// Shards may have the same file in different directories.
std::string FileNameOf(const UnusedEntry& entry) {
  return entry.file.substr(entry.file.rfind('/') + 1);
}

// What an excuse is matched with, where there is no access.
Report SubjectNamed(const std::string& name) {
  const ReportedAccess access = {.path = {{Frame{.function = name}}}};
  return {.accesses = {access, access}};
}

Report SubjectOf(Gap gap, const std::string& subject) {
  return SubjectNamed(subject.empty() ? std::string(InfoOf(gap).name) : subject);
}

// Calls visit(frame, source, excerpt) for each line that the report may show.
template <typename Visit>
void ForEachSourceLine(Report& report, Visit visit) {
  const auto visit_call = [&](std::optional<CallSite>& call) {
    if (!call.has_value() || call->frame.file.empty()) return;
    visit(FrameOf(call->frame), call->source, call->excerpt);
  };
  visit_call(report.launch.call_site);
  for (ReportedAccess& access : report.accesses) {
    const Frame& frame = access.path.location();
    if (frame.has_line()) visit(frame, access.source, access.excerpt);
    if (access.operation.has_value()) visit_call(access.operation->launch.call_site);
  }
}

}  // namespace

Findings::NamedPairs Findings::PairsFor(const Report& report) {
  const auto pair = [&](Naming naming) -> Pair& {
    return pairs_.try_emplace(KeyOf(report, naming), Pair{.number = pairs_.size()}).first->second;
  };
  return {pair(Naming::kByCalls), pair(Naming::kByAccesses)};
}

void Findings::Identify(NamedPairs pairs, Report& report) const {
  const auto fingerprint = [&](Pair& pair, Naming naming) {
    if (pair.fingerprint.empty()) pair.fingerprint = FingerprintOf(report, sources_, naming);
    return pair.fingerprint;
  };
  report.fingerprint_by_calls = fingerprint(pairs.by_calls, Naming::kByCalls);
  report.fingerprint_by_accesses = fingerprint(pairs.by_accesses, Naming::kByAccesses);
  const auto& [a, b] = report.accesses;
  report.fingerprint = HasWrittenLine(a.path.location()) && HasWrittenLine(b.path.location())
                           ? report.fingerprint_by_accesses
                           : report.fingerprint_by_calls;
  ForEachSourceLine(report, [&](const Frame& frame, auto& source, Excerpt& /*excerpt*/) {
    source = sources_.Line(frame.file, frame.line);
  });
}

void Findings::Weigh(NamedPairs pairs, Report& report) {
  if (arbiter_ == nullptr) return;
  // The suppressions are asked too, as a race that is suppressed has not been fixed.
  const bool known = report.level() > Level::kInfo &&
                     (arbiter_->Knows(pairs.by_calls.number, report, Naming::kByCalls) ||
                      arbiter_->Knows(pairs.by_accesses.number, report, Naming::kByAccesses));
  if (known && report.standing == Standing::kNew) report.standing = Standing::kKnown;
  if (MatchesEveryKind(report, &Arbiter::Suppresses)) report.standing = Standing::kSuppressed;
  if (report.standing == Standing::kNew && FailsRun(report.kind) &&
      MatchesEveryKind(report, &Arbiter::ListsInLibrary)) {
    report.standing = Standing::kSuppressed;
    report.is_library_race = true;
  }
}

void Findings::BlameTests(Report& instance) const {
  if (!running_tests_.has_value() || !FailsRun(instance.kind) || instance.level() < least_level_) {
    return;
  }
  const bool is_new = instance.standing == Standing::kNew;
  const auto describe = [&] {
    if (!is_new) return std::string();
    Report example = instance;
    Complete(example);
    return TextFormat(/*colour=*/false).Race(example);
  };
  if (running_tests_->Tell(instance, describe) && is_new) instance.standing = Standing::kSuppressed;
}

bool Findings::MatchesEveryKind(Report& report, bool (Arbiter::*matches)(const Report&)) {
  bool all = (arbiter_->*matches)(report);
  const HazardKind worst = report.kind;
  for (const HazardKind kind : report.other_kinds) {
    report.kind = kind;
    all &= report.level() < least_level_ || (arbiter_->*matches)(report);
  }
  report.kind = worst;
  return all;
}

Report* Findings::Keep(Pair& pair, Report&& instance) {
  if (instance.level() < least_level_) return nullptr;
  if (instance.standing == Standing::kNew && FailsRun(instance.kind)) {
    pair.kinds |= BitOf(instance.kind);
    for (const HazardKind kind : instance.other_kinds) {
      if (LevelOf(kind) >= least_level_) pair.kinds |= BitOf(kind);
    }
  }
  Report*& kept = instance.standing == Standing::kSuppressed ? pair.suppressed : pair.report;
  if (kept == nullptr) return kept = &reports_.emplace_back(std::move(instance));
  // Shards may have had different baselines. What is new to one of them stays new.
  if (kept == pair.report && pair.kinds != 0) instance.standing = kept->standing = Standing::kNew;
  if (instance.level() < kept->level()) return nullptr;
  if (instance.level() == kept->level()) {
    instance.count = kept->count += instance.count;
    instance.launches = kept->launches += instance.launches;
    kept->tests.merge(instance.tests);
  }
  if (std::tie(instance.kind, instance.relation) <= std::tie(kept->kind, kept->relation)) {
    return nullptr;
  }
  if (instance.level() == kept->level()) instance.tests = std::move(kept->tests);
  *kept = std::move(instance);
  return kept;
}

void Findings::Complete(Report& report) const {
  const auto rank = [](const ReportedAccess& access) {
    const Frame& frame = access.path.location();
    return std::tuple(access.type.is_load(), frame.file, frame.line, frame.offset);
  };
  if (rank(report.accesses[1]) < rank(report.accesses[0])) {
    std::swap(report.accesses[0], report.accesses[1]);
    report.earlier_access ^= 1;
  }
  ForEachSourceLine(report, [&](const Frame& frame, auto& /*source*/, Excerpt& excerpt) {
    excerpt = sources_.Around(frame.file, frame.line);
  });
  Diagnose(report);
}

void Findings::Add(Report report) {
  const auto lock = Lock();
  report.schedule = schedule_;
  FindCallSites(report);
  for (const ReportedAccess& access : report.accesses) {
    const std::string& phase = report.LaunchOf(access).test;
    if (!phase.empty()) report.tests.insert(TestOfPhase(phase));
  }
  const NamedPairs pairs = PairsFor(report);
  Identify(pairs, report);
  Weigh(pairs, report);
  BlameTests(report);
  if (Report* example = Keep(pairs.by_calls, std::move(report))) Complete(*example);
}

void Findings::MergePair(Report report) {
  const NamedPairs pairs = PairsFor(report);
  if (report.fingerprint.empty()) Identify(pairs, report);
  Weigh(pairs, report);
  Keep(pairs.by_calls, std::move(report));
}

void Findings::Merge(RunResult shard) {
  ++shards_;
  Summary& summary = shard.summary;
  for (Report& report : shard.reports) {
    uint64_t& unlisted = CounterFor(report, summary);
    if (unlisted > 0) --unlisted;
    std::vector<Report> other_pairs = std::exchange(report.other_pairs, {});
    MergePair(std::move(report));
    for (Report& pair : other_pairs) MergePair(std::move(pair));
  }
  only_counted_.errors += summary.errors;
  if (least_level_ <= Level::kWarning) only_counted_.warnings += summary.warnings;
  if (least_level_ <= Level::kInfo) only_counted_.infos += summary.infos;
  only_counted_.known += summary.known;
  only_counted_.suppressed += summary.suppressed;
  only_counted_.library_races += summary.library_races;
  only_counted_.undecided += summary.undecided;
  only_counted_.unchecked_processes += summary.unchecked_processes;
  only_counted_.lost_records |= summary.lost_records;
  uncompared_ += summary.uncompared;
  checked_ += summary.checked;
  for (const IncompleteKernel& kernel : summary.incomplete) {
    const std::set<Gap> gaps(kernel.gaps.begin(), kernel.gaps.end());
    const bool excused = IsExcused(kernel.kernel, gaps, {}) || kernel.excused;
    incomplete_[{kernel.kernel, gaps, excused}] += kernel.launches;
  }
  for (const auto& [gap, subject, count, excused] : summary.omissions)
    omissions_[{gap, subject, IsExcused(gap, SubjectOf(gap, subject)) || excused}] += count;
  for (const std::string& failure : summary.failures) AddFailure(failure);
  fixed_.Intersect(summary.fixed);
  unused_suppressions_.Intersect(summary.unused_suppressions);
}

void Findings::CommonEntries::Intersect(const std::vector<UnusedEntry>& shard) {
  absl::flat_hash_set<std::tuple<std::string, int, std::string>> unused;
  for (const UnusedEntry& entry : shard) {
    files_.insert(FileNameOf(entry));
    unused.emplace(FileNameOf(entry), entry.line, entry.text);
  }
  if (!entries_.has_value()) entries_ = shard;
  std::erase_if(*entries_, [&](const UnusedEntry& entry) {
    return !unused.contains(std::tuple(FileNameOf(entry), entry.line, entry.text));
  });
}

std::vector<UnusedEntry> Findings::CommonEntries::With(std::vector<UnusedEntry> own) const {
  std::erase_if(own, [&](const UnusedEntry& entry) { return files_.contains(FileNameOf(entry)); });
  if (entries_.has_value()) own.insert(own.begin(), entries_->begin(), entries_->end());
  return own;
}

bool Findings::IsExcused(Gap gap, const Report& subject) {
  if (!CanBeExcused(gap)) return false;
  return gap == Gap::kFiltered || (arbiter_ != nullptr && arbiter_->Excuses(gap, subject)) ||
         excuses_all_;
}

bool Findings::IsExcused(const std::string& kernel, const std::set<Gap>& gaps,
                         const ReportedLaunch& launch) {
  Report subject = SubjectNamed("");
  subject.kernel = kernel;
  subject.launch = launch;
  // Each is asked, so that its entry counts as used.
  return std::ranges::count_if(gaps, [&](Gap gap) { return !IsExcused(gap, subject); }) == 0;
}

void Findings::AddLaunch(const std::string& kernel, const std::set<Gap>& gaps,
                         const ReportedLaunch& launch) {
  const auto lock = Lock();
  if (listener_) listener_(kernel, gaps, launch);
  ++(gaps.empty() ? checked_ : incomplete_[{kernel, gaps, IsExcused(kernel, gaps, launch)}]);
}

void Findings::AddUndecided(PairKey pair) {
  const auto lock = Lock();
  undecided_.insert(std::move(pair));
}

void Findings::AddUndecided(Report report) {
  const auto lock = Lock();
  FindCallSites(report);
  // What is known to race is not in doubt.
  if (const auto pair = pairs_.find(KeyOf(report)); pair != pairs_.end()) {
    for (const Report* known : {pair->second.report, pair->second.suppressed}) {
      if (known != nullptr && FailsRun(known->kind)) return;
    }
  }
  undecided_.insert(KeyOf(report));
  omissions_[{Gap::kUndecided, PairOf(report), IsExcused(Gap::kUndecided, report)}] += report.count;
}

void Findings::AddOmission(Gap gap, const std::string& subject, uint64_t count) {
  const auto lock = Lock();
  omissions_[{gap, subject, IsExcused(gap, SubjectOf(gap, subject))}] += count;
}

void Findings::NoteLoss() {
  const auto lock = Lock();
  only_counted_.lost_records = true;
}

void Findings::AddUncompared(uint64_t operations) {
  const auto lock = Lock();
  uncompared_ += operations;
  if (operations != 0) AddOmission(Gap::kUncompared, "", operations);
}

void Findings::AddUnfollowedCall(const std::string& name) {
  const auto lock = Lock();
  ++uncompared_;
  AddOmission(Gap::kUnfollowedCall, name);
}

void Findings::AddUncheckedProcess() {
  const auto lock = Lock();
  ++only_counted_.unchecked_processes;
}

void Findings::AddFailure(const std::string& message) {
  const auto lock = Lock();
  if (distinct_failures_.insert(message).second) failures_.push_back(message);
}

Summary Findings::Summarize() const {
  Summary summary = only_counted_;
  summary.undecided += undecided_.size();
  summary.uncompared = uncompared_;
  summary.checked = checked_;
  summary.failures = failures_;
  if (arbiter_ != nullptr) {
    summary.fixed = arbiter_->Fixed();
    summary.unused_suppressions = arbiter_->UnusedSuppressions();
  }
  summary.fixed = fixed_.With(std::move(summary.fixed));
  summary.unused_suppressions = unused_suppressions_.With(std::move(summary.unused_suppressions));
  absl::flat_hash_set<std::string> groups;
  for (const Report& report : reports_) {
    if (groups.insert(GroupOf(report)).second) ++CounterFor(report, summary);
  }
  for (const auto& [key, launches] : incomplete_) {
    const auto& [kernel, gap_set, excused] = key;
    const std::vector<Gap> gaps(gap_set.begin(), gap_set.end());
    const bool in_part = std::ranges::all_of(gaps, LeavesAPartChecked);
    (in_part ? summary.checked_in_part : summary.not_checked) += launches;
    summary.lost_records |= !std::ranges::all_of(gaps, CanBeExcused);
    summary.incomplete.push_back({kernel, gaps, in_part, launches, excused});
  }
  for (const auto& [key, count] : omissions_) {
    const auto& [gap, subject, excused] = key;
    summary.omissions.push_back({gap, subject, count, excused});
  }
  return summary;
}

std::vector<HazardKind> Findings::OtherKindsOf(const Report& report) const {
  std::vector<HazardKind> others;
  if (report.standing != Standing::kNew) return others;
  // Some kinds share a name.
  std::set<std::string_view> names = {NameOf(report.kind)};
  for (uint64_t kinds = pairs_.at(KeyOf(report)).kinds; kinds != 0; kinds &= kinds - 1) {
    const auto kind = static_cast<HazardKind>(std::countr_zero(kinds));
    if (names.insert(NameOf(kind)).second) others.push_back(kind);
  }
  return others;
}

RunResult Findings::Result(Level level) const {
  RunResult result = {.summary = Summarize(), .shards = shards_};
  for (const Report& report : reports_) {
    if (report.level() < level) continue;
    result.reports.emplace_back(report).other_kinds = OtherKindsOf(report);
  }
  result.reports = JoinPairs(std::move(result.reports));
  return result;
}

}  // namespace warpsan
