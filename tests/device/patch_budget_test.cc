// A patch runs before every access of the application, so its machine code must not grow unnoticed.
// Nor may the compiler reorder it.

#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/bytes.h"
#include "host/base/mapped_file.h"
#include "host/cubin/decode/machine_instruction.h"
#include "host/cubin/elf/attributes.h"
#include "host/cubin/elf/cubin.h"
#include "host/cubin/elf/fatbin.h"
#include "host/inspect/resources.h"
#include "shadow/trace/instruction.h"

namespace warpsan {
namespace {

// For a tool's patch the compiler spills whatever needs more.
constexpr uint32_t kRegisters = 24;

// A little above what the worst architecture needs. The stack holds nothing but spills.
struct Budget {
  uint32_t stack_bytes;
  uint32_t instructions;
};

const std::map<std::string, Budget, std::less<>> kBudgets = {
    {"WarpsanAllocate", {112, 420}},
    {"WarpsanArriveOnCopies", {112, 520}},
    {"WarpsanAsyncReduce", {120, 550}},
    {"WarpsanAsyncStore", {120, 550}},
    {"WarpsanBarrierPassed", {64, 320}},
    {"WarpsanBeacon", {160, 3600}},
    {"WarpsanBulkLoad", {88, 440}},
    {"WarpsanBulkReduce", {72, 420}},
    {"WarpsanBulkReduceInPeer", {72, 410}},
    {"WarpsanBulkSend", {72, 410}},
    {"WarpsanBulkStore", {72, 420}},
    {"WarpsanCall", {72, 300}},
    {"WarpsanClusterArrive", {64, 310}},
    {"WarpsanClusterWait", {64, 310}},
    {"WarpsanCommit", {64, 310}},
    {"WarpsanCopy", {144, 1090}},
    {"WarpsanExit", {64, 310}},
    {"WarpsanFree", {64, 310}},
    {"WarpsanGlobalAccess", {144, 780}},
    {"WarpsanMatrixAccess", {128, 710}},
    {"WarpsanMatrixLoad", {128, 710}},
    {"WarpsanMbarrier", {120, 580}},
    {"WarpsanMma", {80, 420}},
    {"WarpsanMmaWait", {64, 310}},
    {"WarpsanRemoteAccess", {144, 780}},
    {"WarpsanReturn", {64, 310}},
    {"WarpsanSharedAccess", {136, 770}},
    {"WarpsanWait", {64, 310}},
    {"WarpsanWarpSyncPassed", {72, 330}},
};

uint32_t StackBytesOf(const Cubin& cubin, const CubinFunction& function) {
  constexpr uint8_t kFrameSize = 0x11;
  struct {
    uint32_t symbol;
    uint32_t bytes;
  } frame = {};
  const ElfFile& elf = cubin.elf();
  for (std::string_view bytes : FindAttributes(elf.FindSection(".nv.info")->data, kFrameSize)) {
    if (Take(bytes, frame) && elf.symbols()[frame.symbol].name == function.name) return frame.bytes;
  }
  ADD_FAILURE() << "no frame size";
  return 0;
}

void ExpectWithinBudgets(const Cubin& cubin) {
  const Resources resources(cubin);
  size_t patches = 0;
  for (const CubinFunction& function : cubin.functions()) {
    if (!function.name.starts_with("Warpsan")) continue;
    SCOPED_TRACE(function.name + " for sm_" + std::to_string(cubin.architecture()));
    const auto budget = kBudgets.find(function.name);
    ASSERT_NE(budget, kBudgets.end());
    EXPECT_LE(resources.RegistersOf(function).value_or(~0U), kRegisters);
    EXPECT_LE(StackBytesOf(cubin, function), budget->second.stack_bytes);
    EXPECT_LE(function.code.size() / kInstructionBytes, budget->second.instructions);
    // Code that is not inlined would escape the budget. Before sm_90, the compiler has routines of
    // its own for the shuffles and votes of a divergent warp.
    for (const ElfSymbol* callee : function.callees) {
      EXPECT_TRUE(callee->name.starts_with("__cuda_sm70_")) << callee->name;
    }
    ++patches;
  }
  EXPECT_EQ(patches, kBudgets.size());
}

// A context switch between the two would otherwise show the analysis half a record.
void ExpectCommitLast(const Cubin& cubin) {
  const auto base = [](const MachineInstruction& store) { return store.Field(kSourceA, 8); };
  const auto offset = [](const MachineInstruction& store) { return store.SignedField(40, 24); };
  for (const CubinFunction& function : cubin.functions()) {
    if (!function.name.starts_with("Warpsan")) continue;
    SCOPED_TRACE(function.name + " for sm_" + std::to_string(cubin.architecture()));
    std::vector<MachineInstruction> halves = Decode(function.code, cubin.architecture());
    std::erase_if(halves, [](const MachineInstruction& instruction) {
      return instruction.opcode() != Opcode::kStg || instruction.MovedWords() != 4 ||
             instruction.strength() != Strength::kVolatile;
    });
    ASSERT_FALSE(halves.empty());
    ASSERT_EQ(halves.size() % 2, 0);
    for (size_t i = 0; i < halves.size(); i += 2) {
      if (base(halves[i]) != base(halves[i + 1])) continue;
      EXPECT_LT(offset(halves[i]), offset(halves[i + 1]));
    }
  }
}

void ForEveryArchitecture(void (*check)(const Cubin&)) {
  const MappedFile image = MappedFile::Open(WARPSAN_PATCHES).value();
  FatbinReader reader(image.bytes());
  int architectures = 0;
  for (FatbinEntry entry; reader.Next(entry).value(); ++architectures) {
    check(*Cubin::Parse(Unpack(entry).value()).value());
  }
  EXPECT_GT(architectures, 0);
}

TEST(Patches, StayWithinTheirBudgetsOnEveryArchitecture) {
  ForEveryArchitecture(ExpectWithinBudgets);
}

TEST(Patches, StoreTheHalfThatCommitsARecordLast) { ForEveryArchitecture(ExpectCommitLast); }

}  // namespace
}  // namespace warpsan
