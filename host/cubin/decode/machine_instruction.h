// The encoding of one instruction, sm_75 to sm_121. Fields that most instructions share:
//
//   0..8 opcode   9..11 operand form   12..15 guard predicate   16..23 destination register
//   24..31 source A   32..63 a register, an immediate or a constant   64..71 another register
//   72..104 modifiers, among them 81..86 destination and 87..90 source predicates

#ifndef WARPSAN_HOST_CUBIN_DECODE_MACHINE_INSTRUCTION_H_
#define WARPSAN_HOST_CUBIN_DECODE_MACHINE_INSTRUCTION_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "shadow/trace/instruction.h"

namespace warpsan {

// Where the shared fields start. The fourth bit of a predicate that is read negates it.
inline constexpr int kGuard = 12;
inline constexpr int kDestination = 16;
inline constexpr int kSourceA = 24;
inline constexpr int kSourceB = 32;
inline constexpr int kSourceC = 64;
inline constexpr int kFirstPredicateResult = 81;
inline constexpr int kSecondPredicateResult = 84;
inline constexpr int kPredicateSource = 87;

// Where an instruction names the scoreboards that track its result and the reading of its sources,
// and has a bit for each that it waits for.
inline constexpr int kResultScoreboard = 110;
inline constexpr int kSourceScoreboard = 113;
inline constexpr int kAwaitedScoreboards = 116;
inline constexpr uint64_t kScoreboards = 6;

inline constexpr int kStackPointer = 1;
inline constexpr uint64_t kZeroRegister = 255;
inline constexpr uint64_t kTruePredicate = 7;
inline constexpr uint8_t kLogicAnd = 0xC0;  // LOP3's truth table for a & b.

// Named as nvdisasm prints them. Arithmetic with kUniformDatapath added works on uniform registers.
enum class Opcode : uint16_t {
  kMov = 0x002,
  kP2r = 0x003,
  kR2p = 0x004,
  kCs2r = 0x005,
  kVote = 0x006,
  kSel = 0x007,
  kFsel = 0x008,
  kFmnmx = 0x009,
  kFsetp = 0x00b,
  kIsetp = 0x00c,
  kIadd3 = 0x010,
  kLea = 0x011,
  kLop3 = 0x012,
  kIabs = 0x013,
  kPrmt = 0x016,
  kImnmx = 0x017,
  kShf = 0x019,
  kSgxt = 0x01a,
  kBmsk = 0x01b,
  kPlop3 = 0x01c,
  kFmul = 0x020,
  kFadd = 0x021,
  kImad = 0x024,
  kImadWide = 0x025,
  kImadHigh = 0x027,
  kDmul = 0x028,
  kDadd = 0x029,
  kDsetp = 0x02a,
  kDfma = 0x02b,
  kPreexit = 0x02d,
  kAcqbulk = 0x02e,
  kElect = 0x02f,
  kHadd2 = 0x030,
  kHfma2 = 0x031,
  kHmul2 = 0x032,
  kHsetp2 = 0x034,
  kIadd = 0x035,  // From sm_120; HFMA2.MMA before.
  kViadd = 0x036,
  kLdsm = 0x03b,
  kStsm = 0x044,
  kI2fp = 0x045,
  kVimnmx = 0x048,
  // From sm_120, all from here to kUi2fp work on uniform registers.
  kUviadd = 0x049,
  kUvimnmx = 0x04a,
  kUi2ip = 0x04f,
  kUfmnmx = 0x050,
  kUfsel = 0x051,
  kUfset = 0x052,
  kUfsetp = 0x053,
  kUfadd = 0x054,
  kUffma = 0x055,
  kUfmul = 0x056,
  kUf2ip = 0x059,
  kUi2fp = 0x05e,
  kVoteu = 0x086,
  kUiadd3Wide = 0x097,
  kUldc = 0x0b9,
  kUldcIndexed = 0x0bb,
  kUflo = 0x0bd,
  kUpopc = 0x0bf,
  kR2ur = 0x0ca,
  kCs2ur = 0x0cb,
  kFlo = 0x100,
  kFchk = 0x102,
  kNop = 0x118,
  kS2r = 0x119,
  kDepbar = 0x11a,
  kEndCollective = 0x11b,
  kB2r = 0x11c,
  kBar = 0x11d,
  kBsync = 0x141,
  kCallAbs = 0x143,
  kCallRel = 0x144,
  kBssy = 0x145,
  kYield = 0x146,
  kBra = 0x147,
  kWarpsync = 0x148,
  kBrx = 0x149,
  kExit = 0x14d,
  kLepc = 0x14e,
  kRet = 0x150,
  kBmovToRegister = 0x155,
  kBrxu = 0x158,
  kNanosleep = 0x15d,
  kTex = 0x160,
  kTld4 = 0x163,
  kTld = 0x166,
  kTxd = 0x16c,
  kLd = 0x180,
  kLdg = 0x181,
  kLdc = 0x182,
  kLdl = 0x183,
  kLds = 0x184,
  kSt = 0x185,
  kStg = 0x186,
  kStl = 0x187,
  kSts = 0x188,
  kShfl = 0x189,
  kAtom = 0x18a,
  kAtomCas = 0x18b,
  kAtoms = 0x18c,
  kAtomsCas = 0x18d,
  kRed = 0x18e,
  kCctl = 0x18f,
  kMembar = 0x192,
  kSuld = 0x199,
  kSust = 0x19d,
  kMatch = 0x1a1,
  kAtomFloat = 0x1a2,
  kAtomgFloat = 0x1a3,
  kRedFloat = 0x1a6,
  kSyncs = 0x1a7,
  kAtomg = 0x1a8,
  kAtomgCas = 0x1a9,
  kQspc = 0x1aa,
  kErrbar = 0x1ab,
  kLdcu = 0x1ac,
  kLdgsts = 0x1ae,
  kLdgdepbar = 0x1af,
  kArrives = 0x1b0,
  kSyncsCache = 0x1b1,
  kSyncsUniform = 0x1b2,
  kUtmaldg = 0x1b4,
  kUtmastg = 0x1b5,
  kUtmaredg = 0x1b6,
  kUtmacmdflush = 0x1b7,
  kUtmapf = 0x1b8,
  kUtmacctl = 0x1b9,
  kUblkcp = 0x1ba,
  kUblkred = 0x1bb,
  kUblkpf = 0x1bc,
  kStas = 0x1bd,
  kRedas = 0x1be,
  kR2urBeforeSm90 = 0x1c2,
  kS2ur = 0x1c3,
  kRedux = 0x1c4,
  kWarpgroup = 0x1c5,
  kFence = 0x1c6,
  kUcgabar = 0x1c7,
  kUgetnextworkid = 0x1ca,
  kUmemsets = 0x1cb,
  kUtcatomsws = 0x1e3,
  kUtcshift = 0x1e6,
  kUtccp = 0x1e7,
  kUtcbar = 0x1e9,
  kUtcmma = 0x1ea,
  kSttm = 0x1ed,
  kLdtm = 0x1ee,
  kHgmma = 0x1f0,
  kIgmma = 0x1f1,
  kBgmma = 0x1f2,
  kQgmma = 0x1f3,
};
inline constexpr uint16_t kUniformDatapath = 0x080;

enum class AccessKind : uint8_t { kNone, kLoad, kStore, kAtomic, kCompareAndSwap };
enum class AddressSpace : uint8_t { kGeneric, kGlobal, kShared };
enum class SpecialRegister : uint8_t {
  kLane = 0,
  kThreadIndexX = 33,
  kBlockIndexX = 37,
  kRank = 0x88
};
enum class FenceScope : uint8_t { kBlock, kDevice, kVirtualChannel };

// What a SYNCS.ARRIVE does to the counts of arrivals and of bytes.
enum class MbarrierUpdate : uint8_t {
  kArriveExpect,
  kArrive,
  kExpectOne,
  kExpect,
  kComplete,
  kArriveMany,
  kNone,
};

bool IsKnownArchitecture(int architecture);

class MachineInstruction {
 public:
  // `bytes` points to kInstructionBytes of them.
  MachineInstruction(const uint8_t* bytes, int architecture);

