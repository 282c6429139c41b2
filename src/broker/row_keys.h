#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "broker/rows.h"

// The keys of the tables. Each starts with its table's letter; numbers are big-endian, so that
// rows sort by them.
namespace settle::broker {

// 'a', position of the Unparked record -> AuditEntry
std::string AuditKey(Position position);
constexpr std::string_view kAfterAuditKeys = "b";

// 'b', message, group -> SentBack::rewinds
std::string SentBackKey(Position message, GroupId group);

// 'd', half message -> whether it committed
std::string OutcomeKey(Position half);

// 'o', half message -> OpenTransaction
std::string OpenTransactionKey(Position half);

// 'p', id -> ParkedEntry
std::string ParkedKey(ParkedId id);
constexpr std::string_view kAfterParkedKeys = "q";

// 't', due, set_at -> Timer
std::string TimerKey(TimerId id);
TimerId ParseTimerKey(std::string_view key);
constexpr std::string_view kAfterTimerKeys = "u";

// The number that follows the letter.
uint64_t FirstNumberOf(std::string_view key);

// Every row that holds a message is in this range, so that one scan sees them at one instant.
constexpr std::string_view kFirstHoldingKey = "p";
constexpr std::string_view kAfterHoldingKeys = kAfterTimerKeys;
Result<std::optional<Hold>> HoldInRow(std::string_view key, std::string_view value);

// Reads the value of a row. T is one of the types named above.
template <typename T>
Result<T> DecodeRow(std::string_view value);

}  // namespace settle::broker
