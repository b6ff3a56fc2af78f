#include "host/triage/baseline.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "host/base/status.h"
#include "host/output/json_reader.h"
#include "host/report/grouping.h"
#include "host/triage/pattern.h"

namespace warpsan {
namespace {

using Places = std::array<std::string, 2>;

constexpr char kMagic[] = "warpsan-baseline";
constexpr int kVersion = 1;
constexpr char kWithSource[] = "by-text";
constexpr char kWithoutSource[] = "by-place";

bool BelongsInBaseline(const Report& report) {
  return report.level() > Level::kInfo && report.standing != Standing::kSuppressed;
}

std::string Describe(std::string_view kind, const Places& places) {
  return absl::StrCat(std::string(kind), " ", Escape(places[0]), kPairSeparator, Escape(places[1]));
}

absl::Status CheckHeader(std::string_view text) {
  const std::vector<std::string> words = absl::StrSplit(std::string(text), ' ');
  int version = 0;
  if (words.size() != 2 || !absl::EqualsIgnoreCase(words[0], kMagic) ||
      !absl::SimpleAtoi(words[1], &version) || version < 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("a baseline starts with '", kMagic, " ", kVersion, "', or is a JSON report"));
  }
  if (version <= kVersion) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("version ", version, " needs a newer warpsan"));
}

}  // namespace

std::string FormatBaseline(const RunResult& result) {
  std::vector<std::pair<Places, std::string>> lines;
  for (const Report* pair : PairsOf(result.reports)) {
    const Report& report = *pair;
    if (!BelongsInBaseline(report)) continue;
    const Places places = StablePlaces(report);
    lines.emplace_back(places, absl::StrCat(report.fingerprint_by_calls, " ",
                                            LacksSource(report) ? kWithoutSource : kWithSource, " ",
                                            std::string(NameOf(report.level())), " ",
                                            Describe(NameOf(report.kind), places), "\n"));
  }
  std::ranges::sort(lines);
  std::string text = absl::StrCat(kMagic, " ", kVersion, "\n");
  for (const auto& [places, line] : lines) text += line;
  return text;
}

absl::StatusOr<Baseline> Baseline::Parse(const InputFile& file) {
  Baseline baseline;
  WARPSAN_RETURN_IF_ERROR(file.StartsWith('{') ? baseline.AddReports(file)
                                               : baseline.AddLines(file));
  return baseline;
}

absl::StatusOr<Baseline::Entry> Baseline::ParseEntry(std::string_view text) {
  std::vector<std::string> words = absl::StrSplit(std::string(text), absl::MaxSplits(' ', 4));
  const std::vector<std::string> places = absl::StrSplit(words.back(), kPairSeparator);
  if (words.size() != 5 || places.size() != 2) {
    return absl::InvalidArgumentError(
        "expected FINGERPRINT by-text|by-place LEVEL KIND PLACE <-> PLACE");
  }
  for (std::string& word : words) absl::AsciiStrToLower(&word);
  const auto& [fingerprint, basis, level, kind] = std::tie(words[0], words[1], words[2], words[3]);
  if (fingerprint.size() != kFingerprintDigits ||
      !std::ranges::all_of(fingerprint, absl::ascii_isxdigit)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a fingerprint has ", kFingerprintDigits, " hexadecimal digits"));
  }
  if (basis != kWithSource && basis != kWithoutSource)
    return absl::InvalidArgumentError("expected by-text or by-place");
  if (level != "error" && level != "warning")
    return absl::InvalidArgumentError("the level is error or warning");
  // The kind is for people, so one that this release does not have is no error.
  Entry entry = {.fingerprint = fingerprint,
                 .level = level == "error" ? Level::kError : Level::kWarning,
                 .lacked_source = basis == kWithoutSource};
  WARPSAN_ASSIGN_OR_RETURN(entry.places[0], Unescape(places[0]));
  WARPSAN_ASSIGN_OR_RETURN(entry.places[1], Unescape(places[1]));
  std::ranges::sort(entry.places);
  entry.origin.text = Describe(kind, entry.places);
  return entry;
}

