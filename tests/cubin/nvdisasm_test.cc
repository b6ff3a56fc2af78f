// The decoder and the line table against NVIDIA's disassembler, instruction by instruction.

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "host/cubin/decode/operands.h"
#include "host/cubin/elf/line_table.h"
#include "tests/cubin/fixture.h"
#include "tests/cubin/listing.h"

namespace warpsan {
namespace {

// The opcodes that the rest of warpsan asks for by name.
constexpr auto kMnemonics = std::to_array<std::pair<Opcode, std::string_view>>({
    {Opcode::kAcqbulk, "ACQBULK"},
    {Opcode::kBar, "BAR"},
    {Opcode::kBra, "BRA"},
    {Opcode::kEndCollective, "ENDCOLLECTIVE"},
    {Opcode::kExit, "EXIT"},
    {Opcode::kFence, "FENCE"},
    {Opcode::kLdgdepbar, "LDGDEPBAR"},
    {Opcode::kLdgsts, "LDGSTS"},
    {Opcode::kLdsm, "LDSM"},
    {Opcode::kMatch, "MATCH"},
    {Opcode::kMembar, "MEMBAR"},
    {Opcode::kPreexit, "PREEXIT"},
    {Opcode::kRet, "RET"},
    {Opcode::kShfl, "SHFL"},
    {Opcode::kStsm, "STSM"},
    {Opcode::kUblkcp, "UBLKCP"},
    {Opcode::kUtmacmdflush, "UTMACMDFLUSH"},
    {Opcode::kUtmaldg, "UTMALDG"},
    {Opcode::kUtmaredg, "UTMAREDG"},
    {Opcode::kUtmastg, "UTMASTG"},
    {Opcode::kVote, "VOTE"},
});

AccessKind AccessOf(const std::string& text) {
  if (IsOneOf(text, {"LD", "LDG", "LDS"})) return AccessKind::kLoad;
  if (IsOneOf(text, {"ST", "STG", "STS"})) return AccessKind::kStore;
  if (!IsOneOf(text, {"ATOM", "ATOMG", "ATOMS", "RED", "REDG"})) return AccessKind::kNone;
  return absl::StrContains(text, ".CAS") ? AccessKind::kCompareAndSwap : AccessKind::kAtomic;
}

AddressSpace SpaceOf(const std::string& text) {
  if (IsOneOf(text, {"LD", "ST", "ATOM"})) return AddressSpace::kGeneric;
  return MnemonicOf(text).ends_with('S') ? AddressSpace::kShared : AddressSpace::kGlobal;
}

Strength StrengthOf(const std::string& text) {
  if (absl::StrContains(text, "STRONG.SM") || absl::StrContains(text, "STRONG.CTA")) {
    return Strength::kBlock;
  }
  const bool atomic = AccessOf(text) != AccessKind::kLoad && AccessOf(text) != AccessKind::kStore;
  if (atomic || absl::StrContains(text, "STRONG.GPU")) return Strength::kDevice;
  return absl::StrContains(text, "STRONG.SYS") ? Strength::kVolatile : Strength::kWeak;
}

std::set<std::string> NamesOf(const Places& places) {
  constexpr std::array<const char*, 4> kPrefixes = {"R", "UR", "P", "UP"};
  std::set<std::string> names;
  for (const Place place : places) {
    if (place.kind == Place::Kind::kStackWord) continue;
    names.insert(absl::StrCat(kPrefixes.at(static_cast<int>(place.kind)), place.index));
  }
  return names;
}

// Of any instruction: a register that it does not name is neither read nor the first one written.
void CompareResults(const MachineInstruction& instruction, const std::string& text) {
  if (instruction.IsCall()) return;
  const Operands operands = OperandsOf(instruction);
  const std::set<std::string> all = RegistersIn(text);
  if (IsOneOf(text, {"P2R", "R2P", "UP2UR", "UR2UP"})) return;  // A mask names the predicates.
  EXPECT_TRUE(std::ranges::includes(all, NamesOf(operands.values))) << "reads too much: " << text;
  if (!operands.writes.empty()) {
    EXPECT_TRUE(std::ranges::includes(all, NamesOf({operands.writes.front()})))
        << "writes too much: " << text;
  }
}

// The first operand is written, and the others are all that is read or written besides.
void CompareOperands(const MachineInstruction& instruction, const Listed& listed) {
  const std::string& text = listed.text;
  if (!IsOneOf(text, {"MOV",   "UMOV",   "SEL",    "USEL",  "ISETP", "UISETP", "FSETP",  "IADD",
                      "IADD3", "UIADD3", "VIADD",  "IMAD",  "UIMAD", "LEA",    "ULEA",   "LOP3",
                      "ULOP3", "PLOP3",  "UPLOP3", "SHF",   "USHF",  "PRMT",   "SGXT",   "FADD",
                      "FMUL",  "FFMA",   "DADD",   "DSETP", "VOTE",  "VOTEU",  "S2R",    "S2UR",
                      "R2UR",  "LDC",    "LDS",    "POPC",  "IABS",  "IMNMX",  "VIMNMX", "UVIMNMX",
                      "UI2F",  "BMSK",   "UBMSK",  "LDSM"})) {
    return;
  }
  const Operands operands = OperandsOf(instruction);
  const std::set<std::string> all = RegistersIn(listed.guard + " " + text);
  const std::set<std::string> first = RegistersIn(text.substr(0, text.find(',')));
  std::set<std::string> decoded = NamesOf(operands.values);
  decoded.merge(NamesOf(operands.selectors));
  EXPECT_TRUE(std::ranges::includes(all, decoded)) << "reads too much: " << text;
  EXPECT_TRUE(std::ranges::includes(NamesOf(operands.writes), first))
      << "misses a result: " << text;
  decoded.merge(NamesOf(operands.writes));
  EXPECT_TRUE(std::ranges::includes(decoded, all)) << "misses an operand: " << text;
  const bool wide = IsOneOf(text, {"DADD"}) || absl::StrContains(text, ".64") ||
                    absl::StrContains(text, ".128") || absl::StrContains(text, ".WIDE") ||
                    absl::StrContains(text, "88.");  // Two or four matrices.
  EXPECT_TRUE(wide || decoded == all) << "writes too much: " << text;
  if (IsOneOf(text, {"MOV", "IADD", "LDS", "LDSM"}) && !first.empty()) {
    EXPECT_TRUE(!wide || operands.writes.size() > 1) << "misses the upper word: " << text;
  }
}

void CompareKinds(const MachineInstruction& instruction, const std::string& text) {
  EXPECT_EQ(instruction.access(), AccessOf(text)) << text;
  if (AccessOf(text) != AccessKind::kNone) {
    EXPECT_EQ(instruction.strength(), StrengthOf(text)) << text;
    EXPECT_EQ(instruction.space(), SpaceOf(text)) << text;
  }
  for (const auto& [opcode, mnemonic] : kMnemonics) {
    EXPECT_EQ(instruction.opcode() == opcode, MnemonicOf(text) == mnemonic) << text;
  }
  EXPECT_EQ(instruction.IsAcquire(), text == "CCTL.IVALL") << text;
  EXPECT_EQ(instruction.IsGroupWait(), text.starts_with("DEPBAR.LE")) << text;
  EXPECT_EQ(instruction.IsPartialCopy(), absl::StrContains(text, ".ZFILL")) << text;
  EXPECT_EQ(instruction.IsWgmma(), MnemonicOf(text).ends_with("GMMA")) << text;
  EXPECT_EQ(instruction.IsWgmmaWait(), text.starts_with("WARPGROUP.DEPBAR")) << text;
  EXPECT_EQ(instruction.IsCall(), IsOneOf(text, {"CALL"})) << text;
  EXPECT_EQ(instruction.UsesSurface(), IsOneOf(text, {"SULD", "SUST", "SUATOM", "SURED"})) << text;
  EXPECT_EQ(instruction.IsClusterWait(), IsOneOf(text, {"UCGABAR_WAIT"})) << text;
  EXPECT_EQ(instruction.IsMbarrierWait(), absl::StrContains(text, "PHASECHK")) << text;
  EXPECT_EQ(instruction.UsesMbarrier(),
            IsOneOf(text, {"SYNCS", "ARRIVES"}) || text.starts_with("ATOMS.ARRIVE"))
      << text;
}

// As in MEMBAR.SC.GPU.
void CompareFence(const MachineInstruction& fence, const std::string& text) {
  const std::map<std::string, FenceScope> scopes = {{"CTA", FenceScope::kBlock},
                                                    {"SM", FenceScope::kBlock},
                                                    {"GPU", FenceScope::kDevice},
                                                    {"SYS", FenceScope::kDevice},
                                                    {"VC", FenceScope::kVirtualChannel}};
  const std::vector<std::string> parts = absl::StrSplit(text, '.');
  EXPECT_EQ(fence.fence_scope(), scopes.at(parts.at(2))) << text;
}

// The operands are the index, the count unless it is 0, and a reduction's predicate.
void CompareBarrier(const MachineInstruction& barrier, const std::string& text) {
  EXPECT_EQ(barrier.IsBarrierArrive(), text.starts_with("BAR.ARV")) << text;
  std::vector<std::string> listed =
      absl::StrSplit(text.substr(text.find(' ')), absl::ByAnyChar(", "), absl::SkipEmpty());
  if (text.starts_with("BAR.RED")) listed.pop_back();
  if (listed.size() == 1) listed.emplace_back("0x0");

  const auto operand = [&](bool in_register, uint32_t immediate) {
    if (!in_register) return absl::StrCat("0x", absl::Hex(immediate));
    const uint64_t number = barrier.Field(kSourceB, 8);
    return number == kZeroRegister ? "RZ" : absl::StrCat("R", number);
  };
  EXPECT_THAT(listed,
              testing::ElementsAre(
                  operand(barrier.HasBarrierIndexInRegister(), barrier.barrier_index()),
                  operand(barrier.HasBarrierCountInRegister(), barrier.barrier_thread_count())))
      << text;
  EXPECT_EQ(barrier.PacksBarrierIndexAndCount(), listed[0][0] == 'R' && listed[1][0] == 'R')
      << text;
}

class NvdisasmTest : public CubinTest {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(WARPSAN_NVDISASM)) GTEST_SKIP() << "nvdisasm is not installed";
  }

