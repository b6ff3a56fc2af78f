#include "host/stacks/host_module.h"

#include <fcntl.h>

#include <filesystem>
#include <string_view>
#include <system_error>

#include "host/base/kernel_name.h"
#include "host/base/posix.h"
#include "host/base/source_origin.h"

namespace warpsan {
namespace {

// The file is mapped, so of a large library only the pages that are looked at get read.
Elf* OpenElf(const std::string& path) {
  [[maybe_unused]] static const unsigned kVersion = elf_version(EV_CURRENT);
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return nullptr;
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  Elf* elf = file.valid() ? elf_begin(file.get(), ELF_C_READ_MMAP, nullptr) : nullptr;
  if (elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0) return elf;
  elf_end(elf);
  return nullptr;
}

// Without a symbol's version, or the mark of a compiler's clone, such as `.isra.0` or `.cold`.
std::string_view SourceSymbol(std::string_view symbol) {
  return symbol.substr(0, symbol.find_first_of(".@", 1));
}

}  // namespace

HostModule::HostModule(const std::string& path)
    : name_(std::filesystem::path(path).filename()),
      installed_(IsInPythonPackage(path)),
      elf_(OpenElf(path), &elf_end),
      functions_(ReadFunctions(elf_.get())),
      debug_info_(elf_.get()),
      launch_code_(elf_.get()) {}

const std::vector<RawFrame>& HostModule::FramesAt(uint64_t return_address) {
  std::vector<RawFrame>& frames = frames_[return_address];
  if (frames.empty()) frames = LookUp(return_address);
  return frames;
}

std::vector<RawFrame> HostModule::LookUp(uint64_t return_address) {
  // What follows a call may belong to the next line, or the next function.
  const uint64_t call = return_address - 1;
  std::vector<HostSourceLine> lines = debug_info_.LinesAt(call);
  if (lines.empty()) lines.emplace_back();
  LaunchRole role = LaunchRole::kUnknown;
  if (const FunctionIndex::Range* function = functions_.Find(call)) {
    // DWARF may give a static function neither its namespace nor its parameters.
    lines.back().function = SourceSymbol(function->value);
    role = launch_code_.RoleOf(*function);
  }
  std::vector<RawFrame> frames;
  frames.reserve(lines.size());
  for (const HostSourceLine& line : lines) {
    frames.push_back({.frame = {.module = name_,
                                .offset = return_address,
                                .function = ShortName(line.function),
                                .file = line.file,
                                .line = line.line,
                                .inlined = &line != &lines.back(),
                                .installed = installed_},
                      .role = role});
  }
  return frames;
}

}  // namespace warpsan
