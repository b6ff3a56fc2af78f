// Runs the named cases, or all of them, in the order of their names.

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "tests/cases/harness.h"

namespace cases {
namespace {

constexpr int kBadUsage = 2;

using CasesByName = std::map<std::string, const Case*>;

CasesByName AllCases() {
  CasesByName all;
  for (const Case* entry = Case::First(); entry != nullptr; entry = entry->next) {
    all.emplace(std::filesystem::path(entry->file).stem(), entry);
  }
  return all;
}

// A racy form may compute anything, so only a fixed form can fail here.
bool Run(const std::string& name, const Case& entry, bool fixed) {
  const bool right = fixed ? entry.fixed() : entry.racy();
  if (!fixed) std::printf("%s: the result is %s\n", name.c_str(), right ? "right" : "wrong");
  if (right || !fixed) return true;
  std::fprintf(stderr, "%s: the fixed form's result is wrong\n", name.c_str());
  return false;
}

int Main(int argc, char** argv) {
  const CasesByName all = AllCases();
  if (argc == 2 && std::string_view(argv[1]) == "--list") {
    for (const auto& [name, entry] : all) std::puts(name.c_str());
    return EXIT_SUCCESS;
  }

  const std::string_view form = argc >= 3 ? argv[argc - 1] : "";
  if (form != "racy" && form != "fixed") {
    std::fprintf(stderr, "usage: %s NAME...|all racy|fixed\n       %s --list\n", argv[0], argv[0]);
    return kBadUsage;
  }
  const std::set<std::string> wanted(argv + 1, argv + argc - 1);
  for (const std::string& name : wanted) {
    if (name == "all" || all.contains(name)) continue;
    std::fprintf(stderr, "No case is named '%s'. --list prints the names.\n", name.c_str());
    return kBadUsage;
  }

  bool passed = true;
  for (const auto& [name, entry] : all) {
    if (wanted.contains("all") || wanted.contains(name))
      passed &= Run(name, *entry, form == "fixed");
  }
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace cases

int main(int argc, char** argv) { return cases::Main(argc, argv); }
