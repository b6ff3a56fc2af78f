// Schedules, the meeting of two sides, and what provoke concludes from its runs.

#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "host/inject/holds/host_party.h"
#include "host/report/provocation_text.h"
#include "host/steering/provocation.h"

namespace warpsan {
namespace {

using Outcome = Provocation::Outcome;

TEST(Schedule, EachMemberGetsToBeFirstAndLast) {
  for (const uint32_t count : {2, 3, 4, 9}) {
    std::set<uint32_t> first;
    std::set<uint32_t> last;
    for (uint32_t seed = 1; seed <= 2 * count; ++seed) {
      std::multiset<uint32_t> ranks;
      for (uint32_t member = 0; member < count; ++member) {
        const uint32_t rank = *ranks.insert(Schedule{seed}.RankOf(member, count));
        if (rank == 0) first.insert(member);
        if (rank == Schedule::kLastRank) last.insert(member);
      }
      EXPECT_EQ(ranks.count(0), 1);
      EXPECT_EQ(ranks.count(Schedule::kLastRank), 1);
    }
    EXPECT_EQ(first.size(), count);
    EXPECT_EQ(last.size(), count);
  }
}

TEST(Schedule, TheSeedsOfAPairGiveOppositeOrders) {
  for (uint32_t member = 0; member < 100; ++member)
    EXPECT_EQ(Schedule{5}.RankOf(member, 100) + Schedule{6}.RankOf(member, 100),
              Schedule::kLastRank);
}

TEST(Schedule, DelaysTheFirstLaunchesAndFewOfTheRest) {
  int picked = 0;
  for (uint64_t earlier = 0; earlier < 100'000; ++earlier)
    picked += Schedule{3}.Picks(earlier) ? 1 : 0;
  EXPECT_TRUE(Schedule{3}.Picks(0) && Schedule{3}.Picks(3));
  EXPECT_THAT(picked, testing::AllOf(testing::Gt(10), testing::Lt(100)));
  EXPECT_FALSE(Schedule{}.Picks(0));
}

TEST(Meeting, PutsTheChosenSideFirstWhicheverComesFirst) {
  for (const int first : {0, 1}) {
    volatile Meeting meeting{};
    std::vector<int> order;
    const auto play = [&](int side) {
      ASSERT_TRUE(meeting.Await(side, side == first, Meeting::Place::At(64), HostParty()));
      order.push_back(side);
      HostParty::Fence();
      meeting.Leave(side);
    };
    std::thread early(play, 0);
    HostParty::Settle();
    play(1);
    early.join();
    EXPECT_THAT(order, testing::ElementsAre(first, 1 - first));
  }
}

TEST(Meeting, ASideGivesUpOnOneAtAnotherAddress) {
  volatile Meeting meeting{};
  meeting.sides[1].state = Meeting::kWaiting;
  meeting.sides[1].place.address = 128;
  meeting.sides[1].place.end = 256;
  EXPECT_FALSE(meeting.Await(0, true, Meeting::Place::At(64), HostParty()));
  EXPECT_EQ(meeting.sides[0].state, Meeting::kAway);
}

Report WriteAgainstRead() {
  Report race = {.relation = Relation::kOtherBlock,
                 .launch = {.grid = {4, 2, 1}, .block = {64, 1, 1}}};
  race.accesses[0] = {MakeAccessType(Operation::kStore, 2, Via::kThread),
                      {1, 1, 0},
                      {40, 0, 0},
                      {{{"Sum", "sum.cu", 7}}}};
  race.accesses[1] = {MakeAccessType(Operation::kLoad, 2, Via::kThread),
                      {0, 0, 0},
                      {0, 0, 0},
                      {{{"Sum", "sum.cu", 9}}}};
  return race;
}

// The write puts `written` where there was `old`.
HeldRun RunThatMeets(const Steering& steering, uint64_t old, uint64_t written) {
  HeldRun run;
  run.meeting.sides[0] = {1, 1, Meeting::kGone, {}, {old, 1}, {written, 1}};
  run.meeting.sides[1] = {1, 1, Meeting::kGone, {}, {steering.hold.first == 0 ? written : old, 1}};
  return run;
}

TEST(Provoke, SaysWhatTheReadSawAndWhichLineOfOutputFollowsFromIt) {
  Report race = WriteAgainstRead();
  int runs = 0;
  race.provocation = *Provoke(race, [&](const Steering& steering) {
    EXPECT_EQ(steering.hold.sides[0].block, 5);
    EXPECT_EQ(steering.hold.sides[0].warp, 1);
    HeldRun run = RunThatMeets(steering, 0, 0x3FC00000);
    run.status = steering.hold.first;
    run.output = "time " + std::to_string(++runs) + (run.status == 0 ? "\nright\n" : "\nwrong\n");
    return run;
  });
  EXPECT_THAT(
      DescribeProvocation(race),
      testing::ElementsAre(
          R"(with the write at sum.cu:7 ahead: the read saw 0x3fc00000 (1.5 as a float); status 0; output "right")",
          R"(with the read at sum.cu:9 ahead: the read saw 0; status 1; output "wrong")",
          testing::HasSubstr("can go wrong")));
}

TEST(Provoke, DoesNotBlameTheOrderForWhatChangesByItself) {
  Report race = WriteAgainstRead();
  uint64_t random = 0;
  race.provocation = *Provoke(race, [&](const Steering& steering) {
    ++random;
    HeldRun run = RunThatMeets(steering, random, random);
    run.output = std::to_string(random);
    return run;
  });
  EXPECT_EQ(race.provocation->outcome, Outcome::kSame);
  EXPECT_THAT(DescribeProvocation(race).back(), testing::HasSubstr("proves nothing"));
}

TEST(Provoke, DoesNotBlameTheOrderForALineThatOnlySeemsSteady) {
  int runs = 0;
  const auto noisy = [&](const Steering& steering) {
    HeldRun run = RunThatMeets(steering, 1, 1);
    run.output = std::to_string(steering.hold.first) + "\n" + std::to_string(++runs);
    return run;
  };
  EXPECT_EQ(Provoke(WriteAgainstRead(), noisy)->outcome, Outcome::kSame);
}

TEST(Provoke, RefusesAThreadOutsideItsLaunch) {
  Report race = WriteAgainstRead();
  race.kernel = "Sum";
  EXPECT_TRUE(CheckProvokable(race).ok());
  race.accesses[1].block.x = 4;
  EXPECT_FALSE(CheckProvokable(race).ok());
}

TEST(Provoke, TriesAnyWarpsIfThoseOfTheReportDoNotCome) {
  const auto only_others_come = [](const Steering& steering) {
    return steering.hold.sides[1].block == Hold::kAny ? RunThatMeets(steering, 1, 2) : HeldRun();
  };
  EXPECT_EQ(Provoke(WriteAgainstRead(), only_others_come)->outcome, Outcome::kDiffered);
  EXPECT_EQ(Provoke(WriteAgainstRead(), [](const Steering&) { return HeldRun(); })->outcome,
            Outcome::kNotReached);
}

TEST(Provoke, TakesAFaultOfTheFirstAccessForAResult) {
  const auto early_read_faults = [](const Steering& steering) {
    HeldRun run = RunThatMeets(steering, 1, 1);
    if (steering.hold.first == 0) return run;
    run.meeting.sides[0] = {1, 1, Meeting::kWaiting};
    run.status = 1;
    return run;
  };
  EXPECT_EQ(Provoke(WriteAgainstRead(), early_read_faults)->outcome, Outcome::kDiffered);
}

TEST(Provoke, WaitsLongerForASideThatCameTooLate) {
  const auto one_sleeps = [](const Steering& steering) {
    HeldRun run = RunThatMeets(steering, 1, 2);
    if (steering.hold.outwaits_quiet) return run;
    for (Meeting::Side& side : run.meeting.sides) side.state = Meeting::kAway;
    return run;
  };
  EXPECT_EQ(Provoke(WriteAgainstRead(), one_sleeps)->outcome, Outcome::kDiffered);
}

}  // namespace
}  // namespace warpsan
