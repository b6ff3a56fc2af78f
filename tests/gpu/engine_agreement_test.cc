// Seeded random programs, through the GPU engine and the CPU engine.

#include <memory>

#include "host/gpu/device_buffer.h"
#include "host/gpu/gpu_processor.h"
#include "tests/engine/agreement.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/footprint_oracle.h"
#include "tests/engine/marking.h"
#include "tests/engine/oracle.h"
#include "tests/engine/pipeline_oracle.h"
#include "tests/engine/random_copy_loop.h"
#include "tests/engine/random_pipeline.h"
#include "tests/engine/random_program.h"
#include "tests/gpu/gpu_test.h"

namespace warpsan {
namespace {

constexpr WorkspaceSizes kSizes = {.first_pool_bytes = 64 << 10,
                                   .hazards = 1024,
                                   .open_blocks = 4096,
                                   .called_sites = 256,
                                   .sync_events = 1 << 18,
                                   .releases = 1 << 10,
                                   .suspects = 1 << 12};

class GpuEngine : public GpuTest {
 protected:
  EngineRun RunOnGpu(const Program& program, Drains drains, const WorkspaceSizes& sizes) {
    if (gpu_ == nullptr) {
      cudaDeviceProp properties{};
      EXPECT_EQ(cudaGetDeviceProperties(&properties, 0), cudaSuccess);
      gpu_ = Gpu::Open(properties.uuid, size_t{2} << 30).value();
    }
    const size_t bytes = RingView::BufferBytes(drains.capacity);
    const std::unique_ptr<DeviceBuffer> copy = DeviceBuffer::Reserve(*gpu_, bytes).value();
    EXPECT_TRUE(copy->Grow(bytes).ok());
    drains.present = [&, capacity = drains.capacity](HostRing& ring) {
      EXPECT_TRUE(gpu_->Write(copy->data(), &ring.header(), bytes).ok());
      return RingView(reinterpret_cast<RingHeader*>(copy->data()), capacity);
    };
    auto processor = MakeGpuProcessor(*gpu_, drains.capacity).value();
    return RunEngine(program, Workspace::Create(std::move(processor), sizes).value(), drains);
  }

 private:
  std::unique_ptr<Gpu> gpu_;
};

TEST_F(GpuEngine, AgreesWithTheCpuEngineAndTheOracle) {
  for (uint32_t seed = 1; seed <= 200; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed);
    const EngineRun run = RunOnGpu(program, {.seed = seed, .capacity = 256}, kSizes);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(run.verdicts(), RunEngine(program, CpuWorkspace()).verdicts());
    ASSERT_EQ(FootprintDifferences(program, run), "");
    const Oracle oracle(program);
    for (const Hazard& hazard : run.hazards) ASSERT_TRUE(oracle.Confirms(hazard));
  }
}

// The counts may differ a little, as the order of the threads decides which lines get a claim.
TEST_F(GpuEngine, SiftsOutWhatTheCpuEngineDoes) {
  double sifted_on_gpu = 0;
  double sifted_on_cpu = 0;
  for (uint32_t seed = 1; seed <= 600; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, {.max_blocks = 1 + seed % 3,
                                                 .max_threads = 8U << seed % 5,
                                                 .max_steps_per_block = 3U << seed % 4,
                                                 .max_global_bytes = 64U << seed % 7});
    const Drains drains = {.seed = seed % 11 < 4 ? seed : 0, .footprints = false};
    const EngineRun run = RunOnGpu(program, drains, kSizes);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(run.verdicts(), Oracle(program).verdicts());
    sifted_on_gpu += run.sifted;
    sifted_on_cpu += RunEngine(program, CpuWorkspace(), drains).sifted;
  }
  EXPECT_NEAR(sifted_on_gpu, sifted_on_cpu, sifted_on_cpu / 20);
}

