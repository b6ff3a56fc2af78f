// From the driver's graphs to the steps that describe them, and from callbacks to nodes.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <string>

#include "host/inject/launches/executable_graph.h"
#include "tests/order/fake_graph.h"

namespace warpsan {
namespace {

constexpr CUgraphNodeType kKernel = CU_GRAPH_NODE_TYPE_KERNEL;
constexpr CUgraphNodeType kCopy = CU_GRAPH_NODE_TYPE_MEMCPY;
constexpr CUgraphNodeType kChild = CU_GRAPH_NODE_TYPE_GRAPH;
constexpr CUgraphNodeType kConditional = CU_GRAPH_NODE_TYPE_CONDITIONAL;

// A programmatic edge is drawn as "~", and one from the start of a kernel as "^".
std::set<std::string> EdgesOf(const std::vector<ShapeNode>& nodes) {
  std::set<std::string> edges;
  for (size_t to = 0; to < nodes.size(); ++to) {
    for (const auto& [from, programmatic, at_start] : nodes[to].edges) {
      edges.insert(std::to_string(from).append(at_start       ? "^"
                                               : programmatic ? "~"
                                                              : ">") +
                   std::to_string(to));
    }
  }
  return edges;
}

TEST(ReadShape, AnEdgeIsOfItsPort) {
  FakeGraph graph = {{{kKernel}, {kKernel}, {kKernel}},
                     {{2, 0, CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC},
                      {2, 1, CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER}}};
  EXPECT_THAT(EdgesOf(graph.Read()), testing::ElementsAre("2^1", "2~0"));
}

TEST(ReadShape, SplicesAChildBetweenItsNodeAndAnEnd) {
  FakeGraph child = {{{kKernel}, {kCopy, 1000}}};
  FakeGraph graph = {{{kKernel}, {kChild, 0, &child}, {kKernel}}, {{0, 1}, {1, 2}}};
  const std::vector<ShapeNode> nodes = graph.Read();
  EXPECT_THAT(EdgesOf(nodes),
              testing::ElementsAre("0>1", "1>2", "1>3", "1>4", "2>4", "3>4", "4>5"));
  EXPECT_EQ(nodes[3].parent, 1);
  EXPECT_EQ(nodes[3].number, 1);
  EXPECT_EQ(nodes[4].handle, nullptr);
  EXPECT_EQ(nodes[5].number, 2);
}

TEST(ReadShape, TakesEmptyGraphsAndThrowsIfTheDriverFails) {
  FakeGraph empty;
  EXPECT_TRUE(empty.Read().empty());
  FakeGraph graph = {{{kChild, 0, &empty}}};
  EXPECT_THAT(EdgesOf(graph.Read()), testing::ElementsAre("0>1"));
  graph.nodes[0].child = nullptr;
  EXPECT_THROW(graph.Read(), CheckError);
}

// A node that is ranked twice or not at all leaves `order` with a gap.
bool Fits(const std::vector<ShapeNode>& nodes, const std::vector<uint32_t>& called,
          const std::vector<uint32_t>& ranks) {
  const std::set<uint32_t> order(ranks.begin(), ranks.end());
  bool fits = order.size() == nodes.size() && *order.rbegin() + 1 == nodes.size();
  for (size_t to = 0; to < nodes.size(); ++to) {
    for (const ShapeNode::Edge& edge : nodes[to].edges) fits &= ranks[edge.from] < ranks[to];
  }
  return fits && std::ranges::is_sorted(called, {}, [&](uint32_t node) { return ranks[node]; });
}

TEST(RankNodes, FindsAnOrderJustIfSomePermutationFits) {
  for (uint32_t seed = 1; seed <= 500; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<ShapeNode> nodes(1 + random() % 6);
    std::vector<uint32_t> order(nodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    for (size_t to = 0; to < nodes.size(); ++to) {
      for (size_t from = 0; from < to; ++from) {
        if (random() % 3 == 0) nodes[order[to]].edges.push_back({order[from], false});
      }
    }
    std::vector<uint32_t> called = order;
    std::ranges::shuffle(called, random);
    called.resize(random() % (nodes.size() + 1));
    std::ranges::sort(order);
    bool possible = Fits(nodes, called, order);
    while (!possible && std::ranges::next_permutation(order).found) {
      possible = Fits(nodes, called, order);
    }
    const std::optional<std::vector<uint32_t>> ranks = RankNodes(nodes, called);
    ASSERT_EQ(ranks.has_value(), possible);
    ASSERT_TRUE(!ranks.has_value() || Fits(nodes, called, *ranks));
  }
}

// The last node comes first, and then a child with a child of its own.
struct NestedGraph {
  explicit NestedGraph(CUdeviceptr base)
      : inner{{{kCopy, base + 1}}},
        child{{{kChild, 0, &inner}, {kCopy, base + 2}}, {{0, 1}}},
        graph{{{kChild, 0, &child}, {kCopy, base}}, {{1, 0}}} {}

  ExecutableGraph Instantiate() {
    const std::vector<ExecutableGraph::Callback> upload = {
        {graph.HandleOf(1), kCopy}, {inner.HandleOf(0), kCopy}, {child.HandleOf(1), kCopy}};
    return {7, graph.Read(), upload};
  }

  FakeGraph inner;
  FakeGraph child;
  FakeGraph graph;
};

// 0 for a copy that is hidden.
std::vector<uint64_t> DestinationsOf(const ExecutableGraph& graph) {
  std::vector<uint64_t> destinations;
  while (const auto visit = graph.VisitOf(destinations.size(), kCopy)) {
    destinations.push_back(TransferOf(visit->node, {}).destination.address);
  }
  return destinations;
}

TEST(ExecutableGraph, NumbersItsNodesAlongTheEdges) {
  const ExecutableGraph graph = NestedGraph(100).Instantiate();
  std::vector<std::string> paths;
  size_t edges = 0;
  for (const HostStep& step : graph.Describe()) {
    if (const auto* node = std::get_if<NodeAdded>(&step)) {
      const std::string parent = node->parent == NodeAdded::kNoParent ? "" : paths.at(node->parent);
      paths.push_back(parent + std::to_string(node->number));
    } else {
      EXPECT_LT(std::get<EdgeAdded>(step).from, std::get<EdgeAdded>(step).to);
      EXPECT_LT(std::get<EdgeAdded>(step).to, paths.size());
      ++edges;
    }
  }
  EXPECT_THAT(paths, testing::ElementsAre("1", "0", "00", "000", "00", "01", "0"));
  EXPECT_EQ(edges, 12);
  EXPECT_EQ(graph.VisitOf(2, kCopy).value_or(ExecutableGraph::Visit()).queue.node, 5);
  EXPECT_FALSE(graph.VisitOf(0, kKernel).has_value());
  EXPECT_THAT(DestinationsOf(graph), testing::ElementsAre(100, 101, 102));
}

TEST(ExecutableGraph, TakesOverTheCopiesOfAnUpdate) {
  NestedGraph original(100);
  ExecutableGraph graph = original.Instantiate();
  graph.Update(nullptr, NestedGraph(200).graph.Read());
  EXPECT_THAT(DestinationsOf(graph), testing::ElementsAre(200, 201, 202));
  graph.Update(original.graph.HandleOf(0), NestedGraph(300).child.Read());
  EXPECT_THAT(DestinationsOf(graph), testing::ElementsAre(200, 301, 302));
  graph.Update(original.child.HandleOf(0), NestedGraph(400).inner.Read());
  EXPECT_THAT(DestinationsOf(graph), testing::ElementsAre(200, 401, 302));
}

TEST(ExecutableGraph, HidesItsCopiesAfterAnUpdateThatItCannotPair) {
  NestedGraph original(100);
  NestedGraph other(200);
  other.graph.edges = {{0, 1}};
  ExecutableGraph graph = original.Instantiate();
  graph.Update(nullptr, other.graph.Read());
  EXPECT_THAT(DestinationsOf(graph), testing::ElementsAre(0, 0, 0));
  graph = original.Instantiate();
  graph.Update(other.graph.HandleOf(0), other.child.Read());
  EXPECT_THAT(DestinationsOf(graph), testing::ElementsAre(0, 0, 0));
  EXPECT_EQ(graph.Find(other.graph.HandleOf(0)), nullptr);
}

TEST(ExecutableGraph, GivesTheBodyOfAConditionalNodeToThatNode) {
  FakeGraph body = {{{kKernel}}};
  FakeGraph outer = {{{kKernel}, {kConditional}}, {{1, 0}}};
  const std::vector<ExecutableGraph::Callback> upload = {
      {outer.HandleOf(1), kConditional}, {body.HandleOf(0), kKernel}, {outer.HandleOf(0), kKernel}};
  const ExecutableGraph graph(7, outer.Read(), upload);
  const auto in_body = testing::Field(&ExecutableGraph::Visit::node, nullptr);
  const auto at = [](uint32_t node) {
    return testing::Field(&ExecutableGraph::Visit::queue, testing::Field(&SyncObject::node, node));
  };
  EXPECT_THAT(graph.VisitOf(1, kKernel), testing::Optional(AllOf(in_body, at(0))));
  EXPECT_THAT(graph.VisitOf(2, kKernel), testing::Optional(AllOf(Not(in_body), at(1))));
}

TEST(ExecutableGraph, IsNotFollowedIfItsCallbacksMakeNoSense) {
  FakeGraph fake = {{{kKernel}, {kKernel}}, {{0, 1}}};
  const ExecutableGraph::Callback first = {fake.HandleOf(0), kKernel};
  const ExecutableGraph::Callback second = {fake.HandleOf(1), kKernel};
  for (const std::vector<ExecutableGraph::Callback>& upload :
       {std::vector{second, first}, {first, first}, {first, {nullptr, kKernel}}, {}}) {
    const ExecutableGraph graph(7, fake.Read(), upload);
    EXPECT_FALSE(graph.is_followed());
    EXPECT_TRUE(graph.Describe().empty());
    EXPECT_FALSE(graph.VisitOf(0, kKernel).has_value());
  }
}

TEST(ExecutableGraph, HidesACopyThatItsCallbackContradicts) {
  const ShapeNode node = FakeGraph{{{kCopy, 1000}}}.Read().front();
  const auto is_hidden = [&](uint64_t size, uint64_t destination) {
    Sanitizer_MemcpyData callback{};
    callback.size = size;
    callback.dstAddress = destination;
    return TransferOf(&node, callback).hidden;
  };
  EXPECT_FALSE(is_hidden(8, 1000));
  EXPECT_TRUE(is_hidden(4, 1000));
  EXPECT_TRUE(is_hidden(8, 2000));
  EXPECT_TRUE(TransferOf(nullptr, {}).hidden);
}

}  // namespace
}  // namespace warpsan
