#include "host/stacks/stack_table.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <future>
#include <set>
#include <string>
#include <thread>

#include "tests/support/process.h"

namespace warpsan {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr size_t kStacksInTest = 4096;
constexpr char kPlugin[] = WARPSAN_STACK_PROGRAMS "/libstack_plugin.so";

std::function<void()> on_plugin_load;
extern "C" void OnPluginLoad() {
  if (on_plugin_load) on_plugin_load();
}

// Each `path` below 2^depth reaches `function` by a stack of its own.
[[gnu::noinline]] void Descend(int depth, uint32_t path, const std::function<void()>& function) {
  if (depth == 0) {
    function();
    asm volatile("# leaf");
  } else if (path & 1) {  // NOLINT(bugprone-branch-clone): the return addresses differ.
    Descend(depth - 1, path >> 1, function);
    asm volatile("# odd");
  } else {
    Descend(depth - 1, path >> 1, function);
    asm volatile("# even");
  }
}

struct Recorder {
  void Capture() {
    ids.push_back(table.Capture([&](uint64_t id, std::string_view encoded) {
      stacks.emplace_back(encoded);
      EXPECT_EQ(id, stacks.size());
    }));
  }

  // All calls come from one place, so only the paths tell their stacks apart.
  void CaptureAlong(int depth, const std::vector<uint32_t>& paths) {
    for (std::atomic<size_t> i = 0; i < paths.size(); ++i) {
      Descend(depth, paths[i], [&] { Capture(); });
    }
  }

  std::set<std::string> ModulesOf(size_t stack) const {
    std::set<std::string> modules;
    for (const CapturedFrame& address : DecodeStack(stacks.at(stack))) modules.insert(address.path);
    return modules;
  }

  StackTable table{kStacksInTest};
  std::vector<uint64_t> ids;
  std::vector<std::string> stacks;
};

// Opens `library` from `directory`, and captures through it from another directory.
[[gnu::noinline]] void CaptureThroughPlugin(Recorder& recorder, const fs::path& directory,
                                            const std::string& library) {
  const fs::path home = fs::current_path();
  fs::current_path(directory);
  void* plugin = dlopen(library.c_str(), RTLD_NOW);
  fs::current_path(home);
  ASSERT_NE(plugin, nullptr) << dlerror();
  static Recorder* current;
  current = &recorder;
  reinterpret_cast<void (*)(void (*)())>(dlsym(plugin, "CallThroughPlugin"))(
      [] { current->Capture(); });
  dlclose(plugin);
}

TEST(StackTableTest, AnnouncesEachStackOnce) {
  Recorder recorder;
  recorder.CaptureAlong(2, {0, 1, 0, 2, 1});
  EXPECT_EQ(recorder.ids, (std::vector<uint64_t>{1, 2, 1, 3, 2}));
  EXPECT_EQ(recorder.stacks.size(), 3);
  EXPECT_EQ(DecodeStack(recorder.stacks[0])[0].path, fs::canonical("/proc/self/exe"));
}

TEST(StackTableTest, KeepsTheInnermostFrames) {
  Recorder recorder;
  recorder.CaptureAlong(100, {0});
  EXPECT_EQ(DecodeStack(recorder.stacks[0]).size(), StackTable::kMaxFrames);
}

TEST(StackTableTest, WhenFullKnowsOnlyTheOldStacks) {
  std::vector<uint32_t> paths;
  for (uint32_t path = 0; path <= kStacksInTest; ++path) paths.push_back(path);
  paths.push_back(7);
  Recorder recorder;
  recorder.CaptureAlong(17, paths);
  EXPECT_EQ(recorder.stacks.size(), kStacksInTest);
  EXPECT_EQ(recorder.ids[kStacksInTest], 0);
  EXPECT_EQ(recorder.ids.back(), 8);
}

TEST(StackTableTest, NoThreadGetsAnIdBeforeItsAnnouncementEnds) {
  StackTable table;
  std::atomic<int> announcements = 0;
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const uint64_t id = table.Capture([&](uint64_t, std::string_view) {
        std::this_thread::sleep_for(50ms);
        ++announcements;
      });
      EXPECT_EQ(id, 1);
      EXPECT_EQ(announcements, 1);
    });
  }
}

TEST(StackTableTest, DoesNotWaitForAThreadInsideDlopen) {
  Recorder recorder;
  std::future<void> other;
  on_plugin_load = [&] {
    other = std::async(std::launch::async, [&] { recorder.Capture(); });
    ASSERT_EQ(other.wait_for(20s), std::future_status::ready);
    recorder.Capture();
  };
  void* plugin = dlopen(kPlugin, RTLD_NOW);
  on_plugin_load = nullptr;
  ASSERT_NE(plugin, nullptr) << dlerror();
  dlclose(plugin);
  EXPECT_TRUE(recorder.ModulesOf(1).contains(kPlugin));
}

TEST(StackTableTest, TellsApartLibrariesThatTakeTheSameAddresses) {
  const ScratchDirectory scratch;
  const std::vector<std::string> libraries = {"./a.so", "./b.so", "./a.so"};
  fs::copy(kPlugin, scratch.File("a.so"));
  fs::copy(kPlugin, scratch.File("b.so"));
  Recorder recorder;
  for (std::atomic<size_t> i = 0; i < libraries.size(); ++i) {
    CaptureThroughPlugin(recorder, scratch.path(), libraries[i]);
  }
  EXPECT_EQ(recorder.ids, (std::vector<uint64_t>{1, 2, 1}));
  EXPECT_TRUE(recorder.ModulesOf(0).contains(fs::canonical(scratch.File("a.so"))));
  EXPECT_TRUE(recorder.ModulesOf(1).contains(fs::canonical(scratch.File("b.so"))));
}

TEST(DecodeStackTest, GivesTheFramesBeforeAFlaw) {
  Recorder recorder;
  recorder.Capture();
  const std::string& encoded = recorder.stacks[0];
  const std::vector<CapturedFrame> whole = DecodeStack(encoded);
  for (size_t length = 0; length < encoded.size(); ++length) {
    const std::vector<CapturedFrame> part = DecodeStack(encoded.substr(0, length));
    ASSERT_LT(part.size(), whole.size());
    for (size_t i = 0; i < part.size(); ++i) {
      EXPECT_EQ(part[i].path, whole[i].path);
      EXPECT_EQ(part[i].position, whole[i].position);
    }
  }
  EXPECT_TRUE(DecodeStack(std::string(100, '\x7f')).empty());
}

}  // namespace
}  // namespace warpsan
