// The shell's completion of the command line.

#ifndef WARPSAN_HOST_CLI_COMPLETION_H_
#define WARPSAN_HOST_CLI_COMPLETION_H_

#include <map>
#include <string>
#include <vector>

namespace warpsan {

struct OptionSyntax {
  std::string name;
  // As --help shows it: empty for a flag, FILE, DIR, another word in capitals, or "one|other".
  std::string value;
};

// `commands` has the options of each subcommand, and under "" those of a run.
std::string CompletionScript(bool zsh,
                             const std::map<std::string, std::vector<OptionSyntax>>& commands);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_COMPLETION_H_
