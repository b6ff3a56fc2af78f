// What a check keeps of the modules that a program has loaded, and what it makes of their code.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/check/process_check.h"
#include "host/engine/cpu_processor.h"
#include "host/engine/host_ring.h"
#include "host/recording/record_codec.h"
#include "host/recording/recording_file.h"
#include "tests/support/checked_run.h"

namespace warpsan {
namespace {

class ModuleLife : public testing::Test {
 protected:
  // Plays the racy example, with its cubin and its records changed, and then unloads the module.
  std::weak_ptr<Module> Play(
      const std::function<void(std::string&)>& edit_cubin,
      const std::function<void(WarpEvent&)>& edit_record = [](WarpEvent&) {}) {
    uint64_t module = 0;
    const auto play = [&](Entry entry) {
      if (const auto* run = std::get_if<RecordRun>(&entry.content))
        return Analyze(*run, edit_record);
      Event& event = std::get<Event>(entry.content);
      if (auto* loaded = std::get_if<ModuleLoaded>(&event)) {
        edit_cubin(loaded->cubin);
        module = loaded->module;
      }
      const bool is_left_out =
          std::holds_alternative<ContextEnded>(event) ||
          std::holds_alternative<ModuleUnloaded>(event) ||
          (std::holds_alternative<ContextStarted>(event) && std::exchange(has_context_, true));
      return is_left_out ? absl::OkStatus() : check_.Handle(event);
    };
    EXPECT_EQ(RecordingReader::Open(kRacy).value()->ForEachEntry(play).status(), absl::OkStatus());
    std::weak_ptr<Module> kept = check_.FindModule(module).value();
    EXPECT_TRUE(check_.Handle(ModuleUnloaded{module}).ok());
    return kept;
  }

  absl::Status Analyze(const RecordRun& run, const std::function<void(WarpEvent&)>& edit) {
    for (RecordDecoder decoder(run.bytes); !decoder.done();) {
      WarpEvent event = decoder.Next().value();
      edit(event);
      EXPECT_TRUE(ring_.Append(event));
    }
    WARPSAN_ASSIGN_OR_RETURN(const Analysis analysis, check_.Analyze(run.context, ring_.Pending()));
    ring_.Release(analysis.end);
    return absl::OkStatus();
  }

  Findings findings_{SourceFiles({})};
  ProcessCheck check_{1,
                      [](uint64_t) {
                        return Workspace::Create(MakeCpuProcessor(size_t{256} << 20),
                                                 {.first_pool_bytes = 1 << 20});
                      },
                      findings_};
  HostRing ring_{1 << 12};
  bool has_context_ = false;
};

TEST_F(ModuleLife, AnUnloadedOneIsFreedAndTheNextIsStillChecked) {
  std::vector<std::weak_ptr<Module>> modules;
  for (const size_t padding : {1, 2, 3}) {
    modules.push_back(Play([&](std::string& cubin) { cubin.append(padding, '\0'); }));
  }
  EXPECT_TRUE(modules[0].expired());
  EXPECT_TRUE(modules[1].expired());
  ASSERT_EQ(findings_.reports().size(), 1);
  EXPECT_EQ(findings_.reports()[0].launches, 3);
  EXPECT_THAT(findings_.reports()[0].why, testing::Not(testing::HasSubstr("-lineinfo")));
}

TEST_F(ModuleLife, AVerdictThatNeedsThePtxSaysSo) {
  Play([](std::string& cubin) {
    for (size_t at = 0; (at = cubin.find("debug_ptx_txt", at)) != std::string::npos;)
      cubin[at] = 'x';
  });
  ASSERT_EQ(findings_.reports().size(), 1);
  EXPECT_THAT(findings_.reports()[0].why, testing::HasSubstr("may change with -lineinfo"));
}

TEST_F(ModuleLife, ARecordOfAnUnknownKindIsAGap) {
  Play([](std::string& /*cubin*/) {},
       [](WarpEvent& event) {
         if (event.operation == Operation::kBarrier) event.operation = Operation::kUnknown;
       });
  const Summary summary = findings_.Summarize();
  ASSERT_EQ(summary.incomplete.size(), 1);
  EXPECT_THAT(summary.incomplete[0].gaps, testing::Contains(Gap::kUnknownInstructions));
}

}  // namespace
}  // namespace warpsan
