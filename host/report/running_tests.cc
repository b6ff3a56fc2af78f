#include "host/report/running_tests.h"

#include <algorithm>
#include <fstream>
#include <optional>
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

// It makes no file, as the test may just have ended.
void AppendFields(const std::filesystem::path& path, std::initializer_list<std::string> fields) {
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out | std::ios::ate);
  for (const std::string& field : fields) file << field << '\0';
}

}  // namespace

bool RunningTests::Tell(const Report& instance,
                        const std::function<std::string()>& describe) const {
  if (instance.tests.empty()) return false;
  std::optional<bool> is_excused;
  std::error_code error;
  // Several workers may run one test.
  for (std::filesystem::directory_iterator file(directory_, error); file != end(file);
       file.increment(error)) {
    const std::vector<std::string> fields = ReadFields(*file);
    if (fields.size() < 2 || !instance.tests.contains(fields[0])) continue;
    const std::string group = Printable(GroupOf(instance));
    const std::string kind(NameOf(instance.kind));
    if (std::ranges::count(fields, group) == 0) AppendFields(*file, {group, kind, describe()});
    const std::vector<std::string> excused = absl::StrSplit(fields[1], ' ');
    is_excused = is_excused.value_or(true) && (std::ranges::count(excused, kind) != 0 ||
                                               std::ranges::count(excused, "race") != 0);
  }
  return is_excused.value_or(false);
}

}  // namespace warpsan
