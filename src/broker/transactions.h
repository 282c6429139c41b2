#pragma once

#include "broker/audit.h"
#include "broker/decision.h"
#include "wire/message.h"

// A transactional message is stored as a "half", outside any queue, until its producer decides.
namespace settle::broker {

// The producers that are online.
class Producers {
 public:
  virtual ~Producers() = default;

  // Asks a member of the half's producer group how it ended. Returns whether one was asked.
  virtual bool Ask(const wire::Message& half, int32_t check_number) = 0;
};

// Producers hand this back with a half's position. It tells the half from one that takes the same
// position after a power cut under asynchronous flush.
inline int64_t StampOf(const wire::Message& half) { return ToMillis(half.stored_at); }

// Stores the half, and sets the timer for its first check.
void OpenTransactionFor(const Decision& decision, const Topic& topic, wire::Message& half,
                        std::optional<Duration> first_check);

// What a due CheckBack timer does: ask again, or park the transaction.
void CheckTransaction(const Decision& decision, Producers& producers, const CheckBack& check,
                      const wire::Message& half);

struct Verdict {
  Position half{};
  int64_t stamp = 0;
  std::string producer_group;
  bool commit = false;
  std::optional<Signature> by;  // If it is a person's, and not a producer's.
  std::string user;  // If a producer's: who must be able to send to the topic, if there are users.
};

// Fails unless the verdict is about this message, and is from a person or from a producer of its
// group who may send to its topic.
Status CheckVerdict(const State& state, const Verdict& verdict, const wire::Message& half);

// Decides a transaction that is still open. `parked` is its entry, if `open` says that it has one.
// Fails as CheckVerdict() does.
Status EndTransaction(const Decision& decision, const Verdict& verdict,
                      const wire::StoredMessage& half, const OpenTransaction& open,
                      const ParkedEntry* parked);

wire::Message AsCommitted(wire::Message half);

}  // namespace settle::broker
