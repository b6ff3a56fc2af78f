// A cubin's code as NVIDIA's disassembler shows it.

#ifndef WARPSAN_TESTS_CUBIN_LISTING_H_
#define WARPSAN_TESTS_CUBIN_LISTING_H_

#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpsan {

struct Listed {
  std::string text;  // Without the guard.
  std::string guard;
  std::vector<std::string> frames;  // "file:line", innermost first; empty if as before.
};

struct Listing {
  std::vector<Listed> instructions;
  std::map<std::string, int> labels;
};

// By the names of the functions.
std::map<std::string, Listing> ListFunctions(const std::string& path);

std::string Between(const std::string& text, const std::string& open, const std::string& close);
std::string MnemonicOf(const std::string& text);
bool IsOneOf(const std::string& text, std::initializer_list<std::string_view> mnemonics);
std::set<std::string> RegistersIn(const std::string& text);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_CUBIN_LISTING_H_
