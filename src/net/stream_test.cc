#include "net/stream.h"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "base/fake_tasks.h"
#include "base/text.h"
#include "net/fake_socket.h"
#include "net/stream_pool.h"

namespace settle::net {
namespace {

using Frames = std::vector<std::string>;

constexpr size_t kSizeDigits = 8;

// A frame starts with its whole size, in decimal.
std::string FrameOf(size_t size, char fill = 'x') {
  return fmt::format("{:0{}}", size, kSizeDigits).append(size - kSizeDigits, fill);
}

// A stream that records what happens to it, together with its peer.
class Probe final : public Stream {
 public:
  Probe(StreamPool& pool, FakePeer peer) : Stream(pool, peer.Connect()), far(std::move(peer)) {}

  FakePeer far;
  Task on_frame = [] {};
  Frames frames;
  int drains = 0;
  std::string fate = "open";

 private:
  Progress Consume(std::string_view input) override {
    size_t consumed = 0;
    while (open() && !paused() && input.size() - consumed >= kSizeDigits) {
      const size_t size = ParseNumber<size_t>(input.substr(consumed, kSizeDigits)).value();
      if (size > input.size() - consumed) return {consumed, size};
      on_frame();
      frames.emplace_back(input.substr(consumed, size));
      consumed += size;
    }
    return {consumed};
  }

  void OnDrained() override { ++drains; }

  void OnClosed(const Error& why) override { EXPECT_EQ(std::exchange(fate, why.message), "open"); }
};

constexpr StreamLimits kLimits{.streams = 8,
                               .small_frame_bytes = 1'000,
                               .large_frame_bytes = 10'000,
                               .buffer_bytes = 1'000'000,
                               .charge_bytes_per_stream = 600'000,
                               .first_frame_sweeps = 3,
                               .frame_sweeps = 5,
                               .idle_sweeps = 7};

class Streams : public testing::Test {
 protected:
  void TearDown() override {
    pool.CloseAll();
    loop.RunAll();
    EXPECT_EQ(pool.bytes_held(), 0);
  }

  Probe& OpenSilent() {
    pool.Add(probes.emplace_back(std::make_shared<Probe>(pool, FakePeer(loop))));
    loop.RunAll();
    return *probes.back();
  }

  // A stream that has sent its first frame.
  Probe& Open() {
    Probe& probe = OpenSilent();
    Send(probe, FrameOf(10));
    probe.frames.clear();
    return probe;
  }

  // A stream that has sent `sent` bytes of a frame of `size`.
  Probe& Begin(size_t size, size_t sent) {
    Probe& probe = Open();
    Send(probe, FrameOf(size).substr(0, sent));
    return probe;
  }

  void Send(Probe& probe, std::string_view bytes) {
    probe.far.Send(bytes);
    loop.RunAll();
  }

  void Sweep(int times) {
    for (; times > 0; --times) {
      pool.Sweep();
      loop.RunAll();
    }
  }

  // The count of sweeps that closes `probe`, with `between` run before each; 0 if none does.
  int SweepsToClose(const Probe& probe, const Task& between = [] {}) {
    for (int sweeps = 1; sweeps <= 3 * kLimits.idle_sweeps; ++sweeps) {
      between();
      loop.RunAll();
      Sweep(1);
      if (!probe.open()) return sweeps;
    }
    return 0;
  }

