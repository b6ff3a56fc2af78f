// Cluster barriers and distributed shared memory. An access is a macro, so that a report names the
// line of the case. Its `to` and `barrier` are this block's, and stand for those of block `rank`.

#ifndef WARPSAN_TESTS_CASES_CLUSTERS_CUH_
#define WARPSAN_TESTS_CASES_CLUSTERS_CUH_

#include "tests/cases/mbarrier.cuh"

#define WORD_TO_PEER(instruction, rank, to, value, barrier)                                      \
  asm volatile(instruction " [%0], %1, [%2];" ::"r"(::cases::PeerAddress(to, rank)), "r"(value), \
               "r"(::cases::PeerAddress(&(barrier), rank))                                       \
               : "memory")
#define STORE_ASYNC(...) \
  WORD_TO_PEER("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32", __VA_ARGS__)
#define ADD_ASYNC(...)                                                                           \
  WORD_TO_PEER("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.s32", \
               __VA_ARGS__)

#define BULK_TO_PEER(instruction, rank, to, tile, barrier)                                 \
  asm volatile(instruction " [%0], [%1], %2, [%3];" ::"r"(::cases::PeerAddress(to, rank)), \
               "r"(::cases::SharedAddress(tile)), "n"(sizeof(tile)),                       \
               "r"(::cases::PeerAddress(&(barrier), rank))                                 \
               : "memory")
#define BULK_SEND(...)                                                                   \
  BULK_TO_PEER("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes", \
               __VA_ARGS__)
#define BULK_ADD_TO_PEER(...)                                                         \
  BULK_TO_PEER(                                                                       \
      "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes" \
      ".add.s32",                                                                     \
      __VA_ARGS__)

namespace cases {

__device__ __forceinline__ int ClusterRank() {
  int rank = 0;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

__device__ __forceinline__ void ClusterSync() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// Shows that every block has come this far, and releases nothing.
__device__ __forceinline__ void RelaxedClusterSync() {
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

__device__ __forceinline__ unsigned PeerAddress(const void* own, int rank) {
  unsigned address = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(SharedAddress(own)), "r"(rank));
  return address;
}

__device__ __forceinline__ int* InPeer(int* own, int rank) {
  int* pointer = nullptr;
  asm("mapa.u64 %0, %1, %2;" : "=l"(pointer) : "l"(own), "r"(rank));
  return pointer;
}

// Releases at cluster scope.
__device__ __forceinline__ void ArriveAtPeer(Mbarrier& own, int rank) {
  asm volatile(
      "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(PeerAddress(&own, rank))
      : "memory");
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_CLUSTERS_CUH_
