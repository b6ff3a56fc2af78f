#include "host/cubin/elf/elf_file.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "absl/status/status.h"

namespace warpsan {
namespace {

// Tables may overlap and names may share bytes, so a small image could describe far more than it
// holds. One that describes more than this many times its size is refused.
constexpr uint64_t kMaxExpansion = 16;

absl::Status Malformed(const char* what) {
  return absl::InvalidArgumentError(std::string("malformed ELF image: ") + what);
}

// `index` must be in range.
template <typename T>
T EntryAt(std::string_view table, size_t index) {
  T entry;
  std::memcpy(&entry, table.data() + index * sizeof(T), sizeof(T));
  return entry;
}

std::string_view StringAt(std::string_view table, size_t offset) {
  if (offset >= table.size()) return {};
  return table.substr(offset, table.find('\0', offset) - offset);
}

std::optional<std::string_view> ContentsOf(std::string_view image, const Elf64_Shdr& header) {
  if (header.sh_offset > image.size() || header.sh_size > image.size() - header.sh_offset) {
    return std::nullopt;
  }
  return image.substr(header.sh_offset, header.sh_size);
}

absl::StatusOr<std::vector<Elf64_Shdr>> ReadSectionHeaders(std::string_view image,
                                                           const Elf64_Ehdr& file) {
  if (file.e_shentsize != sizeof(Elf64_Shdr) || file.e_shoff > image.size() - sizeof(Elf64_Shdr)) {
    return Malformed("no section table");
  }
  const std::string_view table = image.substr(file.e_shoff);
  const uint64_t count = file.e_shnum != 0 ? file.e_shnum : EntryAt<Elf64_Shdr>(table, 0).sh_size;
  if (count == 0 || count > table.size() / sizeof(Elf64_Shdr)) {
    return Malformed("the section table is cut short");
  }
  std::vector<Elf64_Shdr> headers(count);
  std::memcpy(headers.data(), table.data(), count * sizeof(Elf64_Shdr));
  return headers;
}

// Some of NVIDIA's own types have a size but take no room in the file, and only three are needed.
bool HasContents(uint32_t type) {
  return (type < SHT_LOOS && type != SHT_NOBITS && type != SHT_NULL) || type == kAttributeSection ||
         type == kCallGraphSection || type == kCompatibilitySection;
}

bool HoldsRelocations(uint32_t type) { return type == SHT_REL || type == SHT_RELA; }

}  // namespace

absl::StatusOr<ElfFile> ElfFile::Parse(std::string_view image) {
  if (image.size() < sizeof(Elf64_Ehdr) || !image.starts_with(ELFMAG)) {
    return absl::InvalidArgumentError("not an ELF image");
  }
  const auto header = EntryAt<Elf64_Ehdr>(image, 0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    return absl::InvalidArgumentError("not a 64-bit little-endian ELF image");
  }
  const absl::StatusOr<std::vector<Elf64_Shdr>> table = ReadSectionHeaders(image, header);
  if (!table.ok()) return table.status();
  const std::vector<Elf64_Shdr>& headers = *table;
  const uint32_t names_index =
      header.e_shstrndx == SHN_XINDEX ? headers[0].sh_link : header.e_shstrndx;
  if (names_index >= headers.size()) return Malformed("no section names");
  const std::string_view names = ContentsOf(image, headers[names_index]).value_or("");

  ElfFile file;
  file.is_relocatable_ = header.e_type == ET_REL;
  file.machine_ = header.e_machine;
  file.abi_version_ = header.e_ident[EI_ABIVERSION];
  file.flags_ = header.e_flags;
  file.sections_.resize(headers.size());
  const uint64_t limit = kMaxExpansion * image.size();
  uint64_t described = 0;
  uint32_t symbol_table = 0;
  std::string_view symbol_sections;
  for (uint32_t i = 1; i < headers.size(); ++i) {
    ElfSection& section = file.sections_[i];
    section.name = StringAt(names, headers[i].sh_name);
    section.size = headers[i].sh_size;
    section.type = headers[i].sh_type;
    if (HasContents(section.type)) {
      const std::optional<std::string_view> contents = ContentsOf(image, headers[i]);
      if (!contents) return Malformed("a section is cut short");
      section.data = *contents;
    }
    described += section.name.size() + section.data.size();
    if (described > limit) return Malformed("sections overlap");
    if (section.type == SHT_SYMTAB) symbol_table = i;
    if (section.type == SHT_SYMTAB_SHNDX) symbol_sections = section.data;
    if (HoldsRelocations(section.type) && headers[i].sh_info < headers.size()) {
      file.sections_[headers[i].sh_info].relocation_sections.push_back(i);
    }
  }
  const uint32_t strings = headers[symbol_table].sh_link;
  if (symbol_table != 0 && strings < headers.size() &&
      !file.ReadSymbols(file.sections_[symbol_table].data, file.sections_[strings].data,
                        symbol_sections, limit)) {
    return Malformed("symbol names overlap");
  }
  return file;
}

bool ElfFile::ReadSymbols(std::string_view table, std::string_view names, std::string_view indices,
                          uint64_t max_name_bytes) {
  symbols_.resize(table.size() / sizeof(Elf64_Sym));
  uint64_t name_bytes = 0;
  for (size_t i = 0; i < symbols_.size(); ++i) {
    const auto entry = EntryAt<Elf64_Sym>(table, i);
    uint32_t section = entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : 0;
    if (entry.st_shndx == SHN_XINDEX && i < indices.size() / sizeof(uint32_t)) {
      section = EntryAt<uint32_t>(indices, i);
    }
    symbols_[i] = {.name = StringAt(names, entry.st_name),
                   .value = entry.st_value,
                   .size = entry.st_size,
                   .section = section < sections_.size() ? section : 0,
                   .type = static_cast<uint8_t>(ELF64_ST_TYPE(entry.st_info)),
                   .other = entry.st_other};
    name_bytes += symbols_[i].name.size();
    if (name_bytes > max_name_bytes) return false;
  }
  return true;
}

const ElfSection* ElfFile::FindSection(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::vector<ElfRelocation> ElfFile::RelocationsOf(const ElfSection& section) const {
  std::vector<ElfRelocation> relocations;
  for (const uint32_t index : section.relocation_sections) {
    const ElfSection& table = sections_[index];
    const bool in_place = table.type == SHT_REL;
    const size_t entry_bytes = in_place ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    for (size_t at = 0; at + entry_bytes <= table.data.size(); at += entry_bytes) {
      Elf64_Rela entry = {};  // An Elf64_Rel is its first part.
      std::memcpy(&entry, table.data.data() + at, entry_bytes);
      if (ELF64_R_SYM(entry.r_info) >= symbols_.size()) continue;
      relocations.push_back({.offset = entry.r_offset,
                             .type = static_cast<uint32_t>(ELF64_R_TYPE(entry.r_info)),
                             .symbol = &symbols_[ELF64_R_SYM(entry.r_info)],
                             .addend = entry.r_addend,
                             .addend_in_place = in_place});
    }
  }
  return relocations;
}

}  // namespace warpsan
