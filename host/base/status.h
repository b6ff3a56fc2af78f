// Passing an absl::Status up.

#ifndef WARPSAN_HOST_BASE_STATUS_H_
#define WARPSAN_HOST_BASE_STATUS_H_

#include <cerrno>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define WARPSAN_RETURN_IF_ERROR(expression)                                   \
  do {                                                                        \
    if (absl::Status returned_status = (expression); !returned_status.ok()) { \
      return returned_status;                                                 \
    }                                                                         \
  } while (false)

#define WARPSAN_JOIN_TOKENS(a, b) a##b
#define WARPSAN_LINE_NAME(name, line) WARPSAN_JOIN_TOKENS(name, line)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define WARPSAN_ASSIGN_OR_RETURN_VIA(result, target, expression) \
  auto result = (expression);                                    \
  if (!result.ok()) return result.status();                      \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define WARPSAN_ASSIGN_OR_RETURN(target, expression) \
  WARPSAN_ASSIGN_OR_RETURN_VIA(WARPSAN_LINE_NAME(result_, __LINE__), target, expression)

namespace warpsan {

// "`action`: " and what errno says.
inline absl::Status ErrnoStatus(const std::string& action) {
  return absl::ErrnoToStatus(errno, action);
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_STATUS_H_
