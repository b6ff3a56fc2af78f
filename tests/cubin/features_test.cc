#include <gmock/gmock.h>

#include <array>
#include <utility>

#include "host/cubin/decode/machine_instruction.h"
#include "tests/cubin/fixture.h"

namespace warpsan {
namespace {

class FeaturesTest : public CubinTest {
 protected:
  static void ExpectExactly(const CodeFeatures& expected,
                            std::initializer_list<const char*> kernels) {
    for (const char* kernel : kernels) {
      // signals_test.cc covers these.
      CodeFeatures features = FeaturesOf(kernel);
      features.signals = features.observes = features.waits = false;
      EXPECT_EQ(std::exchange(features.lacks_beacons, false),
                expected.mbarrier || expected.tensor_copy || expected.async_mma)
          << kernel;
      EXPECT_EQ(features, expected) << kernel;
    }
  }
};

TEST_P(FeaturesTest, OrdinaryKernelsHaveNone) {
  ExpectExactly({}, {"ordinary", "divergent_barrier", "prints", "barrier_index_alone"});
}

TEST_P(FeaturesTest, ADivergentBarrierStillSpansTheBlock) {
  ExpectExactly({}, {"barrier_after_poll"});
}

TEST_P(FeaturesTest, Fences) {
  ExpectExactly({.block_fence = true}, {"fence_block"});
  // From sm_90, -G puts a block's fence before each wider one.
  const bool doubled = GetParam().debug() && GetParam().architecture >= 90;
  ExpectExactly({.block_fence = doubled, .device_fence = true},
                {"fence_device", "fence_system", "release_device"});
}

TEST_P(FeaturesTest, NamedBarriers) {
  ExpectExactly({.arrival_barriers = 1 << 1}, {"barrier_arrive"});
  ExpectExactly({.barrier_thread_counts = {64, 96, 1024}}, {"barrier_counts"});
  ExpectExactly({.barrier_thread_counts = {128}}, {"barrier_index_in_register"});
  ExpectExactly({.barrier_count_in_register = true},
                {"barrier_count_in_register", "barrier_both_in_registers"});
}

TEST(UnknownInstruction, IsOneThatMayUseMemoryAndHasNoRule) {
  const auto is_unknown = [](uint16_t opcode) {
    std::array<uint8_t, kInstructionBytes> bytes = {static_cast<uint8_t>(opcode),
                                                    static_cast<uint8_t>(opcode >> 8)};
    return MachineInstruction(bytes.data(), 100).IsUnknown();
  };
  // st.async.release, red.async.release, 256-bit loads and stores, multimem, and one still to come.
  for (const uint16_t opcode : {0x177, 0x178, 0x17e, 0x17f, 0x1a4, 0x1fe})
    EXPECT_TRUE(is_unknown(opcode)) << opcode;
  for (const Opcode opcode : {Opcode::kMov, Opcode::kBar, Opcode::kLdg, Opcode::kHgmma}) {
    EXPECT_FALSE(is_unknown(static_cast<uint16_t>(opcode)));
  }
}

TEST_P(FeaturesTest, SurfacesAndHeap) {
  ExpectExactly({.unseen_surfaces = true}, {"surface_read", "surface_write", "surface_reduce"});
  ExpectExactly({.device_heap = true}, {"heap_allocate", "heap_free", "heap_new"});
}

TEST_P(FeaturesTest, AsynchronousOperations) {
  const int architecture = GetParam().architecture;
  if (architecture < 80) GTEST_SKIP() << "this GPU has none";
  ExpectExactly({.async_copy = true}, {"async_copy"});
  // Before sm_90 an arrival releases by a fence of its own.
  ExpectExactly(
      {.block_fence = architecture < 90, .mbarrier = true, .hidden_mbarriers = architecture < 90},
      {"mbarrier_arrive"});
  EXPECT_TRUE(FeaturesOf("mbarrier_async_arrive").mbarrier);
  if (architecture < 90) return;
  ExpectExactly({.cluster = true}, {"cluster_barrier"});
  ExpectExactly({.bulk_copy = true}, {"bulk_copy", "bulk_reduce"});
  ExpectExactly({.async_store = true}, {"bulk_store_async", "bulk_reduce_async"});
  ExpectExactly({.tensor_copy = true},
                {"bulk_tensor_load", "bulk_tensor_store", "bulk_tensor_reduce"});
  if (architecture > 90 || GetParam().debug()) return;
  ExpectExactly({.async_mma = true}, {"mma_half", "mma_byte", "mma_quarter", "mma_bit"});
}

TEST_P(FeaturesTest, Blackwell) {
  if (GetParam().architecture < 100) GTEST_SKIP() << "this GPU is older";
  ExpectExactly({.bulk_fill = true}, {"bulk_fill"});
  ExpectExactly({.launch_control = true}, {"cancel_cluster"});
  if (GetParam().architecture > 100) return;
  ExpectExactly({.tensor_memory = true}, {"mma_half", "mma_byte", "mma_quarter", "mma_bit",
                                          "mma_copy", "mma_load", "mma_store", "mma_shift"});
  ExpectExactly({.mbarrier = true, .hidden_mbarriers = true, .tensor_memory = true},
                {"mma_commit"});
  EXPECT_TRUE(FeaturesOf("mma_allocate").tensor_memory);
}

TEST_P(FeaturesTest, MbarriersThatTheCubinDoesNotListAreHidden) {
  if (GetParam().architecture < 90) GTEST_SKIP() << "all are hidden";
  CubinFunction function = Function("mbarrier_arrive");
  function.attributes = {};
  EXPECT_TRUE(ScanFunction(cubin(), function).features.hidden_mbarriers);
}

INSTANTIATE_TEST_SUITE_P(, FeaturesTest, testing::ValuesIn(BuildsOf({"features"})), BuildName);

using LinkedFeaturesTest = FeaturesTest;

TEST_P(LinkedFeaturesTest, DeviceLaunch) {
  EXPECT_TRUE(FeaturesOf("parent").device_launch);
  ExpectExactly({}, {"child"});
}

INSTANTIATE_TEST_SUITE_P(, LinkedFeaturesTest, testing::ValuesIn(BuildsOf({"linked"})), BuildName);

TEST(CodeFeaturesTest, MergeUnites) {
  CodeFeatures features = {.block_fence = true, .barrier_thread_counts = {64, 128}};
  features.Merge({.barrier_thread_counts = {32, 64}, .unknown_architecture = true});
  EXPECT_EQ(features, (CodeFeatures{.block_fence = true,
                                    .barrier_thread_counts = {32, 64, 128},
                                    .unknown_architecture = true}));
}

}  // namespace
}  // namespace warpsan
