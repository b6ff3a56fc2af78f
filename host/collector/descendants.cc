#include "host/collector/descendants.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <system_error>

#include "absl/strings/numbers.h"

namespace warpsan {
namespace {

bool HasChildren() {
  siginfo_t info;
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

std::multimap<pid_t, pid_t> ChildrenByParent() {
  std::multimap<pid_t, pid_t> children;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    pid_t pid = 0;
    if (!absl::SimpleAtoi(entry->path().filename().string(), &pid)) continue;
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    std::string text;
    std::getline(std::ifstream(entry->path() / "stat"), text, '\0');
    std::istringstream fields(text.substr(text.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    if (fields >> state >> parent) children.emplace(parent, pid);
  }
  return children;
}

}  // namespace

Descendants::Descendants() {
  inherited_ = List();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

std::vector<pid_t> Descendants::List() const {
  if (!HasChildren()) return {};
  std::multimap<pid_t, pid_t> children = ChildrenByParent();
  std::vector<pid_t> found = {getpid()};
  for (size_t i = 0; i < found.size(); ++i) {
    while (const auto child = children.extract(found[i])) {
      if (std::ranges::count(inherited_, child.mapped()) == 0) found.push_back(child.mapped());
    }
  }
  found.erase(found.begin());
  return found;
}

}  // namespace warpsan
