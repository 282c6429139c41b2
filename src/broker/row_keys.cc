#include "broker/row_keys.h"

#include "base/archive.h"
#include "base/bytes.h"

namespace settle::broker {
namespace {

std::string RowKey(char table, std::integral auto... parts) {
  std::string key(1, table);
  (AppendBig(key, parts), ...);
  return key;
}

}  // namespace

std::string AuditKey(Position position) { return RowKey('a', Raw(position)); }

std::string SentBackKey(Position message, GroupId group) {
  return RowKey('b', Raw(message), Raw(group));
}

std::string OutcomeKey(Position half) { return RowKey('d', Raw(half)); }
std::string OpenTransactionKey(Position half) { return RowKey('o', Raw(half)); }
std::string ParkedKey(ParkedId id) { return RowKey('p', Raw(id)); }
std::string TimerKey(TimerId id) { return RowKey('t', ToMillis(id.due), Raw(id.set_at)); }

TimerId ParseTimerKey(std::string_view key) {
  ByteReader in(key.substr(1));
  return {FromMillis(in.Int<int64_t>()), Position{in.Int<uint64_t>()}};
}

uint64_t FirstNumberOf(std::string_view key) { return ByteReader(key.substr(1)).Int<uint64_t>(); }

Result<std::optional<Hold>> HoldInRow(std::string_view key, std::string_view value) {
  if (key < kAfterParkedKeys) {
    SETTLE_ASSIGN(const ParkedEntry entry, DecodeRow<ParkedEntry>(value));
    return entry.message;
  }
  SETTLE_ASSIGN(const Timer timer, DecodeRow<Timer>(value));
  return timer.message;
}

template <typename T>
Result<T> DecodeRow(std::string_view value) {
  std::optional<T> row = Decode<T>(value);
  if (!row) return Fail(Code::kCorrupt, "a row of the tables cannot be read");
  return std::move(*row);
}

template Result<AuditEntry> DecodeRow(std::string_view);
template Result<uint32_t> DecodeRow(std::string_view);
template Result<bool> DecodeRow(std::string_view);
template Result<OpenTransaction> DecodeRow(std::string_view);
template Result<ParkedEntry> DecodeRow(std::string_view);
template Result<Timer> DecodeRow(std::string_view);

}  // namespace settle::broker
