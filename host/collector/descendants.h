// The processes below this one.

#ifndef WARPSAN_HOST_COLLECTOR_DESCENDANTS_H_
#define WARPSAN_HOST_COLLECTOR_DESCENDANTS_H_

#include <sys/types.h>

#include <vector>

namespace warpsan {

// Makes this process adopt the orphans below it, so that none slips out of the list.
class Descendants {
 public:
  // Those that exist by now are not ours: a shell hands on the `tee` of `> >(tee log)`.
  Descendants();

  // The living ones.
  std::vector<pid_t> List() const;

 private:
  std::vector<pid_t> inherited_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_DESCENDANTS_H_
