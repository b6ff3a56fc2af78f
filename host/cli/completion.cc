#include "host/cli/completion.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace warpsan {
namespace {

// Where it offers nothing, the shell offers files.
constexpr const char* kScript = R"script(_warpsan_values() {
  case $1 in
@VALUES@    *) return 1 ;;
  esac
}

_warpsan() {
  local word=${COMP_WORDS[COMP_CWORD]} command='' option='' words='' i
  COMPREPLY=()
  # bash makes a word of the equals sign.
  [[ $word != = ]] || word=''
  for ((i = 1; i < COMP_CWORD; ++i)); do
    if [[ -n $option ]]; then
      [[ ${COMP_WORDS[i]} == = ]] || option=''
    elif _warpsan_values "${COMP_WORDS[i]}" >/dev/null; then
      option=${COMP_WORDS[i]}
    elif [[ -z $command && ${COMP_WORDS[i]} != -?* ]]; then
      command=${COMP_WORDS[i]}
    fi
  done
  if [[ -n $option ]]; then
    words=$(_warpsan_values "$option")
  elif [[ $word == -* ]]; then
    case $command in
@OPTIONS@    esac
  elif [[ $command == completion ]]; then
    words='bash zsh'
  elif [[ -z $command && $word != */* ]]; then
    words="@COMMANDS@ $(compgen -c -- "$word")"
  fi
  # shellcheck disable=SC2207
  [[ -z $words ]] || COMPREPLY=($(compgen -W "$words" -- "$word"))
}

complete -o default -F _warpsan warpsan
)script";

}  // namespace

std::string CompletionScript(bool zsh,
                             const std::map<std::string, std::vector<OptionSyntax>>& commands) {
  std::map<std::string, std::string> choices;
  std::string options;
  std::string subcommands;
  for (const auto& [command, syntax] : commands) {
    absl::StrAppend(&subcommands, subcommands.empty() ? "" : " ", command);
    absl::StrAppend(&options, "      '", command, "') words='");
    for (const auto& [name, value] : syntax) {
      absl::StrAppend(&options, name, " ");
      if (value.empty()) continue;
      choices[name] = absl::ascii_islower(value[0]) ? absl::StrReplaceAll(value, {{"|", " "}}) : "";
    }
    options += "' ;;\n";
  }
  std::string values;
  for (const auto& [name, words] : choices)
    absl::StrAppend(&values, "    ", name, ") echo '", words, "' ;;\n");
  return absl::StrCat(
      zsh ? "autoload -U +X bashcompinit && bashcompinit\n\n" : "",
      absl::StrReplaceAll(
          kScript, {{"@VALUES@", values}, {"@OPTIONS@", options}, {"@COMMANDS@", subcommands}}));
}

}  // namespace warpsan
