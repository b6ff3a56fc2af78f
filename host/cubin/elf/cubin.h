// A compiled CUDA module: its functions, their machine code and who may call whom.

#ifndef WARPSAN_HOST_CUBIN_ELF_CUBIN_H_
#define WARPSAN_HOST_CUBIN_ELF_CUBIN_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "host/cubin/elf/elf_file.h"
#include "host/cubin/elf/ptx_strengths.h"

namespace warpsan {

// From sm_90 on, the system keeps the first kilobyte of a block's shared memory for itself.
constexpr uint64_t ReservedSharedBytes(int architecture) { return architecture >= 90 ? 1024 : 0; }

// A function symbol inside a code section.
struct CodeSymbol {
  uint32_t offset = 0;
  uint64_t size = 0;
  std::string_view name;
};

// One code section. Everything here points into the Cubin.
struct CubinFunction {
  // Whether it is a kernel that runs no code of another section.
  bool HoldsWholeKernel() const { return is_kernel && callees.empty() && !calls_through_pointer; }

  std::string name;  // Mangled.
  absl::Span<const uint8_t> code;
  std::string_view attributes;  // Its .nv.info section.
  bool is_kernel = false;
  uint32_t section = 0;
  // The callees that the compiler placed in this section, by offset.
  std::vector<CodeSymbol> embedded;
  // The functions that it calls or names directly, be they defined in this cubin or not.
  std::vector<const ElfSymbol*> callees;
  bool calls_through_pointer = false;
};

// The ascending indices of the instructions at which it and its embedded callees start.
std::vector<int> EntriesOf(const CubinFunction& function);

// Immutable once parsed, so threads may share it. The image need not be trusted.
class Cubin {
 public:
  // Takes time in proportion to the section and symbol tables; the code is not read.
  static absl::StatusOr<std::unique_ptr<Cubin>> Parse(std::string image);

  Cubin(const Cubin&) = delete;
  Cubin& operator=(const Cubin&) = delete;

  // 90 for sm_90 and sm_90a.
  int architecture() const { return architecture_; }

  absl::Span<const CubinFunction> functions() const { return functions_; }

  // Null if no section has that mangled name.
  const CubinFunction* Find(std::string_view name) const;

  // Null if that section holds no code.
  const CubinFunction* InSection(uint32_t section) const;

  // The kernel, then every function with a section of its own that it may call. A call through a
  // pointer may reach any function whose address is taken. Other kernels are never included.
  std::vector<const CubinFunction*> Reachable(const CubinFunction& kernel) const;

  // The mangled name of the function that holds `offset`. Optimized builds embed a callee that is
  // not inlined in its kernel's section, as `$kernel$callee`.
  std::string_view SymbolAt(const CubinFunction& function, uint32_t offset) const;

  // The mangled names of its __device__ and of its __constant__ variables.
  std::vector<std::string_view> Variables() const { return SymbolsIn(".nv.global"); }
  std::vector<std::string_view> Constants() const { return SymbolsIn(".nv.constant3"); }

  std::string_view image() const { return image_; }
  const ElfFile& elf() const { return elf_; }

  // Read at the first call.
  const PtxStrengths& ptx_strengths() const;

 private:
  explicit Cubin(std::string image) : image_(std::move(image)) {}

  std::vector<std::string_view> SymbolsIn(std::string_view sections) const;
  void ReadFunctions();
  void ReadCallGraph(std::string_view graph);
  void ReadReferences(bool has_call_graph);

  std::string image_;
  ElfFile elf_;
  int architecture_ = 0;
  std::vector<CubinFunction> functions_;
  std::unordered_map<std::string_view, const CubinFunction*> by_name_;
  std::vector<CubinFunction*> by_section_;
  std::vector<const ElfSymbol*> address_taken_;
  mutable std::once_flag ptx_once_;
  mutable PtxStrengths ptx_strengths_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_ELF_CUBIN_H_
