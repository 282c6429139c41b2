#include "broker/parked.h"

#include "broker/imports.h"
#include "broker/leases.h"
#include "broker/names.h"
#include "broker/sources.h"
#include "broker/storing.h"
#include "broker/timers.h"
#include "broker/topics.h"

namespace settle::broker {
namespace {

Status Redrive(const Decision& decision, const ParkedEntry& entry, wire::Message letter) {
  SETTLE_TRY(CheckRoomToCopy(decision.headroom));
  const Group* group = decision.state.groups.Find(entry.group);
  if (group == nullptr) return Fail(Code::kNoGroup, "group '{}' has been deleted", entry.group);
  if (entry.by_lease) {
    const Topic* topic = decision.state.topics.Find(entry.topic);
    if (topic == nullptr) return Fail(Code::kNoTopic, "topic '{}' has been deleted", entry.topic);
    return RedeliverByLease(decision, {group->id, topic->id}, letter);
  }
  SETTLE_ASSIGN(const Topic* retries, UseTopic(decision, RetryTopicOf(entry.group)));
  SETTLE_TRY(CheckNotImporting(*retries));
  letter.queue = 0;
  letter.reconsume_count = 0;
  Enqueue(decision, *retries, letter);
  return {};
}

}  // namespace

Status Unpark(const Decision& decision, ParkedId id, const ParkedEntry& entry, const Unparking& how,
              const Result<wire::StoredMessage>& message) {
  SETTLE_TRY(CheckNote(how.actor, how.note));
  const bool retry = how.action == Action::kRetry;
  if (entry.reason == ParkedEntry::Reason::kUndecided) {
    if (retry) {
      SetTimer(decision, decision.now, {*entry.message, CheckBack{}});
    } else {
      decision.journal.Record(TransactionDecided{entry.message->position, /*committed=*/false});
    }
  } else if (retry && entry.reason == ParkedEntry::Reason::kKeyTaken) {
    SetTimer(decision, decision.now, {*entry.message, DeliverCommitted{}});
  } else if (retry && (entry.message || entry.source == SourceId{})) {
    if (!entry.message) return Fail(Code::kConflict, "the entry has no message to retry");
    SETTLE_TRY(message);
    SETTLE_TRY(Redrive(decision, entry, message->message));
  }
  RecordUnparked(decision, id, entry, how);
  return {};
}

void RecordUnparked(const Decision& decision, ParkedId id, const ParkedEntry& entry,
                    const Unparking& how) {
  decision.journal.Record(Unparked{{decision.now, how.action, how.actor, how.note, id, entry}});
  OnRowUnparked(decision, entry, how.action == Action::kRetry);
}

}  // namespace settle::broker
