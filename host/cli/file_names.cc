#include "host/cli/file_names.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>
#include <set>
#include <system_error>

#include "absl/strings/strip.h"
#include "host/base/output_file.h"

namespace warpsan {
namespace {

std::string HostName() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

std::filesystem::path Resolved(const std::filesystem::path& path) {
  std::error_code ignored;
  return weakly_canonical(absolute(path, ignored), ignored);
}

}  // namespace

absl::StatusOr<std::filesystem::path> ExpandFileName(const std::string& pattern,
                                                     UnsetVariable unset) {
  std::string name;
  for (absl::string_view rest = pattern; !rest.empty();) {
    if (absl::ConsumePrefix(&rest, "%p")) {
      name += std::to_string(getpid());
    } else if (absl::ConsumePrefix(&rest, "%h")) {
      name += HostName();
    } else if (absl::StrContains(rest, '}') && absl::ConsumePrefix(&rest, "%q{")) {
      const std::string variable(rest.substr(0, rest.find('}')));
      const char* value = std::getenv(variable.c_str());
      if (value == nullptr && unset == UnsetVariable::kIsError)
        return absl::InvalidArgumentError("the variable " + variable + " is not set");
      name += value != nullptr ? value : "";
      rest.remove_prefix(rest.find('}') + 1);
    } else if (absl::ConsumePrefix(&rest, "%%")) {
      name += '%';
    } else if (rest.front() == '%') {
      return absl::InvalidArgumentError("a % in '" + pattern +
                                        "' starts none of %p, %h, %q{NAME} and %%");
    } else {
      name += rest.front();
      rest.remove_prefix(1);
    }
  }
  if (name.empty()) return absl::InvalidArgumentError("the file name is empty");
  return name;
}

std::optional<std::filesystem::path> FirstRepeated(
    const std::vector<std::filesystem::path>& paths) {
  std::set<std::filesystem::path> seen;
  for (const std::filesystem::path& path : paths) {
    if (!NamesOpenFile(path) && !seen.insert(Resolved(path)).second) return path;
  }
  return std::nullopt;
}

absl::Status CheckDistinct(const std::vector<std::filesystem::path>& outputs,
                           const std::vector<std::filesystem::path>& inputs) {
  std::set<std::filesystem::path> taken;
  for (const std::filesystem::path& input : inputs) taken.insert(Resolved(input));
  for (const std::filesystem::path& output : outputs) {
    std::error_code ignored;
    if (NamesOpenFile(output) || is_other(output, ignored)) continue;
    if (!taken.insert(Resolved(output)).second) {
      return absl::InvalidArgumentError("an output would overwrite " + output.string() +
                                        ", which is named twice");
    }
  }
  return absl::OkStatus();
}

}  // namespace warpsan
