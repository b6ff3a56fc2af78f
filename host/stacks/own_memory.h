// Reads this process's memory, if need be while another thread may free it.

#ifndef WARPSAN_HOST_STACKS_OWN_MEMORY_H_
#define WARPSAN_HOST_STACKS_OWN_MEMORY_H_

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <unordered_map>

namespace warpsan {

// For one look at memory: it reads no block twice.
class OwnMemory {
 public:
  // With `may_vanish` the kernel copies the bytes, and gives zeros where a load would fault.
  explicit OwnMemory(bool may_vanish) : process_(may_vanish ? getpid() : 0) {}

  template <typename T = uintptr_t>
  T Read(uintptr_t address) {
    T value;
    Copy(address, sizeof(value), reinterpret_cast<char*>(&value));
    return value;
  }

  std::string ReadBytes(uintptr_t address, size_t size) {
    std::string bytes(size, '\0');
    Copy(address, size, bytes.data());
    return bytes;
  }

 private:
  static constexpr size_t kBlockBytes = 4096;  // An aligned block lies within one page.
  using Block = std::array<char, kBlockBytes>;

  // NOLINTBEGIN(performance-no-int-to-ptr)
  void Copy(uintptr_t address, size_t size, char* out) {
    if (process_ == 0) {
      std::memcpy(out, reinterpret_cast<const void*>(address), size);
      return;
    }
    for (size_t part = 0; size != 0; address += part, out += part, size -= part) {
      const size_t offset = address % kBlockBytes;
      part = std::min(size, kBlockBytes - offset);
      std::memcpy(out, &BlockAt(address - offset)[offset], part);
    }
  }

  const Block& BlockAt(uintptr_t address) {
    const auto [entry, is_new] = blocks_.try_emplace(address);
    if (is_new) {
      const iovec to = {entry->second.data(), kBlockBytes};
      const iovec from = {reinterpret_cast<void*>(address), kBlockBytes};
      process_vm_readv(process_, &to, 1, &from, 1, 0);
    }
    return entry->second;
  }
  // NOLINTEND(performance-no-int-to-ptr)

  pid_t process_;
  std::unordered_map<uintptr_t, Block> blocks_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_STACKS_OWN_MEMORY_H_
