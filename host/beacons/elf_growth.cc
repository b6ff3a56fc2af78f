#include "host/beacons/elf_growth.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include "host/base/bytes.h"
#include "host/beacons/original_image.h"
#include "host/cubin/elf/attributes.h"

namespace warpsan {
namespace {

// Nothing if it does not lie in the image.
template <typename Entry>
std::vector<Entry> ReadTable(std::string_view image, uint64_t offset, uint64_t count) {
  if (offset > image.size() || count > (image.size() - offset) / sizeof(Entry)) return {};
  std::vector<Entry> table(count);
  image.copy(reinterpret_cast<char*>(table.data()), count * sizeof(Entry), offset);
  return table;
}

template <typename Entry>
std::string_view BytesOf(std::span<const Entry> entries) {
  return {reinterpret_cast<const char*>(entries.data()), entries.size_bytes()};
}

template <typename Value>
void Overwrite(std::string& image, size_t offset, const Value& value) {
  std::memcpy(&image[offset], &value, sizeof(value));
}

void RaiseStacks(const Cubin& cubin, uint32_t more_bytes, std::string& image) {
  constexpr uint8_t kLeastStack = 0x12;
  constexpr uint32_t kUnbounded = ~uint32_t{0};
  const ElfSection* section = cubin.elf().FindSection(".nv.info");
  if (section == nullptr) return;
  for (std::string_view bytes : FindAttributes(section->data, kLeastStack)) {
    const size_t offset = bytes.data() - cubin.image().data();
    struct {
      uint32_t symbol;
      uint32_t bytes;
    } stack = {};
    if (!Take(bytes, stack) || stack.bytes == kUnbounded) continue;
    stack.bytes += more_bytes;
    Overwrite(image, offset, stack);
  }
}

void GrowSymbols(const Cubin& cubin, const std::vector<Elf64_Shdr>& sections,
                 const std::map<uint32_t, std::string>& code, std::string& image) {
  const auto table = std::ranges::find(sections.rbegin(), sections.rend(), uint32_t{SHT_SYMTAB},
                                       &Elf64_Shdr::sh_type);
  for (size_t i = 0; i < cubin.elf().symbols().size(); ++i) {
    const ElfSymbol& symbol = cubin.elf().symbols()[i];
    const auto grown = code.find(symbol.section);
    if (grown == code.end() || symbol.type != STT_FUNC || symbol.value != 0) continue;
    Overwrite(image, table->sh_offset + i * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_size),
              uint64_t{grown->second.size()});
  }
}

// Where the bytes of the old image lie in the new one.
class Shifts {
 public:
  // In ascending order of `end`, which is that of a section that grows.
  void Add(uint64_t end, uint64_t growth) { totals_[end] = Of(end) - end + growth; }

  uint64_t Of(uint64_t offset) const {
    const auto after = totals_.upper_bound(offset);
    return offset + (after == totals_.begin() ? 0 : std::prev(after)->second);
  }

 private:
  std::map<uint64_t, uint64_t> totals_;
};

void MoveSegments(const Elf64_Ehdr& old_header, uint64_t table_offset, const Shifts& shifts,
                  std::vector<Elf64_Phdr>& segments) {
  for (Elf64_Phdr& segment : segments) {
    if (segment.p_offset == old_header.e_phoff) {
      segment.p_offset = table_offset;
      continue;
    }
    const uint64_t start = shifts.Of(segment.p_offset);
    const uint64_t bytes = shifts.Of(segment.p_offset + segment.p_filesz) - start;
    segment.p_memsz += bytes - segment.p_filesz;
    segment.p_filesz = bytes;
    segment.p_offset = start;
  }
}

void AppendOriginal(std::string_view original, std::string& image) {
  constexpr size_t kTableAlignment = 8;
  const size_t start = image.size();
  image.append(original).append((0 - image.size()) % kTableAlignment, '\0');
  const OriginalImageMark mark = {image.size() - start, original.size(), OriginalImageMark::kMagic};
  image.append(BytesOf(std::span(&mark, 1)));
}

}  // namespace

absl::StatusOr<std::string> GrowCubin(const Cubin& cubin,
                                      const std::map<uint32_t, std::string>& code,
                                      uint32_t more_stack_bytes) {
  Elf64_Ehdr header = ReadTable<Elf64_Ehdr>(cubin.image(), 0, 1).front();
  auto sections =
      ReadTable<Elf64_Shdr>(cubin.image(), header.e_shoff, cubin.elf().sections().size());
  auto segments = ReadTable<Elf64_Phdr>(cubin.image(), header.e_phoff, header.e_phnum);
  if (segments.size() != header.e_phnum) return absl::DataLossError("its segments are cut short");

  std::string edited(cubin.image());
  RaiseStacks(cubin, more_stack_bytes, edited);
  GrowSymbols(cubin, sections, code, edited);

  std::multimap<uint64_t, uint32_t> by_offset;
  for (const auto& [section, bytes] : code) by_offset.emplace(sections[section].sh_offset, section);
  std::string image;
  Shifts shifts;
  uint64_t copied = 0;
  for (const auto& [offset, section] : by_offset) {
    if (offset < std::max<uint64_t>(copied, sizeof(header)))
      return absl::DataLossError("its sections overlap");
    const std::string& bytes = code.at(section);
    image.append(edited, copied, offset - copied).append(bytes);
    copied = offset + sections[section].sh_size;
    shifts.Add(copied, bytes.size() - sections[section].sh_size);
    sections[section].sh_size = bytes.size();
  }
  image.append(edited, copied);
  AppendOriginal(cubin.image(), image);

  for (Elf64_Shdr& section : sections) section.sh_offset = shifts.Of(section.sh_offset);
  header.e_shoff = image.size();
  image.append(BytesOf<Elf64_Shdr>(sections));
  MoveSegments(header, image.size(), shifts, segments);
  header.e_phoff = segments.empty() ? 0 : image.size();
  image.append(BytesOf<Elf64_Phdr>(segments));
  Overwrite(image, 0, header);
  return image;
}

}  // namespace warpsan
