#pragma once

#include <boost/container/small_vector.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/result.h"
#include "base/time.h"
#include "sdk/transaction.h"
#include "settle/producer.h"

namespace settle::client {

// One call to the producer, from when it is made until it is answered.
struct SendJob {
  enum class Kind : uint8_t { kPlain, kBatch, kPrepare, kCommit, kRollBack };

  Kind kind = Kind::kPlain;
  // At least one. A verdict's has only a topic.
  boost::container::small_vector<Message, 1> messages;
  Producer::Done done;  // If there is none, a failure is reported.

  std::string properties;  // Of the request.
  std::string batch_body;
  bool keys_are_given = false;  // Whether the first's idempotency key is the program's own.
  size_t bytes = 0;             // Roughly what this holds.
  uint64_t epoch = 0;           // For the Intake.

  // Where it was last sent, or is to be. Once that is stored, all is filled in.
  Sent sent;
  Position position{};

  WallTime born_at;
  MonoTime deadline;
  MonoTime not_before;
  std::optional<Error> last_failure;
  bool may_be_stored = false;  // An attempt had an unknown outcome.
  bool was_refused = false;

  [[nodiscard]] const Message& first() const { return messages.front(); }
  [[nodiscard]] bool is_verdict() const { return kind == Kind::kCommit || kind == Kind::kRollBack; }
  // Whether it is an ordinary send, which may go by the fallback.
  [[nodiscard]] bool is_send() const { return kind == Kind::kPlain || kind == Kind::kBatch; }
  // Whether Settle would know a second attempt for a repeat.
  [[nodiscard]] bool IsRepeatable() const;
  // The same for all jobs that must keep their order.
  [[nodiscard]] std::string Line() const { return first().topic + ' ' + first().ordering_key; }
};

using JobPtr = std::shared_ptr<SendJob>;

// Numbers messages, and gives each an id that no other producer's has. Thread-safe.
class MessageIds {
 public:
  MessageIds();

  // The first of `count` numbers.
  uint64_t Take(size_t count) { return next_.fetch_add(count, std::memory_order_relaxed); }
  [[nodiscard]] std::string IdOf(uint64_t number) const;

 private:
  uint64_t prefix_;
  std::atomic<uint64_t> next_;
};

// Checks the messages of a job that is no verdict, and makes its request.
Status Encode(SendJob& job, const ProducerOptions& options, MessageIds& ids);

}  // namespace settle::client
