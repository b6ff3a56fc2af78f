#include "host/output/timeline.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "host/output/kind_text.h"
#include "host/report/call_sites.h"
#include "host/report/operation_text.h"
#include "host/report/wording.h"

namespace warpsan {
namespace {

using Caption = Timeline::Caption;
using Edge = Timeline::Edge;

template <typename Actor>
Caption ThreadOf(const Actor& actor) {
  return {"block " + Triple(actor.block), "thread " + Triple(actor.thread)};
}

Caption LaneOf(const ReportedAccess& access) {
  if (access.operation.has_value()) {
    if (access.operation->kind == OperationKind::kHostAccess) return {"the host", ""};
    const ReportedQueue queue = access.operation->launch.queue.value_or(ReportedQueue());
    return {queue.node.has_value()
                ? absl::StrCat(NameOfNode(*queue.node), " of graph ", queue.node->graph)
                : NameOfStream(queue),
            access.is_host_call() ? NameOfOperation(*access.operation)
                                  : KernelName(access.operation->kernel, NameStyle::kSimple)};
  }
  if (access.type.via() == Via::kLifetime) return {"block " + Triple(access.block), ""};
  return ThreadOf(access);
}

class Chain {
 public:
  // Says what joins the last event and the next. Otherwise one leads to the other.
  void Join(Edge edge, std::string label) {
    next_.edge = edge;
    next_.edge_label = std::move(label);
  }

  // With `apart`, it gets a new lane even if one has that caption.
  void Add(const Caption& lane, Caption caption, bool races = false, bool apart = false) {
    std::vector<Caption>& lanes = timeline_.lanes;
    next_.lane = apart ? lanes.size() : std::ranges::find(lanes, lane) - lanes.begin();
    if (next_.lane == lanes.size()) lanes.push_back(lane);
    next_.caption = std::move(caption);
    next_.races = races;
    timeline_.events.push_back(std::exchange(next_, {}));
  }

  void AddAccess(const ReportedAccess& access, bool apart = false) {
    Add(LaneOf(access), {DescribeAction(access), PlaceOf(access)}, /*races=*/true, apart);
  }

  // Its issue, and then the access, in a lane of its own.
  void AddAsync(const ReportedAccess& access) {
    Add(ThreadOf(access), {absl::StrCat("issues a ", IssuerOf(access.type)), PlaceOf(access)});
    Add(AsyncLane(access), {DescribeAction(access), PlaceOf(access)}, /*races=*/true);
  }

  void AddCompletion(const ReportedAccess& access) {
    Add(AsyncLane(access), {"completes", WaitFor(access.type)});
  }

  Timeline Finish() { return std::move(timeline_); }

 private:
  static Caption AsyncLane(const ReportedAccess& access) {
    return {IssuerOf(access.type), "asynchronous"};
  }

  Timeline timeline_;
  Timeline::Event next_;
};

void ChainOperations(const Report& report, const ReportedAccess& earlier,
                     const ReportedAccess& later, Chain& chain) {
  // A use belongs before a free, whichever the host issued first.
  const bool reversed = earlier.operation->kind == OperationKind::kFree;
  chain.AddAccess(reversed ? later : earlier);
  const bool has_order = report.missing_order != HazardKind::kNone;
  chain.Join(Edge::kMissing, TextOf(has_order ? report.missing_order : report.kind).missing);
  chain.AddAccess(reversed ? earlier : later, /*apart=*/true);
}

void ChainLink(const Report& report, const ReportedAccess& earlier, const ReportedAccess& later,
               Chain& chain) {
  using enum HazardKind;
  const auto& [signal, wait] = *report.link;
  const HazardKind kind = report.kind_of_link();
  bool before = kind == kMissingRelease || kind == kEarlySignal;
  bool after = kind == kMissingAcquire || kind == kUnsharedAcquire;
  std::string label = TextOf(kind).missing;
  const bool between = kind == kScopeTooNarrow || kind == kStaleSignal || kind == kVolatileData;
  if (!before && !after && !between) {
    // Lock step is assumed at an end where the threads differ. The report does not say at which.
    before = ThreadOf(earlier) != ThreadOf(signal);
    after = ThreadOf(later) != ThreadOf(wait) || !before;
    if (before && after) label += " at one end or both";
  }
  chain.AddAccess(earlier);
  if (before) chain.Join(Edge::kMissing, label);
  chain.Add(ThreadOf(signal), {"signal", PlaceOf(signal.path)});
  if (between) chain.Join(Edge::kMissing, label);
  chain.Add(ThreadOf(wait), {"wait", PlaceOf(wait.path)});
  if (after) chain.Join(Edge::kMissing, label);
  chain.AddAccess(later);
}

void ChainAsync(const Report& report, const ReportedAccess& async, const ReportedAccess& other,
                bool async_is_earlier, Chain& chain) {
  const char* label = TextOf(report.kind).missing;
  const bool in_lock_step = report.kind == HazardKind::kMissingWarpSync;
  if (report.kind == HazardKind::kMissingProxyFence || (in_lock_step && !async_is_earlier)) {
    chain.AddAccess(other);
    chain.Join(Edge::kMissing, label);
    chain.AddAsync(async);
    return;
  }
  chain.AddAsync(async);
  if (report.kind == HazardKind::kMissingWait || report.kind == HazardKind::kTooFewBytes ||
      in_lock_step) {
    chain.AddCompletion(async);
    chain.Join(Edge::kMissing, label);
  } else {
    chain.Join(Edge::kMissingEitherWay, label);
  }
  chain.AddAccess(other);
}

void ChainThreads(const Report& report, const ReportedAccess& earlier, const ReportedAccess& later,
                  Chain& chain) {
  using enum HazardKind;
  const bool is_exit = report.kind == kPeerExited || report.kind == kExitDuringCopy;
  const bool directed = report.kind == kPeerNotStarted || is_exit ||
                        report.kind == kUnfencedReuse || report.kind == kReadOnlyLoad ||
                        report.kind == kMissingRelease;
  // The lifetime is always the report's earlier side, but an exit belongs after the access.
  const bool reversed = directed ? is_exit : report.earlier_access == 1;
  chain.AddAccess(reversed ? later : earlier);
  chain.Join(directed ? Edge::kMissing : Edge::kMissingEitherWay, TextOf(report.kind).missing);
  chain.AddAccess(reversed ? earlier : later, /*apart=*/true);
}

}  // namespace

Timeline TimelineOf(const Report& report) {
  const ReportedAccess& earlier = report.earlier();
  const ReportedAccess& later = report.later();
  const bool is_of_pipeline =
      earlier.type.via() != Via::kLifetime && report.kind != HazardKind::kMissingRelease &&
      report.relation != Relation::kSameInstruction && FailsRun(report.kind);
  Chain chain;
  if (report.is_between_operations()) {
    ChainOperations(report, earlier, later, chain);
  } else if (report.link.has_value()) {
    ChainLink(report, earlier, later, chain);
  } else if (is_of_pipeline && earlier.type.is_async()) {
    ChainAsync(report, earlier, later, /*async_is_earlier=*/true, chain);
  } else if (is_of_pipeline && later.type.is_async()) {
    ChainAsync(report, later, earlier, /*async_is_earlier=*/false, chain);
  } else {
    ChainThreads(report, earlier, later, chain);
  }
  return chain.Finish();
}

}  // namespace warpsan
