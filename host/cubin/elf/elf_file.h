// Bounds-checked views of a 64-bit little-endian ELF image.

#ifndef WARPSAN_HOST_CUBIN_ELF_ELF_FILE_H_
#define WARPSAN_HOST_CUBIN_ELF_ELF_FILE_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace warpsan {

// The types of .nv.info, .nv.callgraph and .nv.compat.
inline constexpr uint32_t kAttributeSection = 0x70000000;
inline constexpr uint32_t kCallGraphSection = 0x70000001;
inline constexpr uint32_t kCompatibilitySection = 0x70000086;

struct ElfSection {
  std::string_view name;
  std::string_view data;  // Empty for SHT_NOBITS and for NVIDIA's other section types.
  uint64_t size = 0;      // In memory; not checked.
  uint32_t type = 0;
  std::vector<uint32_t> relocation_sections;  // Those that apply to this one.
};

struct ElfSymbol {
  std::string_view name;
  uint64_t value = 0;
  uint64_t size = 0;
  uint32_t section = 0;  // A valid index; 0 if the symbol is undefined.
  uint8_t type = 0;
  uint8_t other = 0;
};

struct ElfRelocation {
  uint64_t offset = 0;
  uint32_t type = 0;
  const ElfSymbol* symbol = nullptr;  // Never null.
  int64_t addend = 0;
  bool addend_in_place = false;  // The addend is what the section holds at `offset`.
};

// Points into the image, which must outlive it.
class ElfFile {
 public:
  static absl::StatusOr<ElfFile> Parse(std::string_view image);

  bool is_relocatable() const { return is_relocatable_; }
  uint16_t machine() const { return machine_; }
  uint8_t abi_version() const { return abi_version_; }
  uint32_t flags() const { return flags_; }
  const std::vector<ElfSection>& sections() const { return sections_; }
  const std::vector<ElfSymbol>& symbols() const { return symbols_; }

  // Null if there is none. A linear search.
  const ElfSection* FindSection(std::string_view name) const;

  // Leaves out those that name no symbol. Offsets are not checked.
  std::vector<ElfRelocation> RelocationsOf(const ElfSection& section) const;

 private:
  bool ReadSymbols(std::string_view table, std::string_view names, std::string_view indices,
                   uint64_t max_name_bytes);

  bool is_relocatable_ = false;
  uint16_t machine_ = 0;
  uint8_t abi_version_ = 0;
  uint32_t flags_ = 0;
  std::vector<ElfSection> sections_;
  std::vector<ElfSymbol> symbols_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_ELF_ELF_FILE_H_
