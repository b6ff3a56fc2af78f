#include "host/stacks/loaded_modules.h"

#include <link.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace warpsan {
namespace {

struct Search {
  uintptr_t address = 0;
  const char* name = nullptr;  // As the loader was given it. Empty for the main program.
  uintptr_t bias = 0;
};

int SearchModule(dl_phdr_info* module, size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    const uintptr_t start = module->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && search.address - start < segment.p_memsz) {
      search.name = module->dlpi_name;
      search.bias = module->dlpi_addr;
      return 1;
    }
  }
  return 0;
}

// The kernel's name for the file is right even after a change of directory, and for a program that
// was started through ld.so, where /proc/self/exe is not. Empty on failure.
std::string FileMappedAt(uintptr_t address) {
  FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return "";
  std::string path;
  char* line = nullptr;
  size_t capacity = 0;
  while (getline(&line, &capacity, maps) > 0) {
    char* rest = nullptr;
    const uintptr_t begin = std::strtoumax(line, &rest, 16);
    if (address < begin || address >= std::strtoumax(rest + 1, nullptr, 16)) continue;
    const std::string_view text = line;
    const size_t start = text.find('/');
    if (start != std::string_view::npos) path = text.substr(start, text.find('\n') - start);
    break;
  }
  std::free(line);
  std::fclose(maps);
  return path;
}

std::string PathOf(const Search& found) {
  if (found.name == nullptr) return "";
  if (found.name[0] == '/') return found.name;
  if (found.name[0] != '\0') return FileMappedAt(found.address);
  // Never destroyed, since the application's destructors call CUDA too.
  static const std::string& program = *new std::string(FileMappedAt(found.address));
  return program;
}

}  // namespace

uint64_t CountUnloads() {
  uint64_t unloads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* count) {
        *static_cast<uint64_t*>(count) = module->dlpi_subs;
        return 1;
      },
      &unloads);
  return unloads;
}

std::vector<CapturedFrame> LocateInModules(std::span<const uintptr_t> return_addresses) {
  std::vector<CapturedFrame> located;
  const char* previous = nullptr;
  std::string path;
  for (const uintptr_t address : return_addresses) {
    Search search = {.address = address - 1};
    dl_iterate_phdr(SearchModule, &search);
    if (search.name != previous) path = PathOf(search);
    previous = search.name;
    located.push_back({path, address - search.bias});
  }
  return located;
}

}  // namespace warpsan
