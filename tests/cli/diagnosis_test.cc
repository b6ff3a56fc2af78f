// What reports say is missing, on the recordings of the cases.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

struct Remedy {
  friend std::ostream& operator<<(std::ostream& out, const Remedy& remedy) {
    return out << remedy.case_name;
  }

  const char* kind;
  const char* case_name;
  const char* advice;      // Part of the report's fix.
  const char* fixed_code;  // A regular expression for the fixed form's following it.
};

constexpr Remedy kRemedies[] = {
    {"missing-barrier", "reloaded_store", "call __syncthreads()", R"(kFixed\) __syncthreads)"},
    {"missing-barrier", "acquire_without_barrier", "call __syncthreads() between the fence after",
     R"(kFixed\) __syncthreads)"},
    {"missing-barrier", "arrive_before_write", "arrive after the earlier access",
     R"(\[A\]\s+if constexpr \(kFixed\) Full::Arrive)"},
    {"missing-barrier", "skipped_barrier", "move the barrier at skipped_barrier.cu:22",
     R"(kFixed\) \{\s+__syncthreads)"},
    {"missing-warp-sync", "lanes_hand_over", "call __threadfence_block() straight before",
     R"(kFixed\) __threadfence_block)"},
    {"missing-release", "flag_polled_by_block", "call __threadfence() straight before",
     R"(kFixed\) __threadfence)"},
    {"missing-dependency-wait", "dependent_restricted_load", "without __restrict__",
     R"(kFixed \? FillPlain)"},
    {"missing-warp-sync", "vote_is_no_barrier", "call __syncwarp()", R"(kFixed\) __syncwarp)"},
    {"missing-warp-sync", "lane_signals_for_warp", "call __syncwarp() before the fence",
     R"(kFixed\) __syncwarp)"},
    {"missing-release", "lock_without_release", "call __threadfence() straight before",
     R"(kFixed\) __threadfence\(\);\s+Unlock)"},
    {"missing-release", "atomic_ref_relaxed_store", "cuda::memory_order_release",
     R"(kFixed \? cuda::memory_order_release)"},
    {"missing-acquire", "lock_without_acquire", "call __threadfence() after",
     R"(kFixed\) __threadfence)"},
    {"missing-acquire", "atomic_ref_relaxed_load", "cuda::memory_order_acquire",
     R"(kFixed \? cuda::memory_order_acquire)"},
    {"scope-too-narrow", "block_scoped_fence", "__threadfence() for __threadfence_block()",
     R"(kFixed\) \{\s+__threadfence\(\))"},
    {"scope-too-narrow", "block_scoped_atomic", "atomicAdd for atomicAdd_block",
     R"(kFixed\) \{\s+atomicAdd\()"},
    {"early-signal", "count_before_block_done", "call __syncthreads()",
     R"(kFixed\) __syncthreads)"},
    {"plain-vs-atomic", "histogram_zeroing", "call __syncthreads()", R"(kFixed\) __syncthreads)"},
    {"unsynchronized-blocks", "grid_sync_read_after_write", "grid sync",
     R"(kFixed\) \{\s+cooperative_groups::this_grid\(\)\.sync)"},
    {"conflicting-lanes", "global_conflicting_lanes", "let only one of them store",
     R"(!kFixed \|\| t == )"},
    {"missing-wait", "cp_async_read_early", "put a cp.async.wait_group",
     R"(\(kFixed\) __pipeline_wait_prior)"},
    {"missing-wait", "cp_async_wait_after_barrier", "and then a barrier",
     R"(\(kFixed\) WaitForCopies\(\);\s+__syncthreads)"},
    {"missing-wait", "bulk_store_source_reused", "cp.async.bulk.wait_group.read",
     R"(\(kFixed\) WaitForBulkReads)"},
    {"missing-wait", "wgmma_operand_overwritten", "wgmma.wait_group",
     R"(\(kFixed\) WaitForProducts)"},
    {"wrong-parity", "mbarrier_wrong_parity", "flip it once for each phase",
     R"(Wait\(kFixed \? turn : 0)"},
    {"too-few-bytes", "mbarrier_too_few_bytes", "the bytes of all copies",
     R"(kFixed \? sizeof\(tiles\))"},
    {"exit-during-copy", "exit_during_store", "cp.async.bulk.wait_group.read 0",
     R"(\(kFixed\) WaitForBulkReads)"},
    {"missing-proxy-fence", "proxy_fence_after_barrier", "before any barrier",
     R"(\(kFixed\) ProxyFence\(\);\s+__syncthreads)"},
    {"missing-release", "cluster_relaxed_arrive", "arrive with release order",
     R"(\(kFixed\) \{\s+ClusterSync)"},
    {"unsynchronized-blocks", "cluster_mailbox", "this_cluster().sync() between",
     R"(\(kFixed\) ClusterSync)"},
    {"plain-vs-atomic", "mbarrier_init", "call __syncthreads()", R"(\(kFixed\) __syncthreads)"},
    {"peer-exited", "peer_exits_early", "this_cluster().sync() after",
     R"(\(kFixed\) \{\s+ClusterSync)"},
    {"peer-not-started", "peer_not_started", "this_cluster().sync() before",
     R"(\(kFixed\) \{\s+RelaxedClusterSync)"},
    {"unordered-streams", "stream_missing_event", "cudaStreamWaitEvent on non-blocking stream 2",
     R"(\(kFixed\) consumer.Follow\(producer)"},
    {"missing-graph-edge", "graph_missing_edge", "add an edge from node 0 to node 1",
     R"(\(kFixed\) AddEdge\(graph.get\(\), produce, consume)"},
    {"missing-dependency-wait", "dependent_no_wait", "call cudaGridDependencySynchronize() before",
     R"(\(kFixed\) cudaGridDependencySynchronize)"},
    {"unordered-free", "pool_free_on_other_stream", "stream 1 before the free at",
     R"(\(kFixed\) owner.Follow)"},
    {"unordered-allocation", "pool_use_on_other_stream", "stream 1 after the allocation at",
     R"(\(kFixed\) user.Follow)"},
};

