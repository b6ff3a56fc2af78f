// What the machine code says about one instruction, beyond what its callback says.

#ifndef WARPSAN_SHADOW_TRACE_INSTRUCTION_H_
#define WARPSAN_SHADOW_TRACE_INSTRUCTION_H_

#include <concepts>
#include <cstdint>

#include "shadow/trace/unrecorded_step.h"

namespace warpsan {

inline constexpr uint32_t kInstructionBytes = 16;

// Numbers the instructions of all functions that have been launched or may have been called.
enum CodeIndex : uint32_t { kNoCode = ~uint32_t{0} };

WARPSAN_HD constexpr CodeIndex operator+(CodeIndex code, std::integral auto instructions) {
  return static_cast<CodeIndex>(uint32_t{code} + instructions);
}

// Which threads an access is atomic with.
enum class Strength : uint8_t {
  kWeak,      // A plain load or store.
  kBlock,     // An atomic, or an atomic load or store, at block scope.
  kDevice,    // The same at any wider scope.
  kVolatile,  // As kDevice, but written as `volatile`, or compiled so that it may have been.
};

struct InstructionTraits {
  Strength strength : 2 = Strength::kWeak;
  // A compare-and-swap in a loop, or the load that seeds one. Such a load has the strength of its
  // compare-and-swap, and the pair may be wider than the element that the source names.
  bool in_cas_loop : 1 = false;
  // A load that a loop repeats until another thread changes the word.
  bool polled : 1 = false;
  // A store whose callback lacks the value. Its value hash tells only the instruction.
  bool hides_value : 1 = false;
  // A shared access that only its place suggests to be strong, as there is no PTX to tell. Or an
  // mbarrier.init whose callback also comes for warps that skip it, if those are not known.
  bool guessed : 1 = false;
  // Set by the analysis, for a plain access that is ordered after a strong read of its location,
  // and so after the strong writes which that read saw.
  bool after_observing : 1 = false;
  // Set by the analysis, for a tensor-map copy's read of its map.
  bool reads_map : 1 = false;

  friend bool operator==(const InstructionTraits&, const InstructionTraits&) = default;
};
static_assert(sizeof(InstructionTraits) == 1);

// What the program does with the value of a strong read.
enum class Purpose : uint8_t {
  kTicket,  // It keeps an atomic's, or an atomic load's, once.
  kCount,   // The same in a loop that does other work, as for a queue.
  kData,    // It is a volatile read that no loop waits for.
  kWait,    // It polls, or takes a lock.
};

// How an instruction takes part in a protocol.
struct Roles {
  bool signals : 1 = false;   // A strong write.
  bool observes : 1 = false;  // A strong read whose value is kept.
  // An atomic that the compiler has one lane execute for all the active ones.
  bool for_warp : 1 = false;
  // With for_warp: all 32 are active. Otherwise the one that executes it is the highest.
  bool for_all_lanes : 1 = false;
  // A shuffle hands its value on. If one lane reads, all that get the value have observed.
  bool broadcast : 1 = false;
  // A __syncthreads, which holds up the whole block even if bar.arrive names its barrier too.
  bool syncs_block : 1 = false;
  bool only_arrives : 1 = false;  // bar.arrive, which is inferred, whether or not it is recorded.
  // The first instruction of a function. The compiler also uses CALL as a plain jump.
  bool function_entry : 1 = false;
  // Gathers lanes for a shuffle or a vote. It has the callback of a __syncwarp, and orders nothing.
  bool gathers_lanes : 1 = false;
  // A call or a return that follows a strong read, and is not part of a turn of a poll.
  bool ends_reads : 1 = false;
  // What a wait for groups waits for. All three have one callback.
  bool awaits_copies : 1 = false;
  bool awaits_bulk_reads : 1 = false;
  bool awaits_bulk_writes : 1 = false;
  Purpose purpose : 2;  // If it observes.

  friend bool operator==(const Roles&, const Roles&) = default;
};

struct Instruction {
  static constexpr uint32_t kAllUsers = ~uint32_t{0};

  // It is executed for no other lane, and no unrecorded step follows it.
  WARPSAN_HD bool stands_alone() const { return !roles.for_warp && !steps.lead_anywhere(); }
  // It takes no part in a protocol either.
  WARPSAN_HD bool is_inert() const { return !roles.signals && !roles.observes && stands_alone(); }

  // For a load that the compiler widened, a bit for each byte that the program asked for; else 0.
  uint32_t used_bytes = 0;
  InstructionTraits traits{};
  // A load through the read-only cache or a texture, which no write of its launch is sure to reach.
  bool is_read_only = false;
  Roles roles{};
  uint32_t users = kAllUsers;  // Its entry among the Users of all functions.
  NearbySteps steps{};
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_INSTRUCTION_H_
