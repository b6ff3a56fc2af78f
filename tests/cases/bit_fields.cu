// Two warps set neighbouring bit fields, and each store rewrites the other's bits. A field of width
// zero gives each its own memory location.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::bit_fields {

template <bool kFixed>
struct State {
  unsigned loaded : 4;
  unsigned stored : 4;
};

template <>
struct State<true> {
  unsigned loaded : 4;
  unsigned : 0;
  unsigned stored : 4;
};

// The threads are parameters so that the compiler cannot merge the two stores into one.
template <bool kFixed>
__global__ void SetFields(State<kFixed>* state, unsigned loader, unsigned storer) {
  if (threadIdx.x == loader) {
    state->loaded = 3;  // [A]
  }
  if (threadIdx.x == storer) {
    state->stored = 3;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<unsigned> words(2);
  SetFields<<<1, 64>>>(reinterpret_cast<State<kFixed>*>(words.get()), 0, 32);
  return words.HoldsOnly(3);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::bit_fields
