#include "host/collector/selection.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace warpsan {
namespace {

std::string Trimmed(const std::string& text) {
  return std::string(absl::StripAsciiWhitespace(text));
}

std::string Exactly(const std::string& name) {
  return absl::StrCat("^", RE2::QuoteMeta(name), "$");
}

}  // namespace

absl::Status NameFilter::Add(const std::string& expression) {
  if (expression.empty()) return absl::InvalidArgumentError("an expression is empty");
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  const auto& part = parts_.emplace_back(std::make_shared<const RE2>(expression, options));
  return part->ok() ? absl::OkStatus()
                    : absl::InvalidArgumentError("bad regular expression: " + part->error());
}

absl::Status NameFilter::AddKernels(const std::string& list) {
  const std::vector<std::string> items = absl::StrSplit(list, ',');
  const size_t before = parts_.size();
  for (auto item = items.begin(); item != items.end(); ++item) {
    if (Trimmed(*item).empty()) continue;
    const std::pair<std::string, std::string> pair = absl::StrSplit(*item, absl::MaxSplits('=', 1));
    const std::string key = absl::AsciiStrToLower(Trimmed(pair.first));
    const std::string value = Trimmed(pair.second);
    if (key == "regex")
      return Add(absl::StrJoin(item, items.end(), ",")
                     .substr(std::min(pair.first.size() + 1, item->size())));
    const bool whole = key == "kne" || key == "kernel_name";
    if (value.empty() || (!whole && key != "kns" && key != "kernel_substring")) {
      return absl::InvalidArgumentError("'" + *item +
                                        "' is none of kne=NAME, kns=PART and regex=EXPRESSION");
    }
    WARPSAN_RETURN_IF_ERROR(Add(whole ? Exactly(value) : RE2::QuoteMeta(value)));
  }
  return parts_.size() > before ? absl::OkStatus()
                                : absl::InvalidArgumentError("it names no kernel");
}

absl::Status NameFilter::AddProcesses(const std::string& list) {
  const std::string prefix = "regex:";
  const std::vector<std::string> items = absl::StrSplit(list, ',', absl::SkipWhitespace());
  if (items.empty()) return absl::InvalidArgumentError("it names no process");
  for (const std::string& item : items) {
    const std::string name = Trimmed(item);
    WARPSAN_RETURN_IF_ERROR(
        Add(name.starts_with(prefix) ? name.substr(prefix.size()) : Exactly(name)));
  }
  return absl::OkStatus();
}

bool NameFilter::Matches(const std::string& name) const {
  return std::ranges::any_of(parts_,
                             [&](const auto& part) { return RE2::PartialMatch(name, *part); });
}

bool Selection::SelectsKernel(const std::string& mangled) const {
  return (kernels.empty() || kernels.Matches(mangled)) && !excluded_kernels.Matches(mangled);
}

bool Selection::SelectsProcess(bool is_root, const std::vector<std::string>& names) const {
  const auto matches = [this](const std::string& name) { return processes.Matches(name); };
  return (is_root || !root_only) && (processes.empty() || std::ranges::any_of(names, matches));
}

}  // namespace warpsan