TEST_F(GpuEngine, AgreesWithTheOracleOnInsertedWitnesses) {
  WorkspaceSizes roomy = kSizes;
  roomy.first_pool_bytes = 4 << 20;
  for (uint32_t seed = 1; seed <= 450; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, seed <= 300 ? DenseShape(seed) : SparseShape(seed));
    const EngineRun run = RunOnGpu(program, {.seed = seed, .capacity = kMinRingCapacity},
                                   seed % 4 == 0 ? kSizes : roomy);
    ASSERT_NO_FATAL_FAILURE(AssertAgreement(program, run, Oracle(program)));
    ASSERT_EQ(FootprintDifferences(program, run), "");
  }
}

TEST_F(GpuEngine, AgreesWithTheCpuEngineWhenManyThreadsInsert) {
  WorkspaceSizes sizes = kSizes;
  sizes.first_pool_bytes = 128 << 20;
  for (uint32_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, {.max_blocks = 2000,
                                                 .max_steps_per_block = 8,
                                                 .max_global_bytes = 1U << (18 + seed % 10),
                                                 .dense = seed <= 30});
    const EngineRun run = RunOnGpu(program, {.capacity = 1 << 11}, sizes);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(run.verdicts(), RunEngine(program, CpuWorkspace(), {.capacity = 1 << 17}).verdicts());
    ASSERT_EQ(FootprintDifferences(program, run, {.crowded = true}), "");
  }
}

TEST_F(GpuEngine, LosesNoRaceUnsaidToReadMarks) {
  WorkspaceSizes sizes = MarkingAtOnce(kSizes);
  sizes.first_pool_bytes = 4 << 20;
  uint32_t harmless = 0;
  for (uint32_t seed = 1; seed <= 400; ++seed) {
    SCOPED_TRACE(seed);
    Program program = RandomProgram(seed, seed % 13 < 6 ? DenseShape(seed) : SparseShape(seed));
    const Oracle oracle(program);
    for (ProgramLaunch& launch : program.launches) launch.protocols.track_signals = seed % 17 < 6;
    const EngineRun run = RunOnGpu(program, {.seed = seed, .capacity = kMinRingCapacity}, sizes);
    ASSERT_TRUE(run.complete(program));
    for (const Hazard& hazard : run.hazards) ASSERT_TRUE(oracle.Confirms(hazard));
    ASSERT_EQ(FootprintDifferences(program, run), "");
    ASSERT_TRUE(run.verdicts() == oracle.verdicts() || WroteMarkedLine(run));
    harmless += HasMarks(run) && !WroteMarkedLine(run) ? 1 : 0;
  }
  EXPECT_GT(harmless, 10);
}

// What the sieve cannot leave a witness of is not sifted out, so neither pool may run short.
TEST_F(GpuEngine, SiftsOutTheCopiesThatTheCpuEngineDoes) {
  WorkspaceSizes roomy = kSizes;
  roomy.first_pool_bytes = 4 << 20;
  for (uint32_t seed = 1; seed <= 300; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = seed <= 200 ? RandomCopyLoop(seed) : RandomMmaLoop(seed);
    const Drains drains = {.seed = seed % 2 * seed, .footprints = false};
    const EngineRun run = RunOnGpu(program, drains, roomy);
    const EngineRun on_cpu = RunInBatches(program, drains, roomy.first_pool_bytes >> 20);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(RacingData(program, run.verdicts()), RacingData(program, on_cpu.verdicts()));
    ASSERT_EQ(run.sifted, on_cpu.sifted);
  }
}

TEST_F(GpuEngine, AgreesWithTheOracleOnSignals) {
  for (uint32_t seed = 1; seed <= 200; ++seed) {
    SCOPED_TRACE(seed);
    const Program program = RandomProgram(seed, ProtocolShape(ProgramShape::Signals::kPrompt));
    const EngineRun run = RunOnGpu(program, {.footprints = seed % 2 == 0}, kSizes);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(RacingData(program, run.verdicts()), RacingData(program, Oracle(program).verdicts()));
  }
}

