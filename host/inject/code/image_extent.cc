#include "host/inject/code/image_extent.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

namespace warpsan {
namespace {

constexpr uint32_t kFatbinMagic = 0xBA55ED50;

template <typename Value>
Value ValueAt(const char* image, uint64_t offset) {
  Value value;
  std::memcpy(&value, image + offset, sizeof(value));
  return value;
}

// None of the numbers has a zero byte, so this stops at the end of a short text.
bool StartsWith(const void* image, uint32_t magic) {
  return image != nullptr &&
         std::strncmp(static_cast<const char*>(image), reinterpret_cast<const char*>(&magic),
                      sizeof(magic)) == 0;
}

// A cubin ends with its tables, unless a tool has moved a section behind them.
uint64_t EndOfElf(const char* image) {
  const auto header = ValueAt<Elf64_Ehdr>(image, 0);
  const auto section = [&](uint64_t index) {
    return ValueAt<Elf64_Shdr>(image, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const uint64_t count = header.e_shnum != 0 ? header.e_shnum : section(0).sh_size;
  uint64_t end = std::max(header.e_shoff + count * sizeof(Elf64_Shdr),
                          header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
  for (uint64_t i = 1; i < count; ++i) {
    if (section(i).sh_type < SHT_NOBITS)
      end = std::max(end, section(i).sh_offset + section(i).sh_size);
  }
  return end;
}

}  // namespace

const FatbinWrapper* AsWrapper(const void* image) {
  return StartsWith(image, FatbinWrapper::kMagic) ? static_cast<const FatbinWrapper*>(image)
                                                  : nullptr;
}

std::string_view MachineCodeAt(const void* image) {
  if (const FatbinWrapper* wrapper = AsWrapper(image)) image = wrapper->fatbin;
  const auto* bytes = static_cast<const char*>(image);
  if (StartsWith(image, kFatbinMagic)) {
    // The sizes of its header and of its entries.
    return {bytes, ValueAt<uint16_t>(bytes, 6) + ValueAt<uint64_t>(bytes, 8)};
  }
  if (StartsWith(image, ValueAt<uint32_t>(ELFMAG, 0)) && bytes[EI_CLASS] == ELFCLASS64)
    return {bytes, EndOfElf(bytes)};
  return {};
}

}  // namespace warpsan
