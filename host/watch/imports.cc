#include "host/watch/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "host/watch/page_guard.h"

// dlsym goes by its caller's address, so its wrapper has to jump to it.
extern "C" {
void WarpsanWrapperOfDlsym();
[[gnu::visibility("hidden")]] void* warpsan_real_dlsym = nullptr;
[[gnu::visibility("hidden"), gnu::used]] void WarpsanBeforeDlsym() { warpsan::RewriteImports(); }
}
asm(R"(
  .pushsection .text
  .hidden WarpsanWrapperOfDlsym
  .globl WarpsanWrapperOfDlsym
  .type WarpsanWrapperOfDlsym, @function
WarpsanWrapperOfDlsym:
  endbr64
  push %rdi
  push %rsi
  push %rsi
  call WarpsanBeforeDlsym
  pop %rsi
  pop %rsi
  pop %rdi
  jmp *warpsan_real_dlsym(%rip)
  .size WarpsanWrapperOfDlsym, . - WarpsanWrapperOfDlsym
  .popsection
)");

namespace warpsan {
namespace {

// NOLINTBEGIN(performance-no-int-to-ptr): the loader's tables hold addresses as numbers.

// The loader lets one thread at a time list its modules, which also guards this.
struct Imports {
  std::unordered_map<std::string_view, void*> wrappers;
  std::set<const void*> rewritten;  // By their program headers.
  uint64_t loads = 0;               // The loader's counts, when all modules were last rewritten.
  uint64_t unloads = 0;
};

// Never destroyed, as the program calls CUDA to its very end.
Imports& TheImports() {
  static Imports& imports = *new Imports;
  return imports;
}

AddressRange AddressesOf(const dl_phdr_info& module) {
  AddressRange all = {~uint64_t{0}, 0};
  for (const Elf64_Phdr& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    const uint64_t begin = module.dlpi_addr + segment.p_vaddr;
    all = {std::min(all.begin, begin), std::max(all.end, begin + segment.p_memsz)};
  }
  return all;
}

bool Holds(const dl_phdr_info& module, const void* address) {
  const AddressRange all = AddressesOf(module);
  return reinterpret_cast<uint64_t>(address) - all.begin < all.size();
}

// The loader may be about to make the page read-only, or may have. So the kernel tries first.
void WriteSlot(uint64_t slot, void* wrapper) {
  const iovec from = {static_cast<void*>(&wrapper), sizeof(wrapper)};
  const iovec to = {reinterpret_cast<void*>(slot), sizeof(wrapper)};
  if (process_vm_writev(getpid(), &from, 1, &to, 1, 0) > 0) return;
  const bool was_read_only = errno == EFAULT;  // Otherwise a sandbox has refused the call.
  void* page = reinterpret_cast<void*>(PagesAround({slot, slot + 1}).begin);
  if (mprotect(page, kHostPageBytes, PROT_READ | PROT_WRITE) != 0) return;
  *reinterpret_cast<void**>(slot) = wrapper;
  if (was_read_only) mprotect(page, kHostPageBytes, PROT_READ);
}

// False if the loader has yet to fill one of its slots.
bool Rewrite(const dl_phdr_info& module) {
  std::unordered_map<int64_t, uint64_t> tags;
  for (const Elf64_Phdr& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    const auto* entry = reinterpret_cast<const Elf64_Dyn*>(module.dlpi_addr + segment.p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry) tags[entry->d_tag] = entry->d_un.d_val;
  }
  // The loader has added the module's address to these, unless the segment is read-only.
  const auto at = [&](int64_t tag) {
    return tags[tag] + (tags[tag] < module.dlpi_addr ? module.dlpi_addr : 0);
  };
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(at(DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(at(DT_STRTAB));
  const auto table = [&](int64_t start, int64_t size) {
    return std::span(reinterpret_cast<const Elf64_Rela*>(at(start)),
                     tags[size] / sizeof(Elf64_Rela));
  };
  const std::span<const Elf64_Rela> data = table(DT_RELA, DT_RELASZ);
  bool is_done = true;
  for (const auto relocations : {table(DT_JMPREL, DT_PLTRELSZ),
                                 data.subspan(std::min<size_t>(tags[DT_RELACOUNT], data.size()))}) {
    for (const Elf64_Rela& relocation : relocations) {
      const uint32_t type = ELF64_R_TYPE(relocation.r_info);
      if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) continue;
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_shndx != SHN_UNDEF) continue;
      const auto wrapper = TheImports().wrappers.find(names + symbol.st_name);
      if (wrapper == TheImports().wrappers.end()) continue;
      const uint64_t slot = module.dlpi_addr + relocation.r_offset;
      // Until then it holds 0, or an offset in the module.
      const bool is_filled = *reinterpret_cast<const uint64_t*>(slot) >=
                             (module.dlpi_addr != 0 ? AddressesOf(module).size() : 1);
      if (is_filled) WriteSlot(slot, wrapper->second);
      is_done &= is_filled;
    }
  }
  return is_done;
}

// NOLINTEND(performance-no-int-to-ptr)

}  // namespace

void* WrapImport(const char* name, void* wrapper) {
  // It may be the program's own, or a sanitizer's. But a mere stub would lead back to the wrapper.
  void* function = dlsym(RTLD_DEFAULT, name);
  Dl_info module{};
  void* symbol = nullptr;
  if (function != nullptr && dladdr1(function, &module, &symbol, RTLD_DL_SYMENT) != 0 &&
      symbol != nullptr && static_cast<const Elf64_Sym*>(symbol)->st_shndx == SHN_UNDEF) {
    function = dlsym(RTLD_NEXT, name);
  }
  if (function != nullptr) TheImports().wrappers[name] = wrapper;
  TheImports().rewritten.clear();
  TheImports().loads = 0;
  return function;
}

void FollowLoadedModules() {
  warpsan_real_dlsym = WrapImport("dlsym", reinterpret_cast<void*>(WarpsanWrapperOfDlsym));
}

void RewriteImports() {
  struct Progress {
    bool has_begun = false;
  } progress;
  const auto visit = [](dl_phdr_info* module, size_t /*size*/, void* data) {
    Imports& imports = TheImports();
    if (!std::exchange(static_cast<Progress*>(data)->has_begun, true)) {
      if (std::exchange(imports.loads, module->dlpi_adds) == module->dlpi_adds) return 1;
      // Another module may have taken the place of one that is gone.
      if (std::exchange(imports.unloads, module->dlpi_subs) != module->dlpi_subs)
        imports.rewritten.clear();
    }
    if (imports.rewritten.contains(module->dlpi_phdr)) return 0;
    if (Holds(*module, reinterpret_cast<const void*>(&RewriteImports)) || Rewrite(*module)) {
      imports.rewritten.insert(module->dlpi_phdr);
    } else {
      imports.loads = 0;
    }
    return 0;
  };
  dl_iterate_phdr(visit, &progress);
}

AddressRange ModuleAround(const void* address) {
  std::pair<const void*, AddressRange> search = {address, {}};
  const auto visit = [](dl_phdr_info* module, size_t /*size*/, void* data) {
    auto& [wanted, found] = *static_cast<decltype(search)*>(data);
    if (Holds(*module, wanted)) found = AddressesOf(*module);
    return found.empty() ? 0 : 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.second;
}

}  // namespace warpsan
