#include "host/protocol/channel.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <memory>
#include <thread>

namespace warpsan::protocol {
namespace {

class ChannelTest : public testing::Test {
 protected:
  void SetUp() override {
    int ends[2];
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    near = std::make_unique<Channel>(UniqueFd(ends[0]));
    far = std::make_unique<Channel>(UniqueFd(ends[1]));
  }

  std::unique_ptr<Channel> near;
  std::unique_ptr<Channel> far;
};

TEST_F(ChannelTest, AMessageLargerThanTheSocketArrivesWholeAndInOrder) {
  const std::string cubin(20 << 20, 'c');
  const std::jthread sender([&] {
    EXPECT_TRUE(near->Send(Module{7}, cubin));
    EXPECT_TRUE(near->Send(Unload{8}));
  });
  EXPECT_TRUE(far->Await().value().tail == cubin);
  EXPECT_EQ(far->Await().value().As<Unload>().module, 8);
}

TEST_F(ChannelTest, AFileStaysWithItsMessage) {
  const UniqueFd page = CreateSharedPage();
  *MapSharedPage<int>(page) = 42;
  ASSERT_TRUE(near->Send(Flush{}) && near->Send(Attach{}, {}, page.get()));
  ASSERT_TRUE(far->Fill());
  EXPECT_FALSE(far->Next().value().file.valid());
  EXPECT_EQ(*MapSharedPage<int>(far->Await().value().file), 42);
}

TEST_F(ChannelTest, APeerThatIsGoneLosesNothingAndRaisesNoSignal) {
  ASSERT_TRUE(near->Send(Unload{8}));
  near.reset();
  EXPECT_FALSE(far->Send(Reply{}));
  EXPECT_EQ(far->Await().value().type, Type::kUnload);
  EXPECT_FALSE(far->Await().has_value());
}

}  // namespace
}  // namespace warpsan::protocol
