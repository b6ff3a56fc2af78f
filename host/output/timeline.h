// What a report tells of the order of events, as lanes and a chain of events across them.

#ifndef WARPSAN_HOST_OUTPUT_TIMELINE_H_
#define WARPSAN_HOST_OUTPUT_TIMELINE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "host/report/report.h"

namespace warpsan {

struct Timeline {
  struct Caption {
    friend bool operator==(const Caption&, const Caption&) = default;

    std::string title;
    std::string detail;
  };

  enum class Edge : uint8_t {
    kLeads,
    kMissing,
    kMissingEitherWay,  // The report does not say which of the two should come first.
  };

  struct Event {
    size_t lane = 0;
    Caption caption;
    bool races = false;
    Edge edge = Edge::kLeads;  // From the event before. The first has none.
    std::string edge_label;
  };

  std::vector<Caption> lanes;  // Threads, asynchronous operations, streams or a graph's nodes.
  std::vector<Event> events;
};

Timeline TimelineOf(const Report& report);

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_TIMELINE_H_
