// The kinds of value that options take.

#ifndef WARPSAN_HOST_CLI_OPTION_KINDS_H_
#define WARPSAN_HOST_CLI_OPTION_KINDS_H_

#include <CLI/CLI.hpp>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "host/base/status.h"
#include "host/cli/file_names.h"

namespace warpsan {

// `take` gets each occurrence's value in turn. Its error is a usage error.
inline CLI::Option* AddValue(CLI::App& app, const std::string& name, const std::string& value_name,
                             const std::function<absl::Status(const std::string&)>& take,
                             const std::string& help) {
  const auto each = [=](const CLI::results_t& values) {
    for (const std::string& value : values) {
      const absl::Status status = take(value);
      if (status.ok()) continue;
      throw CLI::ValidationError(name.substr(name.find("--")), std::string(status.message()));
    }
    return true;
  };
  return app.add_option(name, each, help)->take_all()->option_text(value_name);
}

// In any letter case.
template <typename T>
CLI::Option* AddChoice(CLI::App& app, const std::string& name,
                       const std::vector<std::pair<std::string, T>>& choices,
                       const std::type_identity_t<std::function<void(T)>>& choose,
                       const std::string& help) {
  const std::string shown = CLI::detail::join(
      choices, [](const auto& choice) { return choice.first; }, "|");
  const auto take = [=](const std::string& value) {
    for (const auto& [word, meaning] : choices) {
      if (word != CLI::detail::to_lower(value)) continue;
      choose(meaning);
      return absl::OkStatus();
    }
    return absl::InvalidArgumentError("'" + value + "' is none of " + shown);
  };
  return AddValue(app, name, shown, take, help);
}

inline CLI::Option* AddYesNo(CLI::App& app, const std::string& name, bool& target,
                             const std::string& help) {
  const auto take = [&target](const std::string& value) {
    if (absl::SimpleAtob(value, &target)) return absl::OkStatus();
    return absl::InvalidArgumentError("'" + value + "' is neither yes nor no");
  };
  return AddValue(app, name, "yes|no", take, help);
}

template <typename T>
CLI::Option* AddCount(CLI::App& app, const std::string& name, T& target, const std::string& help,
                      uint64_t most = UINT64_MAX) {
  const auto take = [&target, most](const std::string& value) {
    uint64_t count = 0;
    if (!absl::SimpleAtoi(value, &count))
      return absl::InvalidArgumentError("'" + value + "' is no whole number from 0 up");
    if (count > most) return absl::InvalidArgumentError("the most is " + std::to_string(most));
    target = static_cast<T>(count);
    return absl::OkStatus();
  };
  return AddValue(app, name, "N", take, help);
}

// See ExpandFileName.
inline CLI::Option* AddOutput(CLI::App& app, const std::string& name,
                              const std::function<void(const std::filesystem::path&)>& set,
                              const std::string& help,
                              UnsetVariable unset = UnsetVariable::kIsError) {
  const auto take = [set, unset](const std::string& pattern) {
    const absl::StatusOr<std::filesystem::path> path = ExpandFileName(pattern, unset);
    if (path.ok()) set(*path);
    return path.status();
  };
  return AddValue(app, name, "FILE", take, help);
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_OPTION_KINDS_H_
