// The XML that `compute-sanitizer --xml --save` writes, as suppressions.

#ifndef WARPSAN_HOST_TRIAGE_RACECHECK_RULES_H_
#define WARPSAN_HOST_TRIAGE_RACECHECK_RULES_H_

#include "absl/status/statusor.h"
#include "host/triage/input_file.h"
#include "host/triage/rule.h"

namespace warpsan {

absl::StatusOr<ParsedRules> ParseRacecheckRules(const InputFile& file);

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_RACECHECK_RULES_H_
