#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "base/text.h"

// A message's properties: name, 0x01, value, 0x02, repeated. The last 0x02 is optional. As in the
// clients, a pair with no value does not count, and of two with one name the later wins.

namespace settle::wire {

namespace property {
constexpr std::string_view kTag = "TAGS";
constexpr std::string_view kKeys = "KEYS";
constexpr std::string_view kClientId = "UNIQ_KEY";  // What users know as the message's id.
constexpr std::string_view kOrderingKey = "__SHARDINGKEY";
constexpr std::string_view kIdempotencyKey = "IDEMPOTENCY_KEY";
constexpr std::string_view kContentType = "CONTENT_TYPE";
constexpr std::string_view kDelayLevel = "DELAY";
constexpr std::string_view kDelaySeconds = "TIMER_DELAY_SEC";
constexpr std::string_view kDelayMillis = "TIMER_DELAY_MS";
constexpr std::string_view kDeliverAt = "TIMER_DELIVER_MS";
constexpr std::string_view kOriginalTopic = "RETRY_TOPIC";
constexpr std::string_view kOriginalId = "ORIGIN_MESSAGE_ID";
constexpr std::string_view kOriginalPosition = "ORIGIN_POSITION";
constexpr std::string_view kOutboxRow = "OUTBOX_ROW";
constexpr std::string_view kTransactional = "TRAN_MSG";
constexpr std::string_view kProducerGroup = "PGROUP";
constexpr std::string_view kFirstCheckSeconds = "CHECK_IMMUNITY_TIME_IN_SECONDS";
constexpr std::string_view kCheckCount = "TRANSACTION_CHECK_TIMES";
constexpr std::string_view kReplyTo = "REPLY_TO_CLIENT";
constexpr std::string_view kPopHandle = "POP_CK";
constexpr std::string_view kCluster = "CLUSTER";
constexpr std::string_view kRegion = "MSG_REGION";
constexpr std::string_view kTraceOn = "TRACE_ON";
}  // namespace property

constexpr std::string_view kNameEnd = "\x01";
constexpr std::string_view kValueEnd = "\x02";

// Calls visit(name, value) for each property.
template <typename Visit>
void ForEachProperty(std::string_view properties, Visit visit) {
  while (!properties.empty()) {
    std::string_view value = TakeUntil(properties, kValueEnd);
    const std::string_view name = TakeUntil(value, kNameEnd);
    if (!value.empty()) visit(name, value);
  }
}

// Empty if there is none.
std::string_view FindProperty(std::string_view properties, std::string_view name);

// Adds at the end, without looking for another of that name.
void AppendProperty(std::string& properties, std::string_view name, std::string_view value);

// The same for a user's text, which fails with kBadMessage if it would forge another property or
// open a transaction. An empty value adds nothing.
Status AddUsersProperty(std::string& properties, std::string_view name, std::string_view value);

// Replaces any of that name. An empty value only removes.
void SetProperty(std::string& properties, std::string_view name, std::string_view value);

}  // namespace settle::wire
