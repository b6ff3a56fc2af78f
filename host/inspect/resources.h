// What a cubin says of its kernels apart from their code.

#ifndef WARPSAN_HOST_INSPECT_RESOURCES_H_
#define WARPSAN_HOST_INSPECT_RESOURCES_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "host/cubin/elf/cubin.h"

namespace warpsan {

// The figures are those of ptxas -v. Before linking they leave out what callees need.
class Resources {
 public:
  // `cubin` must outlive this.
  explicit Resources(const Cubin& cubin);

  // "a" for sm_90a. A cubin does not tell sm_100f from sm_100.
  std::string_view variant() const { return variant_; }

  std::optional<uint32_t> RegistersOf(const CubinFunction& kernel) const;

  // Without the kilobyte that the system keeps for itself from sm_90 on. Nothing for
  // relocatable code, whose shared memory the linker lays out.
  std::optional<uint64_t> StaticSharedBytesOf(const CubinFunction& kernel) const;

 private:
  bool is_linked_;
  std::string_view variant_;
  uint64_t reserved_shared_bytes_ = 0;
  absl::flat_hash_map<uint32_t, uint32_t> registers_;  // By code section.
  absl::flat_hash_map<const CubinFunction*, uint64_t> shared_bytes_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INSPECT_RESOURCES_H_
