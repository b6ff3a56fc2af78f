#include "host/report/running_tests.h"

#include <algorithm>
#include <fstream>
#include <system_error>
#include <vector>

#include "absl/strings/str_split.h"
#include "host/base/text.h"
#include "host/report/grouping.h"

namespace warpsan {
namespace {

std::vector<std::string> ReadFields(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<std::string> fields;
  for (std::string field; std::getline(file, field, '\0');) fields.push_back(field);
  return fields;
}

bool IsPhaseOf(const std::string& phase, const std::string& id) {
  return phase == id || phase == id + " (setup)" || phase == id + " (teardown)";
}

// It makes no file, as the test may just have ended.
bool AppendFields(const std::filesystem::path& path, std::initializer_list<std::string> fields) {
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out | std::ios::ate);
  for (const std::string& field : fields) file << field << '\0';
  return file.flush().good();
}

}  // namespace

RunningTests::Outcome RunningTests::Tell(const std::string& test, const Report& instance,
                                         const std::function<std::string()>& describe) const {
  Outcome outcome = Outcome::kNotRunning;
  std::error_code error;
  // Several workers may run one test.
  for (std::filesystem::directory_iterator file(directory_, error); file != end(file);
       file.increment(error)) {
    const std::vector<std::string> fields = ReadFields(*file);
    if (fields.size() < 2 || !IsPhaseOf(test, fields[0])) continue;
    const std::string group = Printable(GroupOf(instance));
    const std::string kind(NameOf(instance.kind));
    if (std::ranges::count(fields, group) == 0 && !AppendFields(*file, {group, kind, describe()})) {
      continue;
    }
    const std::vector<std::string> excused = absl::StrSplit(fields[1], ' ');
    const bool is_excused = std::ranges::any_of(
        excused, [&](const std::string& name) { return name == kind || name == "race"; });
    outcome = is_excused ? Outcome::kExcused : Outcome::kFailed;
  }
  return outcome;
}

}  // namespace warpsan
