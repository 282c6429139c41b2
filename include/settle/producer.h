#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "settle/credentials.h"
#include "settle/message.h"
#include "settle/result.h"

namespace settle {

// What became of a local transaction.
enum class Verdict : uint8_t { kCommit, kRollBack, kUnknown };

struct ProducerOptions {
  // HOST[:PORT] of each name server. Any one that is up will do.
  std::vector<std::string> name_servers = {"127.0.0.1:9876"};
  Credentials credentials;

  // How long a send keeps trying, and how long it waits for each answer.
  std::chrono::milliseconds timeout = std::chrono::seconds(5);

  // While unfinished sends hold this much, further ones wait, for up to the timeout.
  size_t max_pending_bytes = 16 << 20;

  // Takes the messages that no broker does, most likely by Publish() to an outbox. It is called on
  // a thread of the producer's, one message at a time, so give it a database connection of its own.
  // With a fallback, each message gets an idempotency key if it has none, so that one which went
  // both ways is stored once. An ordering key that has fallen back keeps to the fallback for the
  // producer's life, since a direct send could overtake it.
  std::function<Status(const Message&)> fallback;

  // For Prepare(). A broker that has no verdict on a message asks any running producer of `group`,
  // which calls `check` on a thread of its own. That should look the outcome up in the database.
  std::string group;
  std::function<Verdict(const ReceivedMessage&)> check;

  // Hears of trouble that no call returns, one error at a time, on any of the producer's threads.
  // It must not block or call the producer. By default, each goes to standard error.
  std::function<void(const Error&)> on_error;
};

// A message that is safely stored. For a repeat of an idempotency key, the queue and the offset are
// those of the first send, whose message keeps its own id.
struct Sent {
  bool fell_back = false;  // If so, the fallback has it, and the other members are empty.
  std::string id;
  std::string broker;
  int32_t queue = 0;
  int64_t offset = 0;  // Means nothing for a message that is delayed or prepared.
};

// A message that is stored, but hidden until it is committed.
struct Prepared {
  Sent sent;
  std::string topic;
  uint64_t position = 0;  // The broker's name for it.
};

// Sends messages to Settle or RocketMQ. It connects in the background, reconnects, and moves to
// another broker when one fails. Thread-safe; one is enough for a program.
//
// A send fails with:
//   kUnknownOutcome   It may have been stored. Send it again only if it has an idempotency key,
//                     as the producer itself will have, or if a repeat does no harm.
//   kUnavailable      It was not stored, and may be later.
//   any other code    It was not stored, and the error says what is wrong.
//
// Messages with one ordering key are stored in the order of the calls. Each waits for the one
// before it, and fails with kUnavailable if that one does not succeed.
class Producer {
 public:
  using Done = std::function<void(Result<Sent>)>;

  // Fails only on bad options: a producer may start before its servers do.
  static Result<Producer> Start(ProducerOptions options);

  Producer(Producer&&) noexcept;
  Producer& operator=(Producer&&) noexcept;
  // Flushes first. Requires: no other call is running, and this is not one of its own threads.
  ~Producer();

  // Returns once the message is stored.
  Result<Sent> Send(Message message);

  // Stores the messages side by side in one queue, all or none. They must have one topic and one
  // ordering key, no delivery time, and 4 MiB in all. A fallback takes them one by one.
  // The answer is about the first.
  Result<Sent> SendBatch(std::vector<Message> messages);

  // Returns at once, unless too much is pending. If it succeeds, `done` is later called once, on
  // the producer's network thread. There it must not block: of this class, it may call only
  // SendAsync() and SendOneWay().
  Status SendAsync(Message message, Done done);

  // The same, but only `on_error` hears if it fails.
  Status SendOneWay(Message message);

  // Returns once every send that was begun before has finished, and its `done` has returned.
  Status Flush();

  // A transactional send: Prepare(), run the local transaction, then Commit() or RollBack(). If
  // neither gets through, or the program dies, `check` decides. It never falls back.
  Result<Prepared> Prepare(Message message);
  Status Commit(const Prepared& prepared);
  Status RollBack(const Prepared& prepared);

 private:
  class Parts;
  explicit Producer(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace settle
