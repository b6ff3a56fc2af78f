// The variables of warpsan's own environment.

#ifndef WARPSAN_HOST_CLI_ENVIRONMENT_H_
#define WARPSAN_HOST_CLI_ENVIRONMENT_H_

#include <cstdlib>
#include <string>

namespace warpsan {

// Empty if it is not set.
inline std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_ENVIRONMENT_H_