class Advice : public testing::TestWithParam<Remedy> {};

TEST_P(Advice, MakesItsCaseClean) {
  const Remedy& remedy = GetParam();
  const CaseRun racy = {remedy.case_name, "optimized", "racy"};
  const nlohmann::json report = Check({"replay", racy.recording()}).json.at("reports").at(0);
  EXPECT_EQ(report.at("kind"), remedy.kind);
  EXPECT_THAT(report.value("fix", ""), HasSubstr(remedy.advice));
  EXPECT_THAT(ReadFile(racy.source()), ContainsRegex(remedy.fixed_code));
  const CaseRun fixed = {remedy.case_name, "optimized", "fixed"};
  EXPECT_EQ(Check({"replay", "--require-complete", fixed.recording()}).status, 0);
}

INSTANTIATE_TEST_SUITE_P(, Advice, testing::ValuesIn(kRemedies), testing::PrintToStringParamName());

TEST(Diagnosis, SaysThatALoadMayBeTheCompilersAndWhatTells) {
  const auto report_of = [](const char* name) {
    return Check({"replay", CaseRun{name, "optimized", "racy"}.recording()}).err;
  };
  EXPECT_THAT(report_of("selected_load"),
              ContainsRegex("threads that drop it\n  fix: .* a build with -G"));
  EXPECT_THAT(report_of("reloaded_store"), testing::Not(HasSubstr("-G")));
}

TEST(Diagnosis, WarpsThatSkipAnMbarrierInitAreNotNamed) {
  const CheckedRun run =
      Check({"replay", "--level", "info", CaseRun{"lane_inits", "optimized", "fixed"}.recording()});
  EXPECT_THAT(run.Races(), testing::IsEmpty()) << run.err;
}

TEST(Diagnosis, NamesTheWeakLinkOfAChain) {
  const CheckedRun run =
      Check({"replay", CaseRun{"chain_weak_link", "optimized", "racy"}.recording()});
  const nlohmann::json report = run.json.at("reports").at(0);
  const nlohmann::json& link = report.at("weak_link");
  EXPECT_EQ(link.at("signal").at("block").at(0), 2);
  EXPECT_EQ(link.at("wait").at("block").at(0), 3);
  EXPECT_EQ(report.at("accesses").at(link.value("earlier_access", -1)).at("operation"), "write");
  EXPECT_THAT(run.err, HasSubstr("why: block 2 signals from thread 0 at chain_weak_link.cu:"));
}

TEST(Diagnosis, AnAsynchronousSideNamesItsIssueAndItsWait) {
  const CheckedRun run =
      Check({"replay", CaseRun{"bulk_store_then_flag", "optimized", "racy"}.recording()});
  const nlohmann::json accesses = run.json.at("reports").at(0).at("accesses");
  EXPECT_EQ(accesses.at(0).at("via"), "bulk-copy");
  EXPECT_EQ(accesses.at(0).at("wait"), "cp.async.bulk.wait_group");
  EXPECT_EQ(accesses.at(1).at("via"), "thread");
  EXPECT_TRUE(accesses.at(1).at("wait").is_null());
  EXPECT_THAT(run.err, HasSubstr("asynchronous write of a bulk copy, issued by block (0,0,0)"));
}

TEST(Diagnosis, NamesTheBlockWhoseSharedMemoryItIs) {
  const CheckedRun run = Check({"replay", CaseRun{"cluster_2d", "optimized", "racy"}.recording()});
  const nlohmann::json report = run.json.at("reports").at(0);
  EXPECT_EQ(report.at("memory").at("block"), report.at("accesses").at(0).at("block"));
  EXPECT_NE(report.at("memory").at("block"), report.at("accesses").at(1).at("block"));
}

TEST(Diagnosis, FindsTheRacePlantedInTheSparseProduct) {
  EXPECT_EQ(Check({"replay", "--require-complete", "tests/recordings/merge_spmv.fixed.wsr"}).status,
            0);
  EXPECT_THAT(Check({"replay", "tests/recordings/merge_spmv.racy.wsr"}).Races(),
              testing::ElementsAre(testing::StartsWith("error unsynchronized-blocks global")));
}

}  // namespace
}  // namespace warpsan
