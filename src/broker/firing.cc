#include "broker/firing.h"

#include "broker/leases.h"
#include "broker/retries.h"
#include "broker/storing.h"
#include "broker/timers.h"

namespace settle::broker {
namespace {

// An overload for each kind of timer.
struct Firing {
  const Decision& decision;
  Producers& producers;
  const wire::StoredMessage& stored;

  Status operator()(const Deliver& /*deliver*/) const {
    DeliverWaiting(decision, stored.topic, stored.message);
    return {};
  }

  Status operator()(const DeliverCommitted& /*deliver*/) const {
    DeliverWaiting(decision, stored.topic, AsCommitted(stored.message));
    return {};
  }

  Status operator()(const Retry& retry) const {
    return EnqueueRetry(decision, retry, stored.message);
  }

  Status operator()(const Redeliver& redeliver) const {
    return RedeliverByLease(decision, redeliver, stored.message);
  }

  Status operator()(const CheckBack& check) const {
    CheckTransaction(decision, producers, check, stored.message);
    return {};
  }
};

}  // namespace

Status FireTimer(const Decision& decision, Producers& producers, TimerId id, const Timer& timer,
                 const wire::StoredMessage& stored) {
  SETTLE_TRY(CheckRoomToCopy(decision.headroom));
  SETTLE_TRY(std::visit(Firing{decision, producers, stored}, timer.action));
  decision.journal.Record(TimerEnded{id});
  return {};
}

}  // namespace settle::broker
