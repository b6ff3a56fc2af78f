#include "host/stacks/elf_symbols.h"

#include <gelf.h>

#include <utility>

namespace warpsan {
namespace {

// Calls visit(data, header) for each section of that type.
template <typename Visit>
void ForEachSection(Elf* elf, uint32_t type, Visit visit) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != type) continue;
    if (Elf_Data* data = elf_getdata(section, nullptr)) visit(data, header);
  }
}

// Calls visit(index, symbol, name) for each symbol in the tables of that type.
template <typename Visit>
void ForEachSymbol(Elf* elf, uint32_t type, Visit visit) {
  ForEachSection(elf, type, [&](Elf_Data* data, const GElf_Shdr& header) {
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      if (const char* name = elf_strptr(elf, header.sh_link, symbol.st_name))
        visit(i, symbol, name);
    }
  });
}

bool DefinesFunction(const GElf_Sym& symbol) {
  return GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
}

}  // namespace

FunctionIndex ReadFunctions(Elf* elf) {
  std::vector<FunctionIndex::Range> functions;
  // In this order, an exported name wins over its local aliases.
  for (const uint32_t table : {SHT_SYMTAB, SHT_DYNSYM}) {
    ForEachSymbol(elf, table, [&](int /*index*/, const GElf_Sym& symbol, const char* name) {
      if (!DefinesFunction(symbol)) return;
      functions.push_back({symbol.st_value, symbol.st_value + symbol.st_size, name});
    });
  }
  return FunctionIndex(std::move(functions));
}

std::vector<uint64_t> FindDefinitionsAndSlots(Elf* elf, std::string_view name) {
  std::vector<uint64_t> addresses;
  ForEachSymbol(elf, SHT_SYMTAB, [&](int /*index*/, const GElf_Sym& symbol, const char* other) {
    if (DefinesFunction(symbol) && other == name) addresses.push_back(symbol.st_value);
  });
  ForEachSymbol(elf, SHT_DYNSYM, [&](int index, const GElf_Sym& /*symbol*/, const char* other) {
    if (other != name) return;
    ForEachSection(elf, SHT_RELA, [&](Elf_Data* data, const GElf_Shdr& /*header*/) {
      GElf_Rela relocation;
      for (int i = 0; gelf_getrela(data, i, &relocation) != nullptr; ++i) {
        if (std::cmp_equal(GELF_R_SYM(relocation.r_info), index)) {
          addresses.push_back(relocation.r_offset);
        }
      }
    });
  });
  return addresses;
}

}  // namespace warpsan
