#pragma once

#include <functional>
#include <memory>

#include "broker/filter.h"
#include "node/ledger.h"
#include "node/long_polls.h"
#include "node/peer.h"

namespace settle::node {

struct PullRequest {
  QueueId queue;
  QueueOffset offset = 0;
  broker::Filter filter;
  int max_messages = 1;
  size_t max_bytes = std::numeric_limits<size_t>::max();
  Duration wait{};  // For a message, if there is none yet.
  Address store_host;
};

struct Pulled {
  enum class Outcome : uint8_t {
    kFound,
    kNothingNew,
    kNoMatch,      // There were messages, but the filter took none. Go on from `next` at once.
    kOffsetMoved,  // The offset is outside the queue.
  };

  Outcome outcome{};
  store::QueuePage page;
  QueueOffset begin = 0;  // Of the whole queue.
  QueueOffset end = 0;
};

// Delivery by offset: the reader says where, and gets the committed messages from there on.
class Pulls {
 public:
  using Done = std::function<void(Result<Pulled>)>;

  // A page stops at whichever comes first, but always has room for one message.
  static constexpr int kMostMessages = 1024;
  static constexpr size_t kMostBytes = 256 * kKiB;

  Pulls(Ledger& ledger, LongPolls& polls) : ledger_(ledger), polls_(polls) {}

  // Calls `done` at most once, perhaps at once; never, if the peer disconnects while it waits.
  // `done` must keep `peer` alive.
  void Pull(Peer& peer, PullRequest request, Done done);

 private:
  struct Job {
    Peer& peer;
    PullRequest request;
    MonoTime deadline;
    Done done;
    bool has_waited = false;
  };
  using JobPtr = std::shared_ptr<Job>;

  void Attempt(const JobPtr& job);
  void Read(const JobPtr& job);
  void OnPage(const JobPtr& job, Result<store::QueuePage> page);
  void Finish(const Job& job, Pulled::Outcome outcome, store::QueuePage page);

  Ledger& ledger_;
  LongPolls& polls_;
};

}  // namespace settle::node