  // At most 64 bits.
  uint64_t Field(int first, int bits) const {
    const uint64_t from_first =
        first >= 64 ? high_ >> (first - 64) : low_ >> first | high_ << 1 << (63 - first);
    return from_first & ~uint64_t{0} >> (64 - bits);
  }
  int64_t SignedField(int first, int bits) const;
  bool Bit(int index) const { return Field(index, 1) != 0; }

  int architecture() const { return architecture_; }
  Opcode opcode() const { return static_cast<Opcode>(Field(0, 9)); }
  int form() const { return static_cast<int>(Field(9, 3)); }
  bool guarded() const { return Field(kGuard, 4) != 7; }
  bool IsNeverExecuted() const { return Field(kGuard, 4) == 15; }
  bool HasUniformGuard() const;
  // In the range of opcodes that touch memory or synchronize, and none that warpsan has a rule for.
  bool IsUnknown() const;

  bool Reads(SpecialRegister special) const {
    return (opcode() == Opcode::kS2r || opcode() == Opcode::kS2ur) &&
           Field(72, 8) == static_cast<uint64_t>(special);
  }

  // Of global, shared and generic memory, through registers. The rest apply only to those.
  AccessKind access() const;
  AddressSpace space() const;
  // Plain and strong shared loads and stores are encoded alike, and count as plain.
  Strength strength() const;

