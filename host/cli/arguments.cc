#include "host/cli/arguments.h"

namespace warpsan {
namespace {

std::string NameIn(const std::string& word) { return word.substr(0, word.find('=')); }

const CLI::Option* OptionNamed(const CLI::App& app, const std::string& name) {
  return name.starts_with('-') ? app.get_option_no_throw(name) : nullptr;
}

bool TakesValue(const CLI::App& app, const std::string& name) {
  const CLI::Option* option = OptionNamed(app, name);
  return option != nullptr && option->get_items_expected_min() > 0;
}

}  // namespace

std::vector<std::string> TakeCommand(const CLI::App& app, std::vector<std::string>& arguments) {
  auto word = arguments.begin();
  while (word != arguments.end() && word->starts_with('-') && *word != "--") {
    word += TakesValue(app, *word) && word + 1 != arguments.end() ? 2 : 1;
  }
  std::vector<std::string> command(word + (word != arguments.end() && *word == "--" ? 1 : 0),
                                   arguments.end());
  arguments.erase(word, arguments.end());
  return command;
}

absl::StatusOr<std::vector<std::string>> SeparateValues(const CLI::App& app,
                                                        const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  auto word = arguments.begin();
  for (; word != arguments.end() && *word != "--"; ++word) {
    const std::string name = NameIn(*word);
    if (name.starts_with("--") && OptionNamed(app, name) == nullptr) {
      return absl::InvalidArgumentError(name + " is no option of this command");
    }
    if (!TakesValue(app, name)) {
      words.push_back(*word);
    } else if (name != *word) {
      words.insert(words.end(), {name, word->substr(name.size() + 1)});
    } else if (word + 1 == arguments.end() || word[1] == "--" ||
               OptionNamed(app, NameIn(word[1])) != nullptr) {
      return absl::InvalidArgumentError(name + " needs a value");
    } else {
      words.insert(words.end(), {name, *++word});
    }
  }
  words.insert(words.end(), word, arguments.end());
  return words;
}

}  // namespace warpsan
