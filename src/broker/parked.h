#pragma once

#include "broker/decision.h"

// What a person can do with a parked entry. Each action ends the entry, and leaves an audit row.
namespace settle::broker {

struct Unparking {
  Action action{};
  std::string actor;
  std::string note;
};

// A retry goes to the entry's own group only, with a fresh count of failures, or starts a
// transaction's checks afresh. Resolving or discarding a transaction rolls it back,
// and an outbox row is then never sent.
// `message` is the entry's; only a retry needs it.
Status Unpark(const Decision& decision, ParkedId id, const ParkedEntry& entry, const Unparking& how,
              const Result<wire::StoredMessage>& message);

// Only ends the entry, for a decision that has dealt with it otherwise.
void RecordUnparked(const Decision& decision, ParkedId id, const ParkedEntry& entry,
                    const Unparking& how);

}  // namespace settle::broker
