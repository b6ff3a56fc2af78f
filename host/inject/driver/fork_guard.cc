#include "host/inject/driver/fork_guard.h"

#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "host/inject/driver/cuda_api.h"

namespace warpsan {
namespace {

#ifdef __aarch64__
constexpr uint32_t kReturns = 0xD65F03C0;
#else
constexpr uint32_t kReturns = 0xC3C3C3C3;
#endif

struct Pages {
  uintptr_t start;
  size_t bytes;
};

Pages library_code;
void* returns = nullptr;  // As long as that.

// `pages` starts as an address, and becomes the segment that holds it.
int FindSegment(dl_phdr_info* library, size_t /*size*/, void* pages) {
  Pages& wanted = *static_cast<Pages*>(pages);
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    const uintptr_t start = library->dlpi_addr + segment.p_vaddr;
    if (segment.p_type != PT_LOAD || wanted.start - start >= segment.p_memsz) continue;
    wanted = {start / page * page, (start % page + segment.p_memsz + page - 1) / page * page};
    return 1;
  }
  return 0;
}

// A child of that child finds it done.
void ReplaceCode() {
  if (returns == nullptr) return;
  mremap(returns, library_code.bytes, library_code.bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
         library_code.start);
  returns = nullptr;
}

}  // namespace

void DisableLibraryInChildren(const void* function) {
  library_code = {reinterpret_cast<uintptr_t>(function), 0};
  dl_iterate_phdr(FindSegment, &library_code);
  void* memory =
      mmap(nullptr, library_code.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw CheckError("no memory to guard the program's children");
  std::fill_n(static_cast<uint32_t*>(memory), library_code.bytes / sizeof(kReturns), kReturns);
  if (mprotect(memory, library_code.bytes, PROT_READ | PROT_EXEC) != 0) return;
  returns = memory;
  pthread_atfork(nullptr, nullptr, ReplaceCode);
}

}  // namespace warpsan