TEST_F(GpuEngine, AgreesWithTheCpuEngineWhenManyThreadsInsertUnderSignals) {
  WorkspaceSizes sizes = kSizes;
  sizes.first_pool_bytes = 128 << 20;
  for (uint32_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE(seed);
    Program program = RandomProgram(seed, {.max_blocks = 2000,
                                           .max_steps_per_block = 8,
                                           .max_global_bytes = 1U << (18 + seed % 10),
                                           .dense = seed <= 30});
    const Verdicts expected = RunEngine(program, CpuWorkspace(), {.capacity = 1 << 17}).verdicts();
    // With no signal in its code, tracking them changes only the workers and the times.
    for (ProgramLaunch& launch : program.launches) launch.protocols.track_signals = true;
    const EngineRun run = RunOnGpu(program, {.capacity = 1 << 11}, sizes);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(run.verdicts(), expected);
    ASSERT_EQ(FootprintDifferences(program, run, {.crowded = true}), "");
  }
}

TEST_F(GpuEngine, AgreesWithTheCpuEngineOnDeferredBlocks) {
  WorkspaceSizes sizes = kSizes;
  sizes.first_pool_bytes = 32 << 20;
  for (uint32_t seed = 1; seed <= 150; ++seed) {
    SCOPED_TRACE(seed);
    ProgramShape shape = ShortBlocksShape(seed, seed % 2 == 0);
    shape.max_blocks *= 8;
    shape.max_global_bytes *= 20;
    Program program = RandomProgram(seed, shape);
    for (ProgramLaunch& launch : program.launches) launch.protocols.track_signals = true;
    const EngineRun run = RunOnGpu(program, {.capacity = 1 << 9}, sizes);
    const EngineRun whole = RunEngine(program, CpuWorkspace(), {.capacity = 1 << 15});
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(RacingData(program, run.verdicts()), RacingData(program, whole.verdicts()));
  }
}

TEST_F(GpuEngine, AgreesWithTheCpuEngineAndTheOracleOnPipelines) {
  for (uint32_t seed = 1; seed <= 400; ++seed) {
    SCOPED_TRACE(seed);
    const PipelineShape shape = {.flags = seed % 2 == 0, .any_lanes = seed % 4 >= 2};
    const PipelineProgram pipeline = RandomPipeline(seed, shape);
    const Program program = pipeline.Assemble();
    const Drains drains = {.seed = seed, .capacity = 256};
    const EngineRun run = RunOnGpu(program, drains, kSizes);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(FootprintDifferences(program, run), "");
    const PipelineOracle oracle(pipeline, shape.any_lanes);
    ASSERT_EQ(oracle.Inventions(run), "");
    ASSERT_EQ(oracle.Differences(run), "");
    // Otherwise the kind of a hazard depends on the order of analysis, or on the example kept.
    if (pipeline.clusters == 1 && !shape.flags) {
      ASSERT_EQ(run.verdicts(), RunEngine(program, CpuWorkspace(), drains).verdicts());
    }
  }
}

TEST_F(GpuEngine, AgreesWithTheCpuEngineWhenManyWorkersShareLines) {
  WorkspaceSizes sizes = kSizes;
  sizes.first_pool_bytes = 128 << 20;
  for (uint32_t seed = 1; seed <= 60; ++seed) {
    SCOPED_TRACE(seed);
    // From a few hot lines, where every pair races, to many, where few meetings decide the result.
    const Program program = RandomProgram(
        seed,
        {.max_blocks = 2000, .max_steps_per_block = 8, .max_global_bytes = 256U << seed % 16});
    const EngineRun run = RunOnGpu(program, {.seed = seed, .capacity = 1 << 15}, sizes);
    ASSERT_TRUE(run.complete(program));
    ASSERT_EQ(run.verdicts(), RunEngine(program, CpuWorkspace()).verdicts());
    ASSERT_EQ(RunOnGpu(program, {.capacity = 1 << 17, .footprints = false}, sizes).verdicts(),
              run.verdicts());
    ASSERT_EQ(FootprintDifferences(program, run, {.crowded = true}), "");
  }
}

}  // namespace
}  // namespace warpsan
