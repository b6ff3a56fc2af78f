#include "host/inspect/code_file.h"

#include <elf.h>

#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "host/base/text.h"
#include "host/cubin/elf/elf_file.h"

namespace warpsan {
namespace {

// All of a file's modules together may take this much. cuSPARSE's take 7 times the library's size,
// and its best-compressed one 24 times its own.
constexpr uint64_t kFreeBytes = uint64_t{128} << 20;
constexpr uint64_t kMaxExpansion = 64;

// 64 bits, little-endian.
constexpr std::string_view kElfStart = ELFMAG "\2\1";

}  // namespace

CodeFile::CodeFile(MappedFile file)
    : file_(std::move(file)), budget_(kFreeBytes + kMaxExpansion * file_.bytes().size()) {}

absl::StatusOr<CodeFile> CodeFile::Open(const std::filesystem::path& path) {
  WARPSAN_ASSIGN_OR_RETURN(MappedFile mapped, MappedFile::Open(path));
  CodeFile file(std::move(mapped));
  if (IsRecording(file.file_.bytes())) {
    WARPSAN_ASSIGN_OR_RETURN(file.recording_, RecordingReader::Open(path));
  } else {
    WARPSAN_RETURN_IF_ERROR(file.FindCode(path.string()));
  }
  return file;
}

absl::Status CodeFile::FindCode(const std::string& name) {
  const std::string_view bytes = file_.bytes();
  if (IsFatbin(bytes)) {
    fatbins_.push_back(bytes);
    return absl::OkStatus();
  }
  if (!bytes.starts_with(kElfStart)) {
    return absl::InvalidArgumentError(name +
                                      " is not a cubin, a fat binary, a recording, or a 64-bit "
                                      "program, shared library or object");
  }
  const absl::StatusOr<ElfFile> elf = ElfFile::Parse(bytes);
  if (!elf.ok()) return absl::DataLossError(elf.status().message());
  if (elf->machine() == EM_CUDA) return absl::OkStatus();

  const auto add = [&](std::string_view section_name) {
    const ElfSection* section = elf->FindSection(section_name);
    if (section != nullptr && !section->data.empty()) fatbins_.push_back(section->data);
  };
  add(".nv_fatbin");
  // What -rdc compiled. A linked program keeps it beside the code that was made of it.
  if (fatbins_.empty() || elf->is_relocatable()) add("__nv_relfatbin");
  if (!fatbins_.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      name + " has no device code; if its kernels are in a shared library, inspect that");
}

absl::Status CodeFile::Spend(uint64_t unpacked_size) {
  if (unpacked_size > budget_) {
    return absl::ResourceExhaustedError(absl::StrCat("a module of ", Counted(unpacked_size, "byte"),
                                                     " would make it unpack to over ",
                                                     kMaxExpansion, " times its size"));
  }
  budget_ -= unpacked_size;
  return absl::OkStatus();
}

absl::Status CodeFile::ForEachModule(const Visitor& visit) {
  if (recording_ != nullptr) return VisitRecording(visit);
  if (fatbins_.empty()) return visit({.cubin = std::string(file_.bytes())});
  for (const std::string_view bytes : fatbins_) WARPSAN_RETURN_IF_ERROR(VisitFatbins(bytes, visit));
  return absl::OkStatus();
}

absl::Status CodeFile::VisitFatbins(std::string_view bytes, const Visitor& visit) {
  FatbinReader reader(bytes);
  for (FatbinEntry entry;;) {
    WARPSAN_ASSIGN_OR_RETURN(const bool found, reader.Next(entry));
    if (!found) return absl::OkStatus();
    StoredModule module = {entry.kind, entry.architecture, entry.variant};
    if (entry.kind == CodeKind::kMachineCode) {
      WARPSAN_RETURN_IF_ERROR(Spend(entry.unpacked_size));
      WARPSAN_ASSIGN_OR_RETURN(module.cubin, Unpack(entry));
    }
    WARPSAN_RETURN_IF_ERROR(visit(std::move(module)));
  }
}

absl::Status CodeFile::VisitRecording(const Visitor& visit) {
  // Each process and each context that loads a module records it again.
  std::set<std::pair<size_t, size_t>> seen;
  return recording_
      ->ForEachEntry([&](const Entry& entry) -> absl::Status {
        const auto* loaded = std::get_if<ModuleLoaded>(std::get_if<Event>(&entry.content));
        if (loaded == nullptr ||
            !seen.emplace(loaded->cubin.size(), std::hash<std::string>()(loaded->cubin)).second) {
          return absl::OkStatus();
        }
        WARPSAN_RETURN_IF_ERROR(Spend(loaded->cubin.size()));
        return visit({.cubin = loaded->cubin});
      })
      .status();
}

}  // namespace warpsan