  static void CompareLines(const LineTable& lines, const CubinFunction& function, int index,
                           const Listed& listed) {
    if (listed.frames.empty()) return;
    std::vector<std::string> frames;
    for (const SourceFrame& frame : lines.FramesAt(function, index * kInstructionBytes)) {
      frames.push_back(absl::StrCat(frame.file, ":", frame.line));
    }
    // nvdisasm does not read the callers that -G records.
    if (GetParam().debug()) frames.resize(1);
    EXPECT_EQ(frames, listed.frames) << function.name << " " << listed.text;
  }
};

TEST_P(NvdisasmTest, Agrees) {
  const std::map<std::string, Listing> listings = ListFunctions(GetParam().path());
  ASSERT_EQ(listings.size(), cubin().functions().size());
  ASSERT_FALSE(listings.empty());
  const LineTable lines(cubin());
  for (const auto& [name, listing] : listings) {
    const std::vector<MachineInstruction> code =
        Decode(Function(name).code, cubin().architecture());
    ASSERT_EQ(code.size(), listing.instructions.size()) << name;
    for (int i = 0; i < static_cast<int>(code.size()); ++i) {
      const Listed& listed = listing.instructions[i];
      CompareKinds(code[i], listed.text);
      if (!listed.guard.empty()) {
        EXPECT_EQ(code[i].HasUniformGuard(), absl::StrContains(listed.guard, "U")) << listed.text;
      }
      if (code[i].opcode() == Opcode::kMembar) CompareFence(code[i], listed.text);
      if (code[i].opcode() == Opcode::kBar) CompareBarrier(code[i], listed.text);
      CompareResults(code[i], listed.text);
      CompareOperands(code[i], listed);
      CompareLines(lines, Function(name), i, listed);
      if (const std::optional<int64_t> distance = code[i].RelativeTarget()) {
        EXPECT_EQ(i + 1 + *distance, listing.labels.at(Between(listed.text, "`(", ")")));
        const bool always = listed.guard.empty() && (listed.text.starts_with("BRA `") ||
                                                     listed.text.starts_with("CALL.REL.NOINC `"));
        EXPECT_EQ(code[i].IsConditional(), !always) << listed.text;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, NvdisasmTest,
                         testing::ValuesIn(BuildsOf({"accesses", "calls", "cases", "cub",
                                                     "dependents", "features", "linked", "ordering",
                                                     "pipelines", "products", "programs",
                                                     "tensors"})),
                         BuildName);

}  // namespace
}  // namespace warpsan
