#pragma once

#include <deque>
#include <list>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "node/fake_client.h"

namespace settle::node {

// Producers and consumers that act at random, and remember what the broker has promised them.
// They send plain, keyed, delayed and transactional messages to one topic, which one group reads by
// offset and another by lease. Both fail on some messages, a few times or for good.
class FakeWorkload {
 public:
  static constexpr std::string_view kTopic = "orders";
  static constexpr int32_t kQueues = 2;

  // Also shortens the retention, and the other times, in `rules`.
  FakeWorkload(broker::Rules& rules, uint64_t seed);

  // Call it after each start, or to go to another leader. `host` must outlive this.
  void Connect(FakeHost& host);

  // From now on, a read may fail on damage.
  void ExpectDamage() { damage_expected_ = true; }

  // From now on, a lease that ran out by one clock may seem good by the next, so that its
  // acknowledgement passes for a repeat.
  void ExpectLeaps() { leaps_expected_ = true; }

  // Makes a request, lets a little time pass, or runs the machine a little.
  void Act();

  // Consumes until nothing is outstanding, and checks that all that was promised has arrived.
  // Returns false if the node stops first.
  [[nodiscard]] bool Drain();

  // The promises that have been broken.
  [[nodiscard]] const std::vector<std::string>& faults() const { return faults_; }
  [[nodiscard]] size_t delivered() const { return places_.size(); }
  [[nodiscard]] FakeClient& client() { return *client_; }

 private:
  // What is known of one message. Its body starts with its index.
  struct Fate {
    enum class Due : uint8_t { kMaybe, kSurely, kNever };

    Due due = Due::kMaybe;
    int failures = 0;
    WallTime not_before;
    std::optional<bool> commits;  // If it is transactional.
    bool decided = false;
    std::optional<broker::Sent> sent;
    std::function<Answer<broker::Sent>()> send_again;       // If it has an idempotency key.
    std::map<int, std::pair<int32_t, QueueOffset>> places;  // By the number of failures.
    bool done_by_offset = false;
    bool may_be_done_by_lease = false;
    bool done_by_lease = false;
  };

  struct Reader {
    std::string topic;
    int32_t queue = 0;
    QueueOffset next = 0;
    QueueOffset committed = 0;
    bool busy = false;
  };

  void Produce();
  void SecondGuess();
  void SendAgain(Fate& fate);
  void Decide(Fate& fate, broker::Verdict verdict);
  void AnswerChecks();
  void Pull(Reader& reader);
  void Consume(Reader& reader, const FakeClient::Page& page);
  void Receive();
  void Tick(Duration time);
  void Run(int steps);

  Fate& Observe(const Seen& message);
  void Place(Fate& fate, int failures, int32_t queue, QueueOffset offset);
  std::vector<std::string> Unfinished();

  template <typename T, typename Then>
  void When(const Answer<T>& answer, Then then);
  bool OneIn(uint64_t chances) { return random_() % chances == 0; }
  [[nodiscard]] WallTime Now() const { return host_->node().ledger.clock().Wall(); }
  void ExpectRefusal(const Error& error, std::string_view which);
  void Expect(bool promise, std::string_view what, std::string_view which);

  FakeHost* host_ = nullptr;
  std::mt19937_64 random_;
  std::list<FakeClient> clients_;  // A leader that has been replaced may still refer to one.
  FakeClient* client_ = nullptr;
  bool damage_expected_ = false;
  bool leaps_expected_ = false;
  std::list<std::function<bool()>> awaited_;
  std::deque<Fate> fates_;
  std::map<std::pair<int32_t, QueueOffset>, const Fate*> places_;
  std::vector<Reader> readers_;
  std::vector<std::string> faults_;
};

}  // namespace settle::node
