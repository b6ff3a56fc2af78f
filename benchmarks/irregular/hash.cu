// Inserts into a hash table with linear probing: a compare-and-swap claims a slot, and a plain
// store fills it. The racy form adds one race, on a word that has nothing to do with the table.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/irregular/scramble.cuh"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr unsigned kKeys = 1 << 20;
constexpr unsigned kSlots = 2 * kKeys;
constexpr unsigned kFree = 0;  // Keys start at 1.

// `racy_word` is null in the correct form.
__global__ void Insert(unsigned* keys, unsigned* values, unsigned* inserted, unsigned* racy_word) {
  const unsigned key = blockIdx.x * blockDim.x + threadIdx.x + 1;
  unsigned slot = Scramble(key) % kSlots;
  for (unsigned probes = 1; atomicCAS(keys + slot, kFree, key) != kFree; ++probes) {
    if (probes == kSlots) __trap();
    slot = (slot + 1) % kSlots;
  }
  values[slot] = key;
  if (racy_word != nullptr && (key == 5 || key == 100000)) *racy_word = key;
  if (threadIdx.x == 0) atomicAdd(inserted, blockDim.x);
}

class Hash : public Workload {
 public:
  explicit Hash(bool has_race) : has_race_(has_race) {}

  void Reset() override {
    keys_.Zero();
    values_.Zero();
    inserted_.Zero();
  }

  void Launch() override {
    Insert<<<kKeys / kThreads, kThreads>>>(keys_.get(), values_.get(), inserted_.get(),
                                           has_race_ ? racy_word_.get() : nullptr);
  }

  bool IsRight() const override {
    const std::vector<unsigned> keys = keys_.ToHost();
    std::vector<unsigned> counts(kKeys + 1);
    for (const unsigned key : keys) {
      if (key > kKeys) return false;
      ++counts[key];
    }
    std::vector<unsigned> expected(kKeys + 1, 1);
    expected[kFree] = kSlots - kKeys;
    return counts == expected && values_.ToHost() == keys && inserted_.ToHost().front() == kKeys;
  }

 private:
  const bool has_race_;
  DeviceVector<unsigned> keys_{kSlots};
  DeviceVector<unsigned> values_{kSlots};
  DeviceVector<unsigned> inserted_{1};
  DeviceVector<unsigned> racy_word_{1};
};

}  // namespace

std::unique_ptr<Workload> MakeHash() { return std::make_unique<Hash>(/*has_race=*/false); }

std::unique_ptr<Workload> MakeHashWithRace() { return std::make_unique<Hash>(/*has_race=*/true); }

}  // namespace benchmarks
