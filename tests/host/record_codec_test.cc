#include "host/recording/record_codec.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "host/engine/host_ring.h"
#include "tests/engine/engine_run.h"
#include "tests/engine/random_pipeline.h"
#include "tests/engine/random_program.h"
#include "tests/engine/random_stages.h"

namespace warpsan {
namespace {

// What a record means: the fields of lanes that take no part are left out.
std::vector<uint64_t> Meaning(const WarpEvent& event) {
  std::vector<uint64_t> words = {static_cast<uint64_t>(event.operation),
                                 event.launch,
                                 event.block,
                                 event.warp,
                                 event.lanes,
                                 event.pc,
                                 event.argument,
                                 event.size,
                                 event.shared ? 1U : 0U};
  ForLanes(HasAddresses(event.operation) ? event.lanes : 0, [&](int lane) {
    words.insert(words.end(), {event.addresses[lane], event.values[lane]});
  });
  const Transfer& transfer = event.transfer;
  for (const Transfer::End& end : transfer.ends) {
    words.insert(words.end(), {end.address, end.bytes, end.shared ? 1U : 0U});
  }
  words.insert(words.end(), {transfer.mbarrier, transfer.multicast, transfer.form});
  const TensorOperands& tensor = event.tensor;
  words.insert(words.end(), std::begin(event.map.words), std::end(event.map.words));
  words.insert(words.end(), std::begin(tensor.coordinates), std::end(tensor.coordinates));
  words.insert(words.end(),
               {tensor.map_address, tensor.shared_address, tensor.mbarrier, tensor.offsets,
                tensor.multicast, tensor.rank, tensor.im2col ? 1U : 0U});
  return words;
}

Program SomeProgram(uint32_t seed) {
  if (seed % 10 == 1) return RandomStages(seed, Mistake::kNone).Assemble();
  return seed % 2 == 0 ? RandomProgram(seed, {.any_values = true})
                       : RandomPipeline(seed, {.any_lanes = true}).Assemble();
}

std::string Encode(const Program& program) {
  RecordEncoder encoder;
  for (const WarpEvent& event : program.records) encoder.Add(event);
  return encoder.Take();
}

TEST(RecordCodec, RecordsSurviveTheFileAndTheRing) {
  std::set<Operation> operations = {Operation::kCall, Operation::kReturn};
  for (uint32_t seed = 1; seed <= 600; ++seed) {
    const Program program = SomeProgram(seed);
    const std::string bytes = Encode(program);
    RecordDecoder decoder(bytes);
    HostRing ring(kMinRingCapacity);
    for (const WarpEvent& event : program.records) {
      ASSERT_TRUE(ring.Append(decoder.Next().value()));
      const Batch batch = ring.Pending();
      ASSERT_EQ(Meaning(Unpack(batch.ring, batch.tail.record)), Meaning(event)) << seed;
      ring.Release(batch.ring.Advance(batch.tail, 1));
      operations.insert(event.operation);
    }
    EXPECT_TRUE(decoder.done());
  }
  EXPECT_EQ(operations.size(), static_cast<size_t>(Operation::kClusterWait) + 1);
}

TEST(RecordCodec, DamageGivesAnErrorOrARecordThatAPatchCouldMake) {
  int refused = 0;
  for (uint32_t seed = 1; seed <= 1000; ++seed) {
    std::mt19937 random(seed);
    std::string bytes = Encode(SomeProgram(seed));
    for (int i = 0; i < 5; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    for (RecordDecoder decoder(bytes); !decoder.done();) {
      const absl::StatusOr<WarpEvent> event = decoder.Next();
      refused += event.ok() ? 0 : 1;
      if (!event.ok()) break;
      ASSERT_LT(event->warp, kMaxWarps);
      ASSERT_NE(event->lanes, 0);
      ASSERT_LE(event->size, kMaxAccessBytes);
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace warpsan
