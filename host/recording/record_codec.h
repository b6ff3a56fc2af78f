// Records as a recording stores them: variable-length integers, most as differences from the record
// before, which compress well. It is independent of the ring's layout.

#ifndef WARPSAN_HOST_RECORDING_RECORD_CODEC_H_
#define WARPSAN_HOST_RECORDING_RECORD_CODEC_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "host/base/status.h"
#include "host/engine/warp_event.h"

namespace warpsan {

// What the next record is told relative to.
struct RecordBaseline {
  uint64_t launch = 0;
  uint64_t block = 0;
  uint64_t pc = 0;
  uint64_t addresses[2] = {};  // The first lane's, in global and in shared memory.
};

class RecordEncoder {
 public:
  void Add(const WarpEvent& event);
  size_t size() const { return bytes_.size(); }

  // Returns the run so far, and starts another.
  std::string Take();

 private:
  void Put(uint64_t value);
  void PutChange(uint64_t& previous, uint64_t value);
  void PutAccess(const WarpEvent& event);
  void PutTransfer(const Transfer& transfer);
  void PutTensorCopy(const WarpEvent& event);

  std::string bytes_;
  RecordBaseline baseline_;
};

class RecordDecoder {
 public:
  explicit RecordDecoder(std::string_view bytes) : bytes_(bytes) {}

  bool done() const { return bytes_.empty(); }

  // Only an event that a patch could have made comes out.
  absl::StatusOr<WarpEvent> Next();

 private:
  uint64_t Get(uint64_t max = ~uint64_t{0});
  uint64_t GetChange(uint64_t& previous, uint64_t max = ~uint64_t{0});
  void GetAccess(WarpEvent& event);
  void GetTransfer(Transfer& transfer);
  void GetTensorCopy(WarpEvent& event);

  std::string_view bytes_;
  RecordBaseline baseline_;
  bool valid_ = true;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_RECORDING_RECORD_CODEC_H_
