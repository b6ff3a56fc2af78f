// Suppression files in ThreadSanitizer's style. docs/suppressions.md has the syntax.

#ifndef WARPSAN_HOST_TRIAGE_TEXT_RULES_H_
#define WARPSAN_HOST_TRIAGE_TEXT_RULES_H_

#include "absl/status/statusor.h"
#include "host/triage/input_file.h"
#include "host/triage/rule.h"

namespace warpsan {

absl::StatusOr<ParsedRules> ParseTextRules(const InputFile& file);

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_TEXT_RULES_H_