  FakeLoop loop;
  StreamPool pool{loop, kLimits};
  std::vector<std::shared_ptr<Probe>> probes;
};

TEST_F(Streams, AWatchedPeerMayWaitForEverButIsMissedWhenItLeaves) {
  Probe& probe = Open();
  probe.PauseAndWatch();
  Send(probe, FrameOf(10));
  for (int sweep = 0; sweep < 2 * kLimits.idle_sweeps; ++sweep) pool.Sweep();
  EXPECT_EQ(probe.frames, Frames());

  probe.Resume();
  loop.RunAll();
  EXPECT_EQ(probe.frames, Frames{FrameOf(10)});

  probe.PauseAndWatch();
  probe.far.HangUp();
  loop.RunAll();
  EXPECT_EQ(probe.fate, "closed by the other end");
}

TEST_F(Streams, FinishingSendsTheOutputAndDropsTheInputForALimitedTime) {
  Probe& probe = Open();
  probe.far.SetWindow(2);
  probe.Output() = "bye";
  probe.Finish();
  Send(probe, FrameOf(5'000));
  EXPECT_FALSE(probe.far.output_ended());
  EXPECT_EQ(probe.far.Receive(), "by");
  loop.RunAll();
  EXPECT_EQ(probe.far.Receive(), "e");
  EXPECT_TRUE(probe.far.output_ended());

  for (int sweep = 0; sweep <= kLimits.finish_sweeps; ++sweep) {
    Send(probe, FrameOf(10));
    pool.Sweep();
  }
  loop.RunAll();
  EXPECT_EQ(probe.frames, Frames());
  EXPECT_EQ(probe.fate, "finished");
}

TEST_F(Streams, DeliverFramesWhereverTheyAreCut) {
  const Frames frames = {FrameOf(8), FrameOf(20, 'a'), FrameOf(1'001, 'b'), FrameOf(9, 'c')};
  const std::string bytes = frames[0] + frames[1] + frames[2] + frames[3];
  Probe& probe = Open();
  const size_t idle_bytes = pool.bytes_held();
  for (size_t cut = 0; cut <= bytes.size(); ++cut) {
    Send(probe, bytes.substr(0, cut));
    Send(probe, bytes.substr(cut));
    ASSERT_EQ(std::exchange(probe.frames, {}), frames) << cut;
    ASSERT_EQ(pool.bytes_held(), idle_bytes) << cut;
  }
}

TEST_F(Streams, DeliverEveryFrameThroughPausesAndWaitsForMemory) {
  std::mt19937 random(1);
  std::vector<Frames> sent(4);
  std::vector<std::string> unsent;
  for (Frames& frames : sent) {
    Probe& probe = Open();
    probe.on_frame = [&random, &probe] {
      if (random() % 4 == 0) probe.Pause();
    };
    unsent.emplace_back();
    for (int i = 0; i < 100; ++i) {
      const size_t size = kSizeDigits + random() % (i % 3 == 0 ? 9'000 : 100);
      unsent.back() += frames.emplace_back(FrameOf(size, static_cast<char>(i)));
    }
  }
  for (int step = 0; step < 4'000; ++step) {
    const size_t which = random() % probes.size();
    const size_t size = random() % 1'000;
    probes[which]->far.Send(unsent[which].substr(0, size));
    unsent[which].erase(0, size);
    probes[random() % probes.size()]->Resume();
    for (size_t turns = random() % 8; turns > 0; --turns) loop.RunOne();
  }
  for (size_t i = 0; i < probes.size(); ++i) EXPECT_TRUE(probes[i]->frames == sent[i]) << i;
}

TEST_F(Streams, ReadNothingWhilePaused) {
  Probe& probe = Open();
  probe.on_frame = [&probe] { probe.Pause(); };
  Send(probe, FrameOf(10, 'a') + FrameOf(10, 'b'));
  Send(probe, FrameOf(10, 'c'));
  EXPECT_EQ(probe.frames.size(), 1);
  EXPECT_EQ(probe.far.unread(), 10);

  probe.on_frame = [] {};
  probe.Resume();
  EXPECT_EQ(probe.frames.size(), 1);
  loop.RunAll();
  EXPECT_EQ(probe.frames, (Frames{FrameOf(10, 'a'), FrameOf(10, 'b'), FrameOf(10, 'c')}));
}

TEST_F(Streams, WriteOneTurnsOutputAtOnce) {
  Probe& probe = Open();
  probe.on_frame = [&probe] { probe.Output() += "ok"; };
  Send(probe, FrameOf(10) + FrameOf(10) + FrameOf(10));
  EXPECT_EQ(probe.far.Receive(), "okokok");
  EXPECT_EQ(probe.far.writes(), 1);
}

TEST_F(Streams, KeepOutputInOrderForASlowReader) {
  Probe& probe = Open();
  const size_t idle_bytes = pool.bytes_held();
  probe.far.SetWindow(7'000);
  std::string written;
  while (!probe.backed_up()) {
    const std::string line = fmt::format("{:99}\n", written.size());
    written += line;
    probe.Output() += line;
    loop.RunAll();
  }
  std::string received;
  while (probe.drains == 70) {  // The lines that fitted the window each drained at once.
    received += probe.far.Receive();
    loop.RunAll();
  }
  EXPECT_TRUE(received + probe.far.Receive() == written);
  EXPECT_FALSE(probe.backed_up());
  EXPECT_EQ(pool.bytes_held(), idle_bytes);
}

TEST_F(Streams, DeliverWhatAPeerSentBeforeItLeft) {
  Probe& probe = Open();
  probe.far.Send(FrameOf(10) + "0000");
  probe.far.HangUp();
  loop.RunAll();
  EXPECT_EQ(probe.frames.size(), 1);
  EXPECT_EQ(probe.fate, "closed by the other end");
  EXPECT_EQ(pool.size(), 0);
}

TEST_F(Streams, CloseWhenAWriteFails) {
  Probe& probe = Open();
  probe.Pause();
  probe.far.HangUp();
  probe.Output() += "late";
  loop.RunAll();
  EXPECT_EQ(probe.fate, "closed by the other end");
}

TEST_F(Streams, MayCloseWhileConsumingWithNoOtherOwner) {
  Probe& probe = Begin(100, 50);
  FakePeer far = probe.far;
  const std::weak_ptr<Probe> watched = probes.back();
  probes.clear();
  probe.on_frame = [&probe] {
    probe.Output() += "unsent";
    probe.Close({Code::kInvalid, "first"});
    probe.Close({Code::kInvalid, "second"});
    EXPECT_EQ(probe.fate, "open");
  };
  Send(probe, std::string(50, 'x') + FrameOf(10));
  EXPECT_TRUE(watched.expired());
  EXPECT_FALSE(far.connected());
  EXPECT_EQ(far.Receive(), "");
}

using LargeFrames = Streams;

TEST_F(LargeFrames, WaitForRoomWhileSmallOnesPass) {
  Probe& holder = Begin(10'000, 100);
  Probe& waiter = Begin(1'001, 100);
  Send(waiter, std::string(901, 'x'));
  EXPECT_EQ(waiter.far.unread(), 901);

  Probe& small = Begin(1'000, 100);
  Send(small, std::string(900, 'x'));
  EXPECT_EQ(small.frames.size(), 1);

  Send(holder, std::string(9'900, 'x'));
  EXPECT_EQ(holder.frames.size(), 1);
  EXPECT_EQ(waiter.frames.size(), 1);
}

TEST_F(LargeFrames, GetRoomSmallestFirst) {
  Probe& holder = Begin(10'000, 100);
  Probe& larger = Begin(9'000, 100);
  Probe& smaller = Begin(2'000, 100);
  Send(larger, "x");
  Send(smaller, "x");
  holder.far.HangUp();
  loop.RunAll();
  EXPECT_EQ(smaller.far.unread(), 0);
  EXPECT_EQ(larger.far.unread(), 1);
}

TEST_F(LargeFrames, GiveUpTheirPlaceInLineOnClosing) {
  Probe& holder = Begin(10'000, 100);
  Probe& leaver = Begin(2'000, 100);
  Probe& waiter = Begin(10'000, 100);
  leaver.Close({Code::kInvalid, "left"});
  Send(waiter, std::string(9'900, 'x'));
  Send(holder, std::string(9'900, 'x'));
  EXPECT_EQ(waiter.frames.size(), 1);
}

TEST_F(LargeFrames, LoseTheirRoomByTricklingWhileOthersWait) {
  Probe& holder = Begin(10'000, 100);
  Probe& waiter = Begin(2'000, 100);
  Send(waiter, std::string(1'900, 'x'));
  EXPECT_EQ(SweepsToClose(holder, [&] { holder.far.Send("x"); }), 2);
  EXPECT_EQ(holder.fate, "it sent a frame too slowly");
  EXPECT_EQ(waiter.frames.size(), 1);
}

TEST_F(LargeFrames, KeepTheirRoomAtAFairPace) {
  Probe& holder = Begin(10'000, 2'000);
  Begin(2'000, 100);
  for (int i = 0; i < 4; ++i) {
    Sweep(1);
    Send(holder, std::string(2'000, 'x'));
  }
  EXPECT_EQ(holder.frames.size(), 1);
}

using BufferBudget = Streams;

TEST_F(BufferBudget, ClosesTheStreamThatHoldsTheMost) {
  Probe& light = Open();
  Probe& deaf = Open();
  deaf.far.SetWindow(0);
  deaf.Output().append(700'000, 'x');
  loop.RunAll();
  light.Charge(200'000);
  EXPECT_TRUE(deaf.open());

  light.Charge(200'000);
  loop.RunAll();
  EXPECT_EQ(deaf.fate, "it held the most memory when that ran short");
  EXPECT_TRUE(light.open());
  EXPECT_LT(pool.bytes_held(), 401'000);
}

TEST_F(BufferBudget, LimitsWhatOneStreamIsCharged) {
  Probe& probe = Open();
  probe.Charge(600'000);
  probe.Charge(-600'000);
  probe.Charge(600'000);
  EXPECT_TRUE(probe.open());
  probe.Charge(1);
  loop.RunAll();
  EXPECT_EQ(probe.fate, "it has too many requests outstanding");
}

TEST_F(BufferBudget, MakesReadsSmallOnceHalfSpent) {
  const auto bytes_read_at_once = [this] {
    Probe& probe = Open();
    probe.on_frame = [&probe] { probe.Pause(); };
    Send(probe, FrameOf(10) + FrameOf(49'990));
    return 50'000 - probe.far.unread();
  };
  EXPECT_EQ(bytes_read_at_once(), 50'000);
  Open().Charge(500'000);
  EXPECT_EQ(bytes_read_at_once(), 4 * kKiB);
}

using TimeLimits = Streams;

TEST_F(TimeLimits, CloseAStreamThatNeverSendsAFrame) {
  Probe& probe = OpenSilent();
  EXPECT_EQ(SweepsToClose(probe, [&] { probe.far.Send("0"); }), kLimits.first_frame_sweeps + 1);
}

TEST_F(TimeLimits, CloseAnIdleStream) {
  Probe& probe = Open();
  EXPECT_EQ(SweepsToClose(probe), kLimits.idle_sweeps + 1);
  EXPECT_EQ(probe.fate, "it was idle");
}

TEST_F(TimeLimits, CloseAStreamThatTricklesAFrame) {
  Probe& probe = Begin(100, 10);
  EXPECT_EQ(SweepsToClose(probe, [&] { probe.far.Send("x"); }), kLimits.frame_sweeps + 1);
  EXPECT_EQ(probe.fate, "it sent a frame too slowly");
}

TEST_F(TimeLimits, CloseAPausedStreamThatDoesNotRead) {
  Probe& probe = Open();
  probe.far.SetWindow(0);
  probe.Output() += "reply";
  probe.Pause();
  EXPECT_EQ(SweepsToClose(probe), kLimits.idle_sweeps + 1);
  EXPECT_EQ(probe.fate, "it did not read");
}

TEST_F(TimeLimits, SpareAStreamThatSendsOrReads) {
  Probe& sender = Begin(10, 9);
  EXPECT_EQ(SweepsToClose(sender, [&] { sender.far.Send("x" + FrameOf(10).substr(0, 9)); }), 0);

  Probe& reader = Open();
  reader.far.SetWindow(1);
  reader.Output().append(100, 'x');
  EXPECT_EQ(SweepsToClose(reader, [&] { reader.far.Receive(); }), 0);
}

TEST_F(TimeLimits, DoNotCountDelaysOfOurOwnMaking) {
  Probe& paused = Begin(10'000, 100);
  paused.Pause();
  Probe& waiter = Begin(2'000, 100);
  EXPECT_EQ(SweepsToClose(waiter), 0);
  EXPECT_TRUE(paused.open());
}

using FullPool = Streams;

TEST_F(FullPool, ClosesTheOldestSilentStream) {
  while (pool.size() < kLimits.streams - 2) Open();
  Probe& older = OpenSilent();
  Probe& newer = OpenSilent();
  EXPECT_TRUE(Open().open());
  EXPECT_EQ(older.fate, "8 connections are open, which is the limit");
  EXPECT_TRUE(newer.open());
  EXPECT_EQ(pool.size(), kLimits.streams);
}

TEST_F(FullPool, ClosesAnAnonymousStreamHoweverBusy) {
  Probe& proved = Open();
  proved.SetAnonymous(true);
  proved.SetAnonymous(false);
  Probe& anonymous = Open();
  anonymous.SetAnonymous(true);
  while (pool.size() < kLimits.streams) Open();
  EXPECT_TRUE(Open().open());
  EXPECT_EQ(anonymous.fate, "8 connections are open, which is the limit");
  EXPECT_TRUE(proved.open());
}

TEST(Strangers, AFloodDisplacesItselfAndEqualsGoByAge) {
  const Address client = Address::Parse("192.0.2.9", 1).value();
  const Address flood = Address::Parse("192.0.2.1", 1).value();
  Strangers strangers;
  strangers.Add(client, 1);
  strangers.Add(flood, 2);
  strangers.Add(flood.WithPort(2), 3);
  EXPECT_EQ(strangers.FirstToGo(), 2);
  strangers.Remove(flood, 2);
  EXPECT_EQ(strangers.FirstToGo(), 1);
  strangers.Remove(client, 1);
  EXPECT_EQ(strangers.FirstToGo(), 3);
}

TEST_F(FullPool, RefusesANewStreamRatherThanCloseOneInUse) {
  while (pool.size() < kLimits.streams) Open();
  EXPECT_EQ(OpenSilent().fate, "8 connections are open, which is the limit");
  probes.front()->far.HangUp();
  loop.RunAll();
  EXPECT_TRUE(Open().open());
}

}  // namespace
}  // namespace settle::net