  bool HasSystemScope() const;
  bool IsDeviceFence() const {
    return opcode() == Opcode::kMembar && fence_scope() == FenceScope::kDevice;
  }

  // An exchange or a compare-and-swap, of which locks are made.
  bool SwapsValue() const {
    return access() == AccessKind::kCompareAndSwap ||
           (access() == AccessKind::kAtomic && opcode() != Opcode::kRed &&
            opcode() != Opcode::kRedFloat && Field(87, 4) == 8);
  }

  // Of ldmatrix and stmatrix: whether all lanes name a row, as they do for four matrices.
  bool MovesFourMatrices() const { return Field(72, 2) == 2; }

  // LDG.CONSTANT, which the compiler may move anywhere in its kernel.
  bool IsReadOnlyLoad() const;

  // For a load or a store of any space: how many registers its data takes.
  int MovedWords() const { return Field(73, 3) <= 4 ? 1 : 1 << (Field(73, 3) - 4); }

  // The same in bytes.
  int MovedBytes() const { return Field(73, 3) < 4 ? 1 << Field(74, 1) : 4 * MovedWords(); }

  bool IsCall() const { return opcode() == Opcode::kCallAbs || opcode() == Opcode::kCallRel; }
  // For a branch, call, return or exit: whether it may be passed over.
  bool IsConditional() const;
  // For BRA and CALL.REL to a label: how many instructions lie from the next one to the target.
  std::optional<int64_t> RelativeTarget() const;

  FenceScope fence_scope() const;  // MEMBAR.
  // CCTL.IVALL, which empties the L1 cache: all that an acquire at device scope compiles to.
  bool IsAcquire() const { return opcode() == Opcode::kCctl && Field(87, 4) == 4; }

  // For BAR. Without a count in a register, a count of 0 means the whole block.
  bool IsIndexedShuffle() const { return opcode() == Opcode::kShfl && Field(58, 2) == 0; }
  bool IsBarrierArrive() const { return Field(77, 2) == 1; }
  bool HasBarrierCountInRegister() const { return form() == 1 || form() == 4; }
  bool HasBarrierIndexInRegister() const { return form() == 1 || form() == 2; }
  uint32_t barrier_index() const { return static_cast<uint32_t>(Field(54, 4)); }
  // Whether the count's register holds the barrier's index too, with the count in its upper half.
  bool PacksBarrierIndexAndCount() const { return form() == 1; }
  uint32_t barrier_thread_count() const { return static_cast<uint32_t>(Field(42, 12)); }

  // DEPBAR.LE, which waits for all but some groups of copies.
  bool IsGroupWait() const { return opcode() == Opcode::kDepbar && Bit(47); }
  // A cp.async that may read fewer bytes than it writes.
  bool IsPartialCopy() const { return opcode() == Opcode::kLdgsts && Bit(82); }

  bool IsWgmma() const { return opcode() >= Opcode::kHgmma && opcode() <= Opcode::kQgmma; }
  uint32_t RowsOfB() const;  // Of a wgmma: its N.
  bool IsWgmmaWait() const { return opcode() == Opcode::kWarpgroup && Bit(47); }
  // WARPGROUP.WAIT, which holds a warp until all four have executed a WARPGROUP.ARRIVE.
  bool IsWarpgroupWait() const { return opcode() == Opcode::kWarpgroup && !Bit(47) && Bit(79); }

  bool IsTensorCopy() const {
    return opcode() >= Opcode::kUtmaldg && opcode() <= Opcode::kUtmaredg;
  }
  // UTMACCTL.IV, which is fence.proxy.tensormap::generic.acquire.
  bool AcquiresTensorMap() const { return opcode() == Opcode::kUtmacctl && !Bit(82); }

  bool IsClusterWait() const { return opcode() == Opcode::kUcgabar && form() == 6; }

  bool UsesMbarrier() const;
  // try_wait or test_wait, from sm_90.
  bool IsMbarrierWait() const { return opcode() == Opcode::kSyncs && form() == 2; }
  MbarrierUpdate mbarrier_update() const;  // kNone for any other instruction.
  bool FetchesTexture() const;
  bool UsesSurface() const;
  // Of the bank that holds the program's __constant__ variables.
  bool ReadsConstantVariable() const;

 private:
  uint64_t low_;
  uint64_t high_;
  int architecture_;
};

// Bytes after the last whole instruction are ignored.
std::vector<MachineInstruction> Decode(absl::Span<const uint8_t> code, int architecture);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CUBIN_DECODE_MACHINE_INSTRUCTION_H_
