#include "host/report/findings.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "host/report/diagnosis.h"
#include "host/report/fingerprint.h"

namespace warpsan {
namespace {

uint64_t BitOf(HazardKind kind) { return uint64_t{1} << static_cast<int>(kind); }

uint64_t& CounterFor(const Report& report, Summary& summary) {
  if (report.standing == Standing::kKnown) return summary.known;
  if (report.standing == Standing::kSuppressed) return summary.suppressed;
  if (report.level() == Level::kError) return summary.errors;
  return report.level() == Level::kWarning ? summary.warnings : summary.infos;
}

// Shards may have the same file in different directories.
std::string FileNameOf(const UnusedEntry& entry) {
  return entry.file.substr(entry.file.rfind('/') + 1);
}

}  // namespace

Findings::Key Findings::KeyOf(const CallPath& a, const CallPath& b) {
  return std::minmax({FullLocation(a.location()), FullLocation(b.location())});
}

Findings::Key Findings::KeyOf(const Report& report) {
  const auto place = [](const ReportedAccess& access) {
    const std::string node = NodeOf(access);
    return FullLocation(access.path.location()) + (node.empty() ? "" : " node " + node);
  };
  return std::minmax({place(report.accesses[0]), place(report.accesses[1])});
}

Findings::Pair& Findings::PairOf(const Report& report) {
  return pairs_.try_emplace(KeyOf(report), Pair{.number = pairs_.size()}).first->second;
}

void Findings::Identify(Pair& pair, Report& report) const {
  if (pair.fingerprint.empty()) pair.fingerprint = FingerprintOf(report, sources_);
  report.fingerprint = pair.fingerprint;
  for (ReportedAccess& access : report.accesses) {
    const Frame& frame = access.path.location();
    if (frame.has_line()) access.source = sources_.Line(frame.file, frame.line);
  }
}

void Findings::Weigh(const Pair& pair, Report& report) {
  if (arbiter_ == nullptr) return;
  // Both are asked, as a race that is suppressed has not been fixed.
  const bool known = report.level() > Level::kInfo && arbiter_->Knows(pair.number, report);
  if (known && report.standing == Standing::kNew) report.standing = Standing::kKnown;
  if (SuppressesEveryKind(report)) report.standing = Standing::kSuppressed;
}

bool Findings::SuppressesEveryKind(Report& report) {
  bool all = arbiter_->Suppresses(report);
  const HazardKind worst = report.kind;
  for (const HazardKind kind : report.other_kinds) {
    report.kind = kind;
    all &= report.level() < least_level_ || arbiter_->Suppresses(report);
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
  }
  if (std::tie(instance.kind, instance.relation) <= std::tie(kept->kind, kept->relation)) {
    return nullptr;
  }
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
  for (ReportedAccess& access : report.accesses) {
    const Frame& frame = access.path.location();
    if (frame.has_line()) access.excerpt = sources_.Around(frame.file, frame.line);
  }
  Diagnose(report);
}

void Findings::Add(Report report) {
  const auto lock = Lock();
  Pair& pair = PairOf(report);
  Identify(pair, report);
  Weigh(pair, report);
  if (Report* example = Keep(pair, std::move(report))) Complete(*example);
}

void Findings::Merge(RunResult shard) {
  ++shards_;
  Summary& summary = shard.summary;
  for (Report& report : shard.reports) {
    uint64_t& unlisted = CounterFor(report, summary);
    if (unlisted > 0) --unlisted;
    Pair& pair = PairOf(report);
    if (report.fingerprint.empty()) Identify(pair, report);
    Weigh(pair, report);
    Keep(pair, std::move(report));
  }
  only_counted_.errors += summary.errors;
  if (least_level_ <= Level::kWarning) only_counted_.warnings += summary.warnings;
  if (least_level_ <= Level::kInfo) only_counted_.infos += summary.infos;
  only_counted_.known += summary.known;
  only_counted_.suppressed += summary.suppressed;
  only_counted_.undecided += summary.undecided;
  only_counted_.unchecked_processes += summary.unchecked_processes;
  only_counted_.lost_records |= summary.lost_records;
  uncompared_ += summary.uncompared;
  only_counted_.unfollowed_calls.merge(summary.unfollowed_calls);
  checked_ += summary.checked;
  for (const IncompleteKernel& kernel : summary.incomplete) {
    incomplete_[{kernel.kernel, {kernel.gaps.begin(), kernel.gaps.end()}}] += kernel.launches;
  }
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

void Findings::AddLaunch(const std::string& kernel, const std::set<Gap>& gaps,
                         const ReportedLaunch& launch) {
  const auto lock = Lock();
  if (listener_) listener_(kernel, gaps, launch);
  ++(gaps.empty() ? checked_ : incomplete_[{kernel, gaps}]);
}

void Findings::AddUndecided(Key pair) {
  const auto lock = Lock();
  undecided_.insert(std::move(pair));
}

void Findings::NoteLoss() {
  const auto lock = Lock();
  only_counted_.lost_records = true;
}

void Findings::AddUncompared(uint64_t operations) {
  const auto lock = Lock();
  uncompared_ += operations;
}

void Findings::AddUnfollowedCall(const std::string& name) {
  const auto lock = Lock();
  ++uncompared_;
  only_counted_.unfollowed_calls.insert(name);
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
  for (const Report& report : reports_) ++CounterFor(report, summary);
  for (const auto& [key, launches] : incomplete_) {
    const auto& [kernel, gap_set] = key;
    const std::vector<Gap> gaps(gap_set.begin(), gap_set.end());
    const auto has = [&](GapEffect effect) {
      return std::ranges::any_of(gaps, [&](Gap gap) { return InfoOf(gap).effect == effect; });
    };
    const bool in_part = std::ranges::all_of(gaps, LeavesAPartChecked);
    (in_part ? summary.checked_in_part : summary.not_checked) += launches;
    summary.lost_records |= has(GapEffect::kHitLimit) || has(GapEffect::kFailed);
    summary.incomplete.push_back({kernel, gaps, in_part, launches});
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
  return result;
}

}  // namespace warpsan
