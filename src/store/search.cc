#include "store/search.h"

#include <algorithm>

namespace settle::store {
namespace {

bool IsMatch(const KeyQuery& query, const wire::StoredMessage& stored) {
  const wire::Message& message = stored.message;
  const bool in_topic = stored.queued && stored.topic == query.topic &&
                        message.queue < std::ssize(query.begins) &&
                        message.offset >= query.begins[message.queue];
  if (!(in_topic || query.anywhere) || !query.stored.Contains(message.stored_at)) return false;
  bool has_key = false;
  ReadTagAndKeys(message, [&](KeyKind kind, std::string_view key) {
    has_key = has_key || (kind == query.kind && key == query.key);
  });
  return has_key;
}

}  // namespace

Result<Matches> FindMatches(const KeyQuery& query, std::span<const Position> recent,
                            SavedKeys& saved, LogReader& reader) {
  Matches matches;
  Status status;
  int reads = 0;
  Position before = query.last + 1;
  const auto consider = [&](Position position) {
    // A message can repeat a key, and a checkpoint can save what `recent` has.
    if (position >= before) return true;
    if (position < query.first) return false;
    before = position;
    // A long search must not hold up the loop, even if it is all in memory.
    constexpr int kMostReadsAtOnce = 16;
    const bool too_long = reader.patience() == Patience::kCachedOnly && ++reads > kMostReadsAtOnce;
    const Result<Record> record = too_long ? NotCached() : reader.Read(position);
    if (!record) {
      if (record.error().code != Code::kNotFound) status = Fail(record.error());
      return status.has_value();
    }
    std::optional<wire::StoredMessage> stored = ReadMessage(*record);
    if (!stored || !IsMatch(query, *stored)) return true;
    if (!query.anywhere) {
      if (matches.count > 0 && matches.messages.size() + record->size() > query.max_bytes) {
        return false;
      }
      stored->message.store_host = query.store_host;
      wire::AppendMessage(matches.messages, stored->message);
    }
    matches.positions.push_back(position);
    return ++matches.count < query.max_messages;
  };

  if (std::ranges::all_of(recent, consider)) {
    SETTLE_TRY(saved.Find(query.Scope(), reader.patience(), consider));
  }
  SETTLE_TRY(status);
  return matches;
}

}  // namespace settle::store