absl::Status Baseline::AddLines(const InputFile& file) {
  bool has_header = false;
  WARPSAN_RETURN_IF_ERROR(file.ForEachLine([&](int line, std::string_view text) -> absl::Status {
    if (!std::exchange(has_header, true)) return CheckHeader(text);
    absl::StatusOr<Entry> entry = ParseEntry(text);
    if (!entry.ok()) {
      if (!CheckHeader(text).ok()) return entry.status();
      return absl::InvalidArgumentError(
          "a second baseline starts here; warpsan merge writes one for several runs");
    }
    entry->origin.file = file.name;
    entry->origin.line = line;
    Add(*std::move(entry));
    return absl::OkStatus();
  }));
  return has_header
             ? absl::OkStatus()
             : absl::InvalidArgumentError(file.At(1, std::string(CheckHeader("").message())));
}

absl::Status Baseline::AddReports(const InputFile& file) {
  const absl::StatusOr<RunResult> result = ParseJsonReport(file.text);
  if (!result.ok())
    return absl::InvalidArgumentError(absl::StrCat(file.name, ": ", result.status().message()));
  for (const Report* pair : PairsOf(result->reports)) {
    const Report& report = *pair;
    if (!BelongsInBaseline(report)) continue;
    const Places places = StablePlaces(report);
    Add({.fingerprint = absl::AsciiStrToLower(report.fingerprint_by_calls),
         .level = report.level(),
         .places = places,
         .lacked_source = LacksSource(report),
         .origin = {.file = file.name, .text = Describe(NameOf(report.kind), places)}});
  }
  return absl::OkStatus();
}

void Baseline::Add(Entry entry) {
  const size_t rank = entry.level == Level::kError ? 1 : 0;
  by_fingerprint_[entry.fingerprint][rank].push_back(entries_.size());
  by_places_[entry.places][rank].push_back(entries_.size());
  if (entry.lacked_source) sourceless_by_places_[entry.places][rank].push_back(entries_.size());
  entries_.push_back(std::move(entry));
}

const Baseline::Entry* Baseline::Claim(const Report& instance, Naming naming) {
  const auto claim = [&](auto& index, const auto& key) -> const Entry* {
    const auto found = index.find(key);
    if (found == index.end()) return nullptr;
    const size_t own_rank = instance.level() == Level::kError ? 1 : 0;
    for (const size_t rank : {own_rank, 1 - own_rank}) {
      for (std::vector<size_t>& left = found->second[rank]; !left.empty(); left.pop_back()) {
        Entry& entry = entries_[left.back()];
        if (!std::exchange(entry.claimed, true)) return &entry;
      }
    }
    return nullptr;
  };
  const std::string& fingerprint =
      naming == Naming::kByCalls ? instance.fingerprint_by_calls : instance.fingerprint_by_accesses;
  if (const Entry* entry = claim(by_fingerprint_, fingerprint)) return entry;
  // Line numbers decide only where one of the two runs had nothing better.
  return claim(LacksSource(instance, naming) ? by_places_ : sourceless_by_places_,
               StablePlaces(instance, naming));
}

bool Baseline::Knows(size_t pair, const Report& instance, Naming naming) {
  if (entries_.empty()) return false;
  auto known = known_levels_.find(pair);
  if (known == known_levels_.end()) {
    const Entry* entry = Claim(instance, naming);
    known = known_levels_.emplace(pair, entry == nullptr ? Level::kInfo : entry->level).first;
  }
  return instance.level() <= known->second;
}

std::vector<UnusedEntry> Baseline::Unclaimed() const {
  std::vector<UnusedEntry> unclaimed;
  for (const Entry& entry : entries_) {
    if (!entry.claimed) unclaimed.push_back(entry.origin);
  }
  return unclaimed;
}

}  // namespace warpsan
